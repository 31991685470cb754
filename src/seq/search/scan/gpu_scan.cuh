// The GPU's kernel. The queries lie end to end and are cut into stripes. A block takes one stripe and 16
// targets.
//
//                    a target's letters ->
//     thread 0  32 rows  . . . . . . . x        A team of eight threads sweeps a target, each thread a step
//     behind thread 1  32 rows  . . . . . . x          the one above, from which it gets a row by shuffle.
//     The last row goes
//       ...                                     through memory to the block that has the next stripe.
//     thread 7  32 rows  x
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

inline std::size_t scan_shared_bytes(int codes) {
  return (codes * quads_per_letter + 1) * sizeof(uint4);
}

struct Counters {
  static constexpr unsigned stopped = 1U << 31;

  unsigned tickets;  ///< With the bit `stopped` after a request to stop.
  unsigned pairs;    ///< That have reached their bar.
  unsigned gathered;
};

struct Scan {
  /// Scores raised by the cost of a gap's first letter, since cells are kept with that taken off.
  const std::int32_t* raised_scores;
  int codes;
  Word less_first;
  Word less_extend;
  std::int32_t overflowed;  ///< Higher scores are reported as this.

  const std::uint8_t* query_codes;
  const Seat* seats;
  const std::uint8_t* target_codes;
  const Bundle* bundles;
  int bundle_count;
  int targets;

  /// Under each of the padded letters, a stripe's last cell and the insertion that follows it. Each stripe
  /// writes over the one before. It starts as zeros, which remain past the targets' ends.
  uint2* border;
  /// By stripe and bundle: how many steps are in `border`.
  int* progress;
  /// By wanted query and target: one more than a score that reached its bar, else 0.
  unsigned* scores;
  Counters* counters;
  kernel::MonitorLink monitor;
};

/// One thread's rows, between two columns. It starts before a column of padding.
template <class Lanes>
class Rows {
 public:
  /// Computes a column, and the next one's pairs from that one's scores. Takes the cell and the insertion
  /// from above, and returns those for below.
  __device__ __forceinline__ uint2 advance(const Scan& scan, Profile next_scores, uint2 above) {
#ifdef SCAN_FIXED
    const Word less_first = SCAN_FIXED == 2 ? Lanes::splat(-12) : scan.less_first;
    const Word less_extend = Lanes::splat(-1);
#else
    const Word less_first = scan.less_first;
    const Word less_extend = scan.less_extend;
#endif
    Word cell = above.x;
    Word insertion = above.y;
    Word opened = Lanes::add(cell, less_first);
#pragma unroll
    for (int quad = 0; quad < thread_quads; ++quad) {
      const uint4 loaded = next_scores.load(quad * team_threads);
      const Word scores[4] = {loaded.x, loaded.y, loaded.z, loaded.w};
#pragma unroll
      for (int row = 4 * quad; row < 4 * quad + 4; ++row) {
        cell = Lanes::max3_or_zero(pair_[row], deletion_[row], insertion);
        pair_[row] = Lanes::add(opened, scores[row % 4]);
        opened = Lanes::add(cell, less_first);
        insertion = Lanes::add_max(insertion, less_extend, opened);
        deletion_[row] = Lanes::add_max(deletion_[row], less_extend, opened);
        // A best alignment ends in a pair. This second use of the sums also keeps the compiler from fusing
        // them with a maximum, which would move them to the busy pipe.
        if (row % 2 == 1) {
          best_ = Lanes::max3(best_, pair_[row - 1], pair_[row]);
        }
      }
    }
    return make_uint2(cell, insertion);
  }

  __device__ Word best() const { return best_; }

 private:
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
template <class Lanes>
__device__ __forceinline__ Word sweep(const Scan& scan, Profile profile, const Bundle& bundle, int* progress,
                                      bool first_stripe, Word from_above) {
  constexpr int ahead = Bundle::round_steps;
  constexpr int steps_between_reports = 64;
  const int thread = threadIdx.x % team_threads;
  const std::int64_t start = bundle.first_letter(threadIdx.x % kernel::warp_size / team_threads) - thread;
  const std::uint8_t* letters = scan.target_codes + start;
  uint2* border = scan.border + start - 1;
  const bool reads = thread == 0 && !first_stripe;
  const bool writes = thread == team_threads - 1;

  Rows<Lanes> rows;
  uint2 below = make_uint2(0, 0);
  uint2 stored[ahead] = {};
  unsigned letter[ahead];
  int ready = first_stripe ? bundle.steps : 0;
  for (int step = 0; step < bundle.steps;) {
    const int stop = min(step + steps_between_reports, bundle.steps);
    if (const int needed = min(stop + ahead + team_threads, bundle.steps); ready < needed) {
      ready = wait_for(progress - scan.bundle_count, needed);
    }
    if (step == 0) {
      for (int index = 0; index < ahead; ++index) {
        letter[index] = __ldg(letters + index);
        stored[index] = reads ? __ldcg(border + index) : stored[index];
      }
    }
#pragma unroll 1
    for (; step < stop; step += ahead, letters += ahead, border += ahead) {
#pragma unroll
      for (int index = 0; index < ahead; ++index) {
        const uint2 above =
            make_uint2((__shfl_up_sync(kernel::all_lanes, below.x, 1) & from_above) | stored[index].x,
                       (__shfl_up_sync(kernel::all_lanes, below.y, 1) & from_above) | stored[index].y);
        const Profile scores = profile.plus_bytes(letter[index] * quads_per_letter * sizeof(uint4));
        letter[index] = __ldg(letters + ahead + index);
        if (reads) {
          stored[index] = __ldcg(border + ahead + index);
        }
        below = rows.advance(scan, scores, above);
        if (writes) {
          __stcg(border + index, below);
        }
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

#ifndef SCAN_BLOCKS
#define SCAN_BLOCKS 4
#endif
/// Takes a block for each stripe and each `block_warps` bundles.
template <class Lanes>
__global__ void __launch_bounds__(block_threads, SCAN_BLOCKS) scan_kernel(const Scan scan) {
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
      sweep<Lanes>(scan, Profile(profile + thread), targets,
                   scan.progress + stripe * scan.bundle_count + bundle, stripe == 0, from_above);
  report<Lanes>(scan, seats, bundle * warp_targets + threadIdx.x % kernel::warp_size / team_threads, best);
}

}  // namespace headrace::seq::scan
