#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "frame/figures.hpp"
#include "headrace/seq/align_records.hpp"

namespace headrace::cli {

/// Gathers the `--json` figures of `seq align`. The options must outlive it, and have a scoring.
class AlignFigures {
 public:
  /// The list of all alignments is held in memory, at some kilobytes each.
  static constexpr std::int64_t most_listed = 100'000;

  explicit AlignFigures(const seq::AlignOptions& options) : options_(&options) {}

  void add(const seq::AlignedPairs& pairs);
  bool lists_all() const { return pairs_ <= most_listed; }

  /// The best alignment (the first, among equals), the figures of the run, and with several pairs all of
  /// them.
  Figures finish(double compute_seconds) const;

 private:
  /// What outlasts a pair's records.
  struct Kept {
    std::string query;
    std::string target;
    std::int64_t query_length = 0;
    std::int64_t target_length = 0;
    seq::Alignment alignment;
  };

  static Kept keep(const seq::AlignedPairs& pairs, std::int64_t index);
  Figures figures_of(const Kept& pair) const;
  void add_ranges(Figures& figures, const seq::Alignment& alignment) const;

  const seq::AlignOptions* options_;
  std::vector<Kept> listed_;
  Kept best_;
  std::int64_t pairs_ = 0;
  std::int64_t cells_ = 0;
  double matrix_cells_ = 0;
};

}  // namespace headrace::cli
