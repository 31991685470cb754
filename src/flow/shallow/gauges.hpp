#pragma once

#include <vector>

#include "flow/engine/folder.hpp"
#include "flow/shallow/problem.hpp"

namespace headrace::flow {

/// The device reads the gauges after every step. Rows at fixed times are interpolated, so they change no
/// step.
class Gauges {
 public:
  static constexpr int most_rows = 33;

  Gauges(const Domain& domain, Folder& folder, const ShallowProblem& problem);

  /// Below 0 for another rank's.
  View<const std::int64_t> cells() const { return cells_.view(); }
  double* rows() { return rows_.data(); }
  /// Records some of those.
  void take(int begin, int end);

  Table table() const { return series_ != nullptr ? series_->table() : Table(); }
  void carry(Archive& archive) { archive.carry(latest_, written_); }

 private:
  std::vector<double> readings_of(const double* row) const;

  const Domain* domain_;
  const ShallowProblem* problem_;
  std::vector<std::int64_t> places_;  ///< In the terrain.
  Buffer<std::int64_t> cells_;
  Buffer<double> rows_;
  Series* series_ = nullptr;
  std::vector<double> latest_;
  std::int64_t written_ = 0;
};

}  // namespace headrace::flow
