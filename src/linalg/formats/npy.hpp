#pragma once

#include <cstdint>
#include <vector>

#include "headrace/core/executor.hpp"
#include "headrace/io/input.hpp"
#include "linalg/formats/contents.hpp"

namespace headrace::linalg {

/// A NumPy array of up to three dimensions, with its elements in the file's order.
template <class T>
struct NpyArray {
  std::vector<std::int64_t> shape{};
  bool by_columns = false;
  std::vector<T> values{};

  /// As if it had three dimensions, those that it lacks coming first.
  Strides strides() const {
    const auto from_end = [&](std::size_t back) {
      return back <= shape.size() ? shape[shape.size() - back] : 1;
    };
    if (values.empty()) {
      return {};  // The product of its other sizes might overflow.
    }
    return by_columns ? Strides{.layer = 1, .row = from_end(3), .column = from_end(3) * from_end(2)}
                      : Strides{.layer = from_end(2) * from_end(1), .row = from_end(1), .column = 1};
  }
};

NpyArray<double> read_npy_reals(CpuExecutor& cpu, io::Input input);
/// Throws InputError if it holds reals.
NpyArray<std::int64_t> read_npy_integers(CpuExecutor& cpu, io::Input input);

}  // namespace headrace::linalg
