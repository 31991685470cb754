// The GPU's kernel. The queries lie end to end and are cut into stripes. A block takes one stripe and 16
// targets, and a team of eight threads sweeps each target:
//
//                         the target's letters ->
//     thread 0, 32 rows   . . . . . . . . . . . . . . x x
//     thread 1, 32 rows   . . . . . . . . . . . . x x
//     ...
//     thread 7, 32 rows   x x
//
// Each thread is a step of two letters behind the one above, from which it gets a row by shuffle. The last
// row goes through memory to the block that has the next stripe.
//
// The two halves of a register hold different queries against the same letter. So one 16-byte load from the
// stripe's profile gives the scores of eight cells ready to add, and a team's loads fall in different banks.
// Two cells then cost three and a half DPX instructions, and two sums that run on the multiply-add pipe.
#pragma once

#include <cstdint>
#include <limits>

#include "headrace/kernel/cuda.cuh"
#include "headrace/kernel/monitor.hpp"
#include "headrace/kernel/shared_pointer.cuh"
#include "seq/align/gpu_lanes.cuh"
#include "seq/search/scan/gpu_layout.hpp"

namespace headrace::seq::scan {

using pairwise::Word;
using Profile = kernel::SharedPointer<uint4>;

/// Sums wrap. A best score within one pair of the top of the range tells that one may have.
struct Narrow : pairwise::NarrowLanes {
  __device__ static Word add(Word a, Word b) { return __vadd2(a, b); }
  __device__ static Word max3_or_zero(Word a, Word b, Word c) { return __vimax3_s16x2_relu(a, b, c); }
};

struct Wide : pairwise::WideLanes {
  __device__ static Word add(Word a, Word b) { return a + b; }
  __device__ static Word max3_or_zero(Word a, Word b, Word c) {
    return static_cast<Word>(
        __vimax3_s32_relu(static_cast<int>(a), static_cast<int>(b), static_cast<int>(c)));
  }
};

inline constexpr int block_threads = block_warps * kernel::warp_size;
inline constexpr int thread_quads = thread_rows / 4;
/// A profile is indexed by the target's letter, a quad of rows, and the thread of the team.
inline constexpr int quads_per_letter = thread_quads * team_threads;
inline constexpr unsigned bytes_per_letter_of_profile = quads_per_letter * sizeof(uint4);

inline std::size_t scan_shared_bytes(int codes) {
  return (codes * quads_per_letter + 1) * sizeof(uint4);
}

struct Counters {
  static constexpr unsigned stopped = 1U << 31;

  unsigned tickets;  ///< With the bit `stopped` after a request to stop.
  unsigned pairs;    ///< That have reached their bar.
  unsigned gathered;
};

struct Gaps {
  Word less_first;
  Word less_extend;
};

struct Scan {
  /// Scores raised by the cost of a gap's first letter, since cells are kept with that taken off.
  const std::int32_t* raised_scores;
  int codes;
  Gaps gaps;
  std::int32_t overflowed;  ///< Higher scores are reported as this.

  const std::uint8_t* query_codes;
  const Seat* seats;
  const std::uint8_t* target_codes;
  const Bundle* bundles;
  int bundle_count;
  int targets;

  /// Under each two of the padded letters, a stripe's last cells and the insertions that follow them. Each
  /// stripe writes over the one before. It starts as zeros, which remain past the targets' ends.
  uint4* border;
  /// By stripe and bundle: how many steps have been done.
  int* progress;
  /// By wanted query and target: one more than a score that reached its bar, else 0.
  unsigned* scores;
  Counters* counters;
  kernel::MonitorLink monitor;
};

struct AnyCosts {
  template <class Lanes>
  __device__ static Gaps gaps(const Scan& scan) {
    return scan.gaps;
  }
};

/// The register file limits the loop, and a constant in an instruction needs no register. It gains an eighth.
template <int open, int extend>
struct FixedCosts {
  static bool are(const Scoring& scoring) { return scoring.gap_open == open && scoring.gap_extend == extend; }

  template <class Lanes>
  __device__ static Gaps gaps(const Scan& /*scan*/) {
    return {.less_first = Lanes::splat(-open - extend), .less_extend = Lanes::splat(-extend)};
  }
};

/// One thread's rows, between two columns. It starts before a column of padding.
template <class Lanes>
class Rows {
 public:
  /// Computes two columns, whose chains of insertions overlap in time, and from each the next one's pairs.
  /// Takes the cells and insertions from above, and returns those for below.
  __device__ __forceinline__ uint4 advance(Gaps gaps, Profile first_scores, Profile second_scores,
                                           uint4 above) {
    Descent first{.cell = above.x, .opened = Lanes::add(above.x, gaps.less_first), .insertion = above.y};
    Descent second{.cell = above.z, .opened = Lanes::add(above.z, gaps.less_first), .insertion = above.w};
#pragma unroll
    for (int quad = 0; quad < thread_quads; ++quad) {
      const uint4 a = first_scores.load(quad * team_threads);
      const uint4 b = second_scores.load(quad * team_threads);
      const Word scores[2][4] = {{a.x, a.y, a.z, a.w}, {b.x, b.y, b.z, b.w}};
#pragma unroll
      for (int index = 0; index < 4; ++index) {
        const Word first_pair = descend(gaps, 4 * quad + index, scores[0][index], first);
        const Word second_pair = descend(gaps, 4 * quad + index, scores[1][index], second);
        // A best alignment ends in a pair. This second use of the sums also keeps the compiler from fusing
        // them with a maximum, which would move them to the busy pipe.
        best_ = Lanes::max3(best_, first_pair, second_pair);
      }
    }
    return make_uint4(first.cell, first.insertion, second.cell, second.insertion);
  }

  __device__ Word best() const { return best_; }

 private:
  /// What passes down a column.
  struct Descent {
    Word cell;
    Word opened;  // The cell, less a gap's first letter.
    Word insertion;
  };

  /// Gotoh's recurrence for one row. Returns the row's pair in the next column.
  __device__ __forceinline__ Word descend(Gaps gaps, int row, Word next_score, Descent& column) {
    column.cell = Lanes::max3_or_zero(pair_[row], deletion_[row], column.insertion);
    pair_[row] = Lanes::add(column.opened, next_score);
    column.opened = Lanes::add(column.cell, gaps.less_first);
    column.insertion = Lanes::add_max(column.insertion, gaps.less_extend, column.opened);
    deletion_[row] = Lanes::add_max(deletion_[row], gaps.less_extend, column.opened);
    return pair_[row];
  }

  Word pair_[thread_rows] = {};
  Word deletion_[thread_rows] = {};
  Word best_ = 0;
};

template <class Lanes>
__device__ void fill_profile(const Scan& scan, const Seat* seats, uint4* profile) {
  for (int index = threadIdx.x; index < quads_per_letter * 2; index += block_threads) {
    // Two threads share a quad, and take every other letter.
    const int quad = index / 2 / team_threads;
    const std::int32_t* rows[4][Lanes::halves];
    for (int half = 0; half < Lanes::halves; ++half) {
      const Seat seat = seats[index / 2 % team_threads * Lanes::halves + half];
      for (int row = 4 * quad; row < 4 * quad + 4; ++row) {
        const int code = row < seat.rows ? scan.query_codes[seat.first_letter + row] : padding_code;
        rows[row - 4 * quad][half] = scan.raised_scores + code * most_codes;
      }
    }
    for (int letter = index % 2; letter < scan.codes; letter += 2) {
      Word words[4] = {};
      for (int row = 0; row < 4; ++row) {
        for (int half = 0; half < Lanes::halves; ++half) {
          words[row] |= Lanes::put(__ldg(rows[row][half] + letter), half);
        }
      }
      profile[letter * quads_per_letter + index / 2] = make_uint4(words[0], words[1], words[2], words[3]);
    }
  }
}

/// Blocks take their work in order as they start, so the one that a block waits for is running or done.
__device__ inline unsigned take_ticket(const Scan& scan, unsigned* shared) {
  constexpr unsigned tickets_between_checks = 64;
  if (threadIdx.x == 0) {
    *shared = atomicAdd(&scan.counters->tickets, 1U);
    if (*shared % tickets_between_checks == tickets_between_checks - 1 && *shared < Counters::stopped &&
        scan.monitor.stop_requested()) {
      atomicOr(&scan.counters->tickets, Counters::stopped);
    }
  }
  __syncthreads();
  return *shared;
}

/// Returns how many steps the stripe above has done, once that is at least `steps`.
__device__ __forceinline__ int wait_for(const int* progress, int steps) {
  int done = 0;
  while ((done = __shfl_sync(kernel::all_lanes, *static_cast<const volatile int*>(progress), 0)) < steps) {
    __nanosleep(200);
  }
  __threadfence();
  return done;
}

__device__ __forceinline__ void publish(int* progress, int steps) {
  __threadfence();
  __syncwarp();
  if (threadIdx.x % kernel::warp_size == 0) {
    *static_cast<volatile int*>(progress) = steps;
  }
}

/// Sweeps a warp's bundle, and returns the thread's best scores. `from_above` has the bits of the halves in
/// which it continues the thread above.
template <class Lanes, class Costs>
__device__ __forceinline__ Word sweep(const Scan& scan, Profile profile, const Bundle& bundle, int* progress,
                                      bool first_stripe, Word from_above) {
  constexpr int steps_between_reports = 32;
  const int thread = threadIdx.x % team_threads;
  // One index serves both arrays, since there is no register to spare.
  int place =
      static_cast<int>(bundle.first_letter(threadIdx.x % kernel::warp_size / team_threads) / step_letters) -
      thread;
  const auto* const letters = reinterpret_cast<const std::uint8_t (*)[step_letters]>(scan.target_codes);
  const bool reads = thread == 0 && !first_stripe;
  const bool writes = thread == team_threads - 1;
  const Gaps gaps = Costs::template gaps<Lanes>(scan);
  const auto take_from_above = [from_above](Word below, Word stored) {
    return (__shfl_up_sync(kernel::all_lanes, below, 1) & from_above) | stored;
  };

  Rows<Lanes> rows;
  uint4 below{};
  // These three are loaded a step ahead. No thread but a team's first has anything stored.
  uint4 stored{};
  unsigned first_letter = __ldg(&letters[place][0]);
  unsigned second_letter = __ldg(&letters[place][1]);
  int ready = first_stripe ? bundle.steps : 0;
  for (int step = 0; step < bundle.steps;) {
    const int stop = min(step + steps_between_reports, bundle.steps);
    if (const int needed = min(stop + team_threads, bundle.steps); ready < needed) {
      ready = wait_for(progress - scan.bundle_count, needed);
    }
    if (step == 0 && reads) {
      stored = __ldcg(scan.border + place);
    }
#pragma unroll 1
    for (; step < stop; ++step, ++place) {
      const uint4 above = make_uint4(take_from_above(below.x, stored.x), take_from_above(below.y, stored.y),
                                     take_from_above(below.z, stored.z), take_from_above(below.w, stored.w));
      const Profile first_scores = profile.plus_bytes(first_letter * bytes_per_letter_of_profile);
      const Profile second_scores = profile.plus_bytes(second_letter * bytes_per_letter_of_profile);
      first_letter = __ldg(&letters[place + 1][0]);
      second_letter = __ldg(&letters[place + 1][1]);
      if (reads) {
        stored = __ldcg(scan.border + place + 1);
      }
      below = rows.advance(gaps, first_scores, second_scores, above);
      if (writes) {
        scan.border[place] = below;
      }
    }
    publish(progress, step);
  }
  return rows.best();
}

template <class Lanes>
__device__ void report(const Scan& scan, const Seat* seats, int target, Word best) {
  for (int half = 0; half < Lanes::halves; ++half) {
    const int score = min(Lanes::get(best, half), scan.overflowed);
    if (score >= seats[half].bar && target < scan.targets) {
      unsigned* const entry = scan.scores + std::int64_t{seats[half].wanted} * scan.targets + target;
      if (atomicMax(entry, static_cast<unsigned>(score) + 1) == 0) {
        atomicAdd(&scan.counters->pairs, 1U);
      }
    }
  }
}

/// Four warps to a scheduler hide the latency of a column's chain. With three it is a tenth slower.
inline constexpr int blocks_per_multiprocessor = 4;

/// Takes a block for each stripe and each `block_warps` bundles.
template <class Lanes, class Costs>
__global__ void __launch_bounds__(block_threads, blocks_per_multiprocessor) scan_kernel(const Scan scan) {
  const unsigned ticket = take_ticket(scan, kernel::shared_memory<unsigned>());
  if (ticket >= Counters::stopped) {
    return;
  }
  const unsigned blocks_per_stripe = ceil_div(scan.bundle_count, block_warps);
  const std::int64_t stripe = ticket / blocks_per_stripe;
  const Seat* seats = scan.seats + stripe * team_threads * Lanes::halves;
  uint4* const profile = kernel::shared_memory<uint4>(sizeof(uint4));
  fill_profile<Lanes>(scan, seats, profile);
  __syncthreads();

  // The shuffle tells the compiler that a warp stays together.
  const int bundle = __shfl_sync(
      kernel::all_lanes, ticket % blocks_per_stripe * block_warps + threadIdx.x / kernel::warp_size, 0);
  if (bundle >= scan.bundle_count) {
    return;
  }
  const int thread = threadIdx.x % team_threads;
  seats += thread * Lanes::halves;
  Word from_above = 0;
  for (int half = 0; half < Lanes::halves; ++half) {
    from_above |= thread > 0 && seats[half].continues != 0 ? Lanes::put(-1, half) : 0;
  }
  const Bundle targets = scan.bundles[bundle];
  const Word best =
      sweep<Lanes, Costs>(scan, Profile(profile + thread), targets,
                          scan.progress + stripe * scan.bundle_count + bundle, stripe == 0, from_above);
  report<Lanes>(scan, seats, bundle * warp_targets + threadIdx.x % kernel::warp_size / team_threads, best);
}

}  // namespace headrace::seq::scan
