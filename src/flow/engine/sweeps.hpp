// The engine's arithmetic on whole fields.
#pragma once

#include <tuple>

#include "flow/engine/domain.hpp"

namespace headrace::flow {

template <class T>
struct Sweeps {
  /// `mean += share * (field - mean)`.
  void (*blend)(Executor&, const Grid&, const T* field, T share, T* mean);
  /// As `raise_to`, with the magnitude of each cell.
  void (*raise)(Executor&, const Grid&, const T* field, T* most);
};

using AllSweeps = std::tuple<Sweeps<float>, Sweeps<double>>;
AllSweeps sweeps(CpuExecutor& cpu);
AllSweeps sweeps(GpuExecutor& gpu);

}  // namespace headrace::flow
