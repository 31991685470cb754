#pragma once

#include <list>
#include <vector>

#include "flow/engine/archive.hpp"
#include "flow/shallow/problem.hpp"
#include "flow/shallow/sparse.hpp"

namespace headrace::flow {

/// All that brings water or takes it across the edges, as one rank's kernels need it.
class Forcing {
 public:
  Forcing(const Domain& domain, const ShallowProblem& problem);

  View<const OpenCell> open_cells() const { return open_cells_.view(); }
  View<const Source> sources() const { return sources_.view(); }
  double* passed() { return passed_.data(); }
  /// Without its stop and its end.
  const StepRule& rule() const { return rule_; }
  /// This rank's cells that can become wet of themselves.
  const std::vector<Cell>& springs() const { return springs_; }

  /// The volumes that have entered and left by this time.
  std::array<double, 2> volumes(double time) const;
  void carry(Archive& archive);

 private:
  struct Series {
    std::vector<double> on_host;  ///< The times, the values and the totals.
    Buffer<double> on_device;
  };

  Curve add_curve(const TimeSeries& series, bool is_inflow);
  void add_source(std::int64_t cell, Source source, double peak);
  void add_opening(const Opening& opening, const std::vector<const Opening*>& along);

  const Domain* domain_;
  const ShallowProblem* problem_;
  std::list<Series> series_;
  std::vector<Curve> inflows_;       ///< On the host.
  std::vector<OpenCell> open_list_;  ///< Of all ranks.
  std::vector<Source> source_list_;
  std::vector<Cell> springs_;
  Buffer<OpenCell> open_cells_;
  Buffer<Source> sources_;
  Buffer<double> passed_;    ///< In depths of a cell.
  double fastest_rise_ = 0;  ///< Of the water in any cell, from the sources alone.
  StepRule rule_{};
};

}  // namespace headrace::flow
