// A sweep on the GPU: one launch, in which warps take strips in order and run them as a pipeline.
#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <utility>
#include <vector>

#include "headrace/core/buffer.hpp"
#include "headrace/core/integers.hpp"
#include "headrace/kernel/cuda.cuh"
#include "headrace/kernel/monitor.hpp"
#include "seq/align/gpu_rows.cuh"
#include "seq/align/gpu_strip.cuh"
#include "seq/align/sweep.hpp"

namespace headrace::seq::pairwise {
namespace {

/// Each warp is a thread block. It waits only for earlier tasks, which running warps have taken, so the sweep
/// ends however few are resident and in whatever order they start.
template <class Lanes, int rows, bool sided>
__global__ void __launch_bounds__(kernel::warp_size, 1) sweep_kernel(const __grid_constant__ GpuSweep sweep) {
  using Shape = Tile<Lanes, rows>;
  typename Shape::Shared& shared = Shape::shared();
  shared.zeros[threadIdx.x + 1] = make_uint4(0, 0, 0, 0);
  if (threadIdx.x < 2) {
    // A tile's last steps load ahead, past its letters.
    shared.letters[Shape::bands + Shape::steps + threadIdx.x] = make_uint2(0, 0);
  }

  End best;
  while (true) {
    const unsigned long long ticket = threadIdx.x == 0 ? atomicAdd(&sweep.counters->next_task, 1ULL) : 0;
    const auto task = static_cast<std::int64_t>(__shfl_sync(kernel::all_lanes, ticket, 0));
    // A sweep has several blocks or several panels, never both.
    const std::int64_t part = task / sweep.plan.strips;
    if (part >= sweep.blocks.count * sweep.panels.count) {
      break;
    }
    const bool in_panels = sweep.panels.count > 1;
    GpuStrip<Lanes, rows, sided>(sweep, in_panels ? 0 : part, in_panels ? static_cast<int>(part) : 0,
                                 task % sweep.plan.strips, best)
        .run();
    __syncwarp();
  }

  for (int distance = kernel::warp_size / 2; distance > 0; distance /= 2) {
    best.offer({.score = __shfl_xor_sync(kernel::all_lanes, best.score, distance),
                .row = __shfl_xor_sync(kernel::all_lanes, best.row, distance),
                .column = __shfl_xor_sync(kernel::all_lanes, best.column, distance)});
  }
  if (threadIdx.x == 0) {
    sweep.ends[blockIdx.x] = best;
  }
}

/// One compiled kernel, and what the host must know of it.
struct Variant {
  void (*kernel)(GpuSweep);
  int lane_rows;
  int strip_rows;
  int skew_chunks;
  int parked_words;  ///< For each strip.
  std::size_t shared_bytes;
  int resident_warps;  ///< 0 if the scoring or the profile is too large for it.
  GapWords gaps;

  template <class Lanes, int rows, bool sided>
  static Variant of(GpuExecutor& gpu, const Problem& problem) {
    const std::size_t shared_bytes = Tile<Lanes, rows>::shared_bytes(problem.target_letters);
    const bool fits = GpuFront<Lanes, rows>::fits(problem.rules) &&
                      std::cmp_less_equal(shared_bytes, gpu.max_shared_memory());
    return {.kernel = sweep_kernel<Lanes, rows, sided>,
            .lane_rows = rows,
            .strip_rows = Tile<Lanes, rows>::strip_rows,
            .skew_chunks = Tile<Lanes, rows>::skew / chunk_columns,
            .parked_words = GpuStrip<Lanes, rows, sided>::parked_words * kernel::warp_size,
            .shared_bytes = shared_bytes,
            .resident_warps = fits ? kernel::resident_blocks(gpu, sweep_kernel<Lanes, rows, sided>,
                                                             kernel::warp_size, shared_bytes)
                                   : 0,
            .gaps = GapWords::of<Lanes>(problem.rules)};
  }
};

bool suits_narrow_lanes(const GpuExecutor& gpu, const Problem& problem) {
  constexpr int first_with_dpx = 90;
  const Rules& rules = problem.rules;
  const auto fits_a_byte = [](int tilted) { return std::abs(tilted) <= NarrowLanes::largest_pair; };
  return gpu.compute_capability() >= first_with_dpx && GpuFront<NarrowLanes, 8>::fits(rules) &&
         fits_a_byte(rules.gap_extend) && std::ranges::all_of(problem.pair_scores, [&](int score) {
           return fits_a_byte(rules.tilted_pair(score));
         });
}

/// The two heights of strip.
struct Variants {
  Variant low;
  Variant tall;

  template <class Lanes, bool sided>
  static Variants with(GpuExecutor& gpu, const Problem& problem) {
    return {.low = Variant::of<Lanes, 8, sided>(gpu, problem),
            .tall = Variant::of<Lanes, 16, sided>(gpu, problem)};
  }

  template <bool sided>
  static Variants of(GpuExecutor& gpu, const Problem& problem, const Tuning& tuning) {
    // A step down a left border becomes a pair's score.
    const bool steps_fit =
        !sided || problem.rules.steepest() + problem.rules.gap_open <= NarrowLanes::largest_pair;
    return !tuning.wide_lanes && steps_fit && suits_narrow_lanes(gpu, problem)
               ? with<NarrowLanes, sided>(gpu, problem)
               : with<WideLanes, sided>(gpu, problem);
  }
};

struct Launch {
  const Variant* variant;
  std::int64_t warps;
  int panels;
  std::int64_t cycles;
};

class GpuSweeper final : public Sweeper {
 public:
  GpuSweeper(GpuExecutor& gpu, const Problem& problem, const Tuning& tuning)
      : gpu_(gpu),
        problem_(problem),
        tuning_(tuning),
        query_(gpu, view_of(problem.query)),
        target_(gpu, view_of(problem.target)),
        pair_scores_(gpu, view_of(problem.pair_scores)),
        plain_(Variants::of<false>(gpu, problem, tuning)) {
    if (plain_.low.resident_warps == 0) {
      throw ResourceError("this GPU has too little shared memory for the target's alphabet");
    }
  }

  SweepResult run(const Sweep& sweep) override {
    const Variants variants = sweep.sides ? Variants::of<true>(gpu_, problem_, tuning_) : plain_;
    const Launch launch = choose_launch(variants, sweep);
    const Variant& variant = *launch.variant;
    const StripPlan plan = plan_strips(sweep, variant.strip_rows, std::int64_t{2} * chunk_columns, tuning_);
    const int tiles_per_strip = narrow<int>(plan.saved_stride / chunk_columns, "a strip's number of tiles");

    SweepResult result{.end = {}, .saved = plan.allocate(gpu_)};
    SharedRows shared(gpu_, problem_.rules, sweep, plan);
    const Panels panels = cut_panels(launch, plan, shared.chunks);
    Buffer<Word> parked(gpu_, panels.count > 1 ? plan.strips * variant.parked_words : 0);
    Buffer<End> ends(gpu_, launch.warps);
    const SweepCounters start{.next_task = 0, .tiles = 0, .best_score = sweep.region.goal.at_least};
    Buffer<SweepCounters> counters(gpu_, View<const SweepCounters>(&start, 1));

    const Buffer<BorderCell> left(gpu_, sweep.sides ? sweep.sides->left : View<const BorderCell>());
    Buffer<BorderCell> right(gpu_, sweep.wants_right() ? plan.strips * plan.strip_rows : 0);
    right.fill_bytes(unknown_cell_byte);

    kernel::Monitor monitor(gpu_);
    kernel::launch(gpu_, variant.kernel, {.blocks = launch.warps, .shared_bytes = even_share(launch)},
                   GpuSweep{.query = query_.view(),
                            .target = target_.view(),
                            .pair_scores = pair_scores_.view(),
                            .target_letters = problem_.target_letters,
                            .rules = problem_.rules,
                            .gaps = variant.gaps,
                            .region = sweep.region,
                            .plan = plan,
                            .find_end = sweep.find_end,
                            .tiles_per_strip = tiles_per_strip,
                            .origin = sweep.top.first,
                            .blocks = sweep.blocks,
                            .panels = panels,
                            .row_length = shared.row_length,
                            .rows = shared.rows.view(),
                            .links = shared.links.view(),
                            .parked = parked.view(),
                            .saved = result.saved.cells.view(),
                            .ends = ends.view(),
                            .counters = counters.data(),
                            .monitor = monitor.link(),
                            .left = left.view(),
                            .right = right.view()});
    const double most_tiles = static_cast<double>(sweep.blocks.count * plan.strips) * tiles_per_strip;
    monitor.wait([&](std::int64_t tiles) {
      sweep.checkpoint(std::min(static_cast<double>(tiles) / most_tiles, 1.0));
    });

    if (sweep.find_end) {
      for (const End& end : ends.download()) {
        result.end.offer(end);
      }
    }
    shared.read_extents(sweep, plan, result);
    if (sweep.wants_right()) {
      result.right = right.download();
      result.right.resize(sweep.rows());
    }
    return result;
  }

  std::int64_t least_rows() const override { return plain_.tall.strip_rows; }

  std::int64_t busy_rows() const override { return schedulers() * plain_.low.strip_rows; }

  ColumnBlocks cut_columns(std::int64_t columns, std::int64_t span) const override {
    // Several strips for each warp even out their loads.
    const std::int64_t blocks = 8 * schedulers() / ceil_div(problem_.rows(), plain_.low.strip_rows);
    return blocks < 8 ? ColumnBlocks{}
                      : ColumnBlocks::of(columns, span, std::max(columns / blocks, tuning_.least_block_step));
  }

  std::int64_t cells_to_save() const override { return pairwise::cells_to_save(gpu_, problem_, 16); }

 private:
  std::int64_t schedulers() const { return std::int64_t{4} * gpu_.multiprocessors(); }

  /// The quickest of low and tall strips, with one or two warps to a scheduler.
  Launch choose_launch(const Variants& variants, const Sweep& sweep) const {
    const auto& [low, tall] = variants;
    const bool tall_possible = tall.resident_warps > 0 && sweep.rows() > tall.strip_rows;
    std::vector<Launch> launches;
    for (const int sharing : {1, 2}) {
      if (tuning_.gpu_lane_rows != tall.lane_rows || !tall_possible) {
        launches.push_back(estimate(low, sharing, sweep));
      }
      if (tuning_.gpu_lane_rows != low.lane_rows && tall_possible) {
        launches.push_back(estimate(tall, sharing, sweep));
      }
    }
    Launch launch = std::ranges::min(launches, {}, &Launch::cycles);
    launch.warps = tuning_.gpu_warps > 0 ? tuning_.gpu_warps : launch.warps;
    launch.panels = tuning_.gpu_panels > 0 && sweep.blocks.count == 1 ? tuning_.gpu_panels : launch.panels;
    return launch;
  }

  /// Enough shared memory that no multiprocessor can take more than its share of the warps.
  std::size_t even_share(const Launch& launch) const {
    constexpr std::int64_t reserved = 1024;  // By the driver, for each thread block.
    constexpr std::int64_t granule = 256;
    const std::int64_t warps_each = 4 * ceil_div(launch.warps, schedulers());
    const std::int64_t share =
        ((gpu_.max_shared_memory() + reserved) / warps_each - reserved) / granule * granule;
    return std::max<std::int64_t>(share, static_cast<std::int64_t>(launch.variant->shared_bytes));
  }

  static Panels cut_panels(const Launch& launch, const StripPlan& plan, int row_chunks) {
    if (launch.panels == 1) {
      return {};
    }
    const int slanted_chunks = narrow<int>(row_chunks + plan.strips * launch.variant->skew_chunks);
    return {.count = launch.panels, .chunks = ceil_div(slanted_chunks, launch.panels)};
  }

  /// A pipeline moves at the pace of its busiest scheduler. The figures are an H100's.
  Launch estimate(const Variant& variant, int sharing, const Sweep& sweep) const {
    constexpr std::int64_t lag_columns = 270;  // Of a strip behind the one above.
    const Region& region = sweep.region;
    const std::int64_t depth = ceil_div(sweep.rows(), variant.strip_rows);
    const std::int64_t strips = depth * sweep.blocks.count;
    const std::int64_t width = region.width(sweep.top.first, variant.strip_rows);
    const std::int64_t warps = std::min({strips, (width / lag_columns + 2) * sweep.blocks.count,
                                         sharing * schedulers(), std::int64_t{variant.resident_warps}});

    const std::int64_t rounds = ceil_div(strips, warps);
    // Strips that are pruned hard are of all lengths, about half the bound's on average. They even out by
    // themselves, as many rounds do. Panels must be wide enough to hold most of the pipeline.
    const bool ragged =
        region.prune &&
        !(problem_.rules.local && 10 * region.goal.at_least < problem_.rules.best_pair * region.goal.row);
    const bool uneven = !ragged && rounds > 1 && rounds <= 8 && sweep.blocks.count == 1;
    const std::int64_t fill = warps * lag_columns * 2 / 3;
    const std::int64_t panels = uneven ? std::clamp<std::int64_t>(width / fill, 1, 12) : 1;
    std::int64_t if_busy = rounds * width + std::min(strips - (rounds - 1) * warps, depth) * lag_columns;
    if (ragged) {
      if_busy = strips * width / 2 / warps;
    } else if (panels > 1) {
      if_busy = strips * width / warps + width / panels / 2 + fill;
    }
    const std::int64_t if_waiting = region.rightmost - sweep.top.first + depth * lag_columns;
    const std::int64_t cycles_per_column =
        warps > schedulers() ? 20 * variant.lane_rows + 24 : 11 * variant.lane_rows + 18;
    return {.variant = &variant,
            .warps = warps,
            .panels = static_cast<int>(panels),
            .cycles = std::max(if_busy, if_waiting) * cycles_per_column};
  }

  GpuExecutor& gpu_;
  const Problem& problem_;
  const Tuning tuning_;
  Buffer<std::uint8_t> query_;
  Buffer<std::uint8_t> target_;
  Buffer<int> pair_scores_;
  const Variants plain_;
};

}  // namespace

std::unique_ptr<Sweeper> make_sweeper(GpuExecutor& gpu, const Problem& problem, const Tuning& tuning) {
  return std::make_unique<GpuSweeper>(gpu, problem, tuning);
}

}  // namespace headrace::seq::pairwise
