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

/// A block is one warp. It waits only for an earlier strip, which a running block has taken, so the sweep
/// ends however few blocks are resident and in whatever order they start.
template <class Lanes, int rows>
__global__ void __launch_bounds__(kernel::warp_size) sweep_kernel(const __grid_constant__ GpuSweep sweep) {
  using Shape = Tile<Lanes, rows>;
  typename Shape::Shared& shared = Shape::shared();
  shared.zeros[threadIdx.x + 1] = make_uint4(0, 0, 0, 0);
  if (threadIdx.x < 2) {
    // A tile's last steps load ahead, past its letters.
    shared.letters[Shape::bands + Shape::steps + threadIdx.x] = make_uint2(0, 0);
  }

  End best;
  while (true) {
    const unsigned long long ticket = threadIdx.x == 0 ? atomicAdd(&sweep.counters->next_strip, 1ULL) : 0;
    const auto strip = static_cast<std::int64_t>(__shfl_sync(kernel::all_lanes, ticket, 0));
    if (strip >= sweep.blocks.count * sweep.plan.strips) {
      break;
    }
    GpuStrip<Lanes, rows>(sweep, strip / sweep.plan.strips, strip % sweep.plan.strips, best).run();
    // Without this the compiler cannot prove that the warp stays together, and the tiles' loops suffer.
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
  std::size_t shared_bytes;
  int resident_warps;  ///< 0 if the scoring or the profile is too large for it.
  GapWords gaps;

  template <class Lanes, int rows>
  static Variant of(GpuExecutor& gpu, const Problem& problem) {
    const std::size_t shared_bytes = Tile<Lanes, rows>::shared_bytes(problem.target_letters);
    const bool fits = GpuStrip<Lanes, rows>::fits(problem.rules) &&
                      std::cmp_less_equal(shared_bytes, gpu.max_shared_memory());
    return {.kernel = sweep_kernel<Lanes, rows>,
            .lane_rows = rows,
            .strip_rows = Tile<Lanes, rows>::strip_rows,
            .shared_bytes = shared_bytes,
            .resident_warps = fits ? kernel::resident_blocks(gpu, sweep_kernel<Lanes, rows>,
                                                             kernel::warp_size, shared_bytes)
                                   : 0,
            .gaps = GapWords::of<Lanes>(problem.rules)};
  }
};

bool suits_narrow_lanes(const GpuExecutor& gpu, const Problem& problem) {
  constexpr int first_with_dpx = 90;
  const Rules& rules = problem.rules;
  const auto fits_a_byte = [](int tilted) { return std::abs(tilted) <= NarrowLanes::largest_pair; };
  return gpu.compute_capability() >= first_with_dpx && GpuStrip<NarrowLanes, 8>::fits(rules) &&
         fits_a_byte(rules.gap_extend) && std::ranges::all_of(problem.pair_scores, [&](int score) {
           return fits_a_byte(rules.tilted_pair(score));
         });
}

struct Launch {
  const Variant* variant;
  std::int64_t warps;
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
        narrow_(!tuning.wide_lanes && suits_narrow_lanes(gpu, problem)),
        short_(narrow_ ? Variant::of<NarrowLanes, 8>(gpu, problem) : Variant::of<WideLanes, 8>(gpu, problem)),
        tall_(narrow_ ? Variant::of<NarrowLanes, 16>(gpu, problem)
                      : Variant::of<WideLanes, 16>(gpu, problem)) {
    if (short_.resident_warps == 0) {
      throw ResourceError("this GPU has too little shared memory for the target's alphabet");
    }
  }

  SweepResult run(const Sweep& sweep) override {
    const Launch launch = choose_launch(sweep);
    const Variant& variant = *launch.variant;
    const StripPlan plan = plan_strips(sweep, variant.strip_rows, std::int64_t{2} * chunk_columns, tuning_);
    const int tiles_per_strip = narrow<int>(plan.saved_stride / chunk_columns, "a strip's number of tiles");

    SweepResult result{.end = {}, .saved = plan.allocate(gpu_)};
    SharedRows shared(gpu_, problem_.rules, sweep, plan);
    Buffer<End> ends(gpu_, launch.warps);
    const SweepCounters start{.next_strip = 0, .tiles = 0, .best_score = sweep.region.goal.at_least};
    Buffer<SweepCounters> counters(gpu_, View<const SweepCounters>(&start, 1));

    kernel::Monitor monitor(gpu_);
    kernel::launch(gpu_, variant.kernel, {.blocks = launch.warps, .shared_bytes = variant.shared_bytes},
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
                            .row_length = shared.row_length,
                            .rows = shared.rows.view(),
                            .links = shared.links.view(),
                            .saved = result.saved.cells.view(),
                            .ends = ends.view(),
                            .counters = counters.data(),
                            .monitor = monitor.link()});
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
    return result;
  }

  std::int64_t least_rows() const override { return std::int64_t{2} * short_.strip_rows; }

  ColumnBlocks cut_columns(std::int64_t span) const override {
    // Several strips for each warp even out their loads.
    const std::int64_t blocks = 8 * schedulers() / ceil_div(problem_.rows(), short_.strip_rows);
    return blocks < 8 ? ColumnBlocks{}
                      : ColumnBlocks::of(problem_.columns(), span,
                                         std::max(problem_.columns() / blocks, tuning_.least_block_step));
  }

  std::int64_t cells_to_save() const override { return pairwise::cells_to_save(gpu_, problem_, 16); }

 private:
  std::int64_t schedulers() const { return std::int64_t{4} * gpu_.multiprocessors(); }

  /// The quickest of short and tall strips, with one or two warps to a scheduler.
  Launch choose_launch(const Sweep& sweep) const {
    const bool tall_possible =
        tall_.resident_warps > 0 && sweep.region.goal.row - sweep.top.row > tall_.strip_rows;
    std::vector<Launch> launches;
    for (const int sharing : {1, 2}) {
      if (tuning_.gpu_lane_rows != tall_.lane_rows || !tall_possible) {
        launches.push_back(estimate(short_, sharing, sweep));
      }
      if (tuning_.gpu_lane_rows != short_.lane_rows && tall_possible) {
        launches.push_back(estimate(tall_, sharing, sweep));
      }
    }
    Launch launch = std::ranges::min(launches, {}, &Launch::cycles);
    launch.warps = tuning_.gpu_warps > 0 ? tuning_.gpu_warps : launch.warps;
    return launch;
  }

  /// A pipeline moves at the pace of its busiest scheduler. The figures are an H100's.
  Launch estimate(const Variant& variant, int sharing, const Sweep& sweep) const {
    constexpr std::int64_t lag_columns = 270;  // Of a strip behind the one above.
    const Region& region = sweep.region;
    const std::int64_t depth = ceil_div(region.goal.row - sweep.top.row, variant.strip_rows);
    const std::int64_t strips = depth * sweep.blocks.count;
    const std::int64_t width = region.width(sweep.top.first, variant.strip_rows);
    const std::int64_t warps = std::min({strips, (width / lag_columns + 2) * sweep.blocks.count,
                                         sharing * schedulers(), std::int64_t{variant.resident_warps}});

    const std::int64_t full_rounds = (strips - 1) / warps;
    // Pruned strips are of all lengths, about half the bound's on average, and do not go in rounds.
    const std::int64_t if_busy =
        region.prune
            ? strips * width / 2 / warps
            : (full_rounds + 1) * width + std::min(strips - full_rounds * warps, depth) * lag_columns;
    const std::int64_t if_waiting = region.rightmost - sweep.top.first + depth * lag_columns;
    const std::int64_t cycles_per_column =
        warps > schedulers() ? 20 * variant.lane_rows + 24 : 11 * variant.lane_rows + 18;
    return {.variant = &variant, .warps = warps, .cycles = std::max(if_busy, if_waiting) * cycles_per_column};
  }

  GpuExecutor& gpu_;
  const Problem& problem_;
  const Tuning tuning_;
  Buffer<std::uint8_t> query_;
  Buffer<std::uint8_t> target_;
  Buffer<int> pair_scores_;
  const bool narrow_;
  const Variant short_;
  const Variant tall_;
};

}  // namespace

std::unique_ptr<Sweeper> make_sweeper(GpuExecutor& gpu, const Problem& problem, const Tuning& tuning) {
  return std::make_unique<GpuSweeper>(gpu, problem, tuning);
}

}  // namespace headrace::seq::pairwise
