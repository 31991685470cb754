#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "frame/figures.hpp"
#include "headrace/seq/align_records.hpp"

namespace headrace::cli {

/// Gathers the `--json` figures of `seq align`. Its arguments must outlive it, and the options have a
/// scoring.
class AlignFigures {
 public:
  AlignFigures(const seq::Selection& queries, const seq::Selection& targets,
               const seq::AlignOptions& options);

  void add(const seq::RecordAlignment& result);

  /// The best alignment (the first, among equals), the figures of the run, and with several pairs all of
  /// them.
  Figures finish(double compute_seconds);

  /// A GPU if any pair ran on one.
  Device device() const { return device_; }

 private:
  void add_ranges(Figures& figures, const seq::Alignment& alignment) const;

  const seq::Selection* queries_;
  const seq::Selection* targets_;
  const seq::AlignOptions* options_;
  std::vector<Figures> alignments_;
  std::size_t best_ = 0;
  std::optional<double> best_score_;
  std::int64_t cells_ = 0;
  Device device_ = Device::cpu();
};

}  // namespace headrace::cli
