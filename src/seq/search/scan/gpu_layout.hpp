// Where queries and targets lie on the GPU's threads. gpu_scan.cuh has the picture.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

#include "headrace/core/view.hpp"
#include "seq/search/scan/kernel.hpp"

namespace headrace::seq::scan {

inline constexpr int thread_rows = 32;
inline constexpr int team_threads = 8;  ///< They share a target.
inline constexpr int step_letters = 2;
inline constexpr int warp_targets = 4;
inline constexpr int block_warps = 4;

/// What one thread of a team holds, in one half of its registers.
struct Seat {
  std::int64_t first_letter = 0;  ///< Among those of all queries.
  std::int32_t rows = 0;
  std::int32_t continues = 0;  ///< Whether the seat before it has the rows above these.
  std::int32_t wanted = 0;     ///< Which of the wanted queries.
  std::int32_t bar = std::numeric_limits<std::int32_t>::max();
};

/// Lays the queries end to end over stripes of `team_threads` seats, in one line for each half of a register.
/// The result is indexed by stripe, thread and half. Bars are lowered to `highest_bar`.
std::vector<Seat> seat_queries(const Tables& tables, std::span<const Wanted> queries, int halves,
                               std::int32_t highest_bar);

/// The targets of one warp, each padded to the same length.
struct Bundle {
  /// Before a target's first letter, for the threads that start late.
  static constexpr int lead = (team_threads - 1) * step_letters;

  std::int64_t start = 0;  ///< Of the first target's lead, in the padded letters.
  std::int32_t steps = 0;

  /// The kernel loads one step ahead.
  HEADRACE_HOST_DEVICE std::int64_t stride() const { return lead + (std::int64_t{steps} + 1) * step_letters; }
  HEADRACE_HOST_DEVICE std::int64_t first_letter(int target) const {
    return start + target * stride() + lead;
  }
  std::int64_t end() const { return start + warp_targets * stride(); }
};

/// Bundles the first targets, as many as fit in `most_letters` with their padding but at least one bundle.
std::vector<Bundle> bundle_targets(std::span<const std::string_view> targets, std::int64_t most_letters);

/// Writes the targets' letters where their bundles say, and zero bytes between them.
void write_padded(std::span<const std::string_view> targets, std::span<const Bundle> bundles, char* letters);

}  // namespace headrace::seq::scan
