// A sweep on the GPU: one launch, in which warps take strips in order and run them as a pipeline.
#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "headrace/core/buffer.hpp"
#include "headrace/core/integers.hpp"
#include "headrace/kernel/cuda.cuh"
#include "headrace/kernel/monitor.hpp"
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
    if (strip >= sweep.plan.strips) {
      break;
    }
    GpuStrip<Lanes, rows>(sweep, strip, best).run();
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
  int strip_rows;
  std::size_t shared_bytes;
  bool fits;
  GapWords gaps;

  template <class Lanes, int rows>
  static Variant of(const Problem& problem) {
    return {.kernel = sweep_kernel<Lanes, rows>,
            .strip_rows = Tile<Lanes, rows>::strip_rows,
            .shared_bytes = Tile<Lanes, rows>::shared_bytes(problem.target_letters),
            .fits = GpuStrip<Lanes, rows>::fits(problem.rules),
            .gaps = GapWords::of<Lanes>(problem.rules)};
  }
};

constexpr int schedulers_per_multiprocessor = 4;
/// About how many columns a strip runs behind the one above.
constexpr int lag_columns = 4 * chunk_columns;

class GpuSweeper final : public Sweeper {
 public:
  GpuSweeper(GpuExecutor& gpu, const Problem& problem, const Tuning& tuning)
      : gpu_(gpu),
        problem_(problem),
        tuning_(tuning),
        query_(gpu, view_of(problem.query)),
        target_(gpu, view_of(problem.target)),
        pair_scores_(gpu, view_of(problem.pair_scores)),
        short_(Variant::of<NarrowLanes, 8>(problem)),
        tall_(Variant::of<NarrowLanes, 16>(problem)) {
    constexpr int first_with_dpx = 90;
    const Rules& rules = problem.rules;
    const bool pairs_fit = std::ranges::all_of(problem.pair_scores, [&](int score) {
      return std::abs(rules.tilted_pair(score)) <= NarrowLanes::largest_pair;
    });
    if (tuning.wide_lanes || gpu.compute_capability() < first_with_dpx || !short_.fits || !pairs_fit ||
        rules.gap_extend > NarrowLanes::largest_pair) {
      short_ = Variant::of<WideLanes, 8>(problem);
      tall_ = Variant::of<WideLanes, 16>(problem);
    }
  }

  SweepResult run(const Sweep& sweep) override {
    const Variant& variant = choose_variant(sweep);
    const StripPlan plan = plan_strips(sweep, variant.strip_rows, std::int64_t{2} * chunk_columns, tuning_);
    const std::int64_t width = sweep.region.width(sweep.top.first, variant.strip_rows);
    const std::int64_t warps = choose_warps(variant, sweep, plan.strips);

    SweepResult result{.end = {}, .saved = plan.allocate(gpu_)};
    Buffer<Link> links(gpu_, plan.strips + 1);
    Buffer<TaggedCell> row = first_link(sweep, links);
    Buffer<End> ends(gpu_, warps);
    const SweepCounters start{.next_strip = 0, .tiles = 0, .best_score = sweep.region.goal.at_least};
    Buffer<SweepCounters> counters(gpu_, View<const SweepCounters>(&start, 1));

    kernel::Monitor monitor(gpu_);
    kernel::launch(gpu_, variant.kernel, {.blocks = warps, .shared_bytes = variant.shared_bytes},
                   GpuSweep{.query = query_.view(),
                            .target = target_.view(),
                            .pair_scores = pair_scores_.view(),
                            .target_letters = problem_.target_letters,
                            .rules = problem_.rules,
                            .gaps = variant.gaps,
                            .region = sweep.region,
                            .plan = plan,
                            .find_end = sweep.find_end,
                            .origin = sweep.top.first,
                            .row = row.view(),
                            .links = links.view(),
                            .saved = result.saved.cells.view(),
                            .ends = ends.view(),
                            .counters = counters.data(),
                            .monitor = monitor.link()});
    const double most_tiles = static_cast<double>(plan.strips) * static_cast<double>(width) / chunk_columns;
    monitor.wait([&](std::int64_t tiles) {
      sweep.checkpoint(std::min(static_cast<double>(tiles) / most_tiles, 1.0));
    });

    if (sweep.find_end) {
      for (const End& end : ends.download()) {
        result.end.offer(end);
      }
    }
    read_links(sweep, plan, links.download(), result);
    return result;
  }

  std::int64_t least_rows() const override { return std::int64_t{2} * short_.strip_rows; }

  std::int64_t cells_to_save() const override { return pairwise::cells_to_save(gpu_, problem_, 16); }

 private:
  std::int64_t schedulers() const {
    return std::int64_t{schedulers_per_multiprocessor} * gpu_.multiprocessors();
  }

  /// How many strips can be under way at once.
  static std::int64_t depth(const Variant& variant, const Sweep& sweep) {
    const std::int64_t strips = ceil_div(sweep.region.goal.row - sweep.top.row, variant.strip_rows);
    return std::min(strips, sweep.region.width(sweep.top.first, variant.strip_rows) / lag_columns + 2);
  }

  /// Tall strips do more work for each shuffle and look-up, if there are enough of them to fill the GPU.
  const Variant& choose_variant(const Sweep& sweep) const {
    const bool wanted =
        tuning_.gpu_lane_rows == 0 ? depth(tall_, sweep) >= 2 * schedulers() : tuning_.gpu_lane_rows > 8;
    const bool possible = tall_.fits && sweep.region.goal.row - sweep.top.row > tall_.strip_rows &&
                          std::cmp_less_equal(tall_.shared_bytes, gpu_.max_shared_memory() / 8);
    return wanted && possible ? tall_ : short_;
  }

  /// A pipeline moves at the pace of its busiest scheduler, so all get the same number of warps.
  std::int64_t choose_warps(const Variant& variant, const Sweep& sweep, std::int64_t strips) const {
    if (tuning_.gpu_warps > 0) {
      return tuning_.gpu_warps;
    }
    const std::int64_t resident =
        kernel::resident_blocks(gpu_, variant.kernel, kernel::warp_size, variant.shared_bytes);
    return std::min({strips, depth(variant, sweep), resident, 2 * schedulers()});
  }

  /// The shared row, holding the sweep's top row as if a strip had written it.
  Buffer<TaggedCell> first_link(const Sweep& sweep, Buffer<Link>& links) const {
    // The top of a strip's last tile, and the chunk that it reads ahead.
    constexpr std::int64_t spare_chunks = 4;
    const Border& top = sweep.top;
    const int chunks = narrow<int>((sweep.region.goal.column - top.first) / chunk_columns + 1 + spare_chunks,
                                   "the target's length in chunks of 64");
    std::vector<TaggedCell> cells(round_up(top.cells.size() + 1, std::size_t{chunk_columns}));
    for (std::int64_t offset = 0; offset < std::ssize(cells); ++offset) {
      cells[offset] = TaggedCell::of(top.at(problem_.rules, top.first + offset), TaggedCell::tag_of(0));
    }
    Buffer<TaggedCell> row(gpu_, std::int64_t{chunks} * chunk_columns);
    row.fill_bytes(0);
    row.upload(view_of(std::as_const(cells)));
    const Link link{.opening = Link::opening_at(0, top.cells.front().score()),
                    .end = std::ssize(cells) / chunk_columns};
    links.fill_bytes(0);
    links.upload({&link, 1});
    return row;
  }

  static void read_links(const Sweep& sweep, const StripPlan& plan, const std::vector<Link>& links,
                         SweepResult& result) {
    const Goal& goal = sweep.region.goal;
    for (std::int64_t strip = 0; strip < plan.strips && links[strip + 1].opening != Link::nothing; ++strip) {
      const Link& link = links[strip + 1];
      const std::int64_t first =
          sweep.top.first + std::int64_t{Link::first_chunk(link.opening)} * chunk_columns;
      const std::int64_t end = std::min(sweep.top.first + link.end * chunk_columns, goal.column + 1);
      result.cells += std::min(plan.strip_rows, goal.row - plan.top_of(strip)) * (end - first - 1);
      if (const std::int64_t saved = plan.saved_index(strip); saved >= 0) {
        result.saved.extents[saved].first = first;
        result.saved.extents[saved].end = end;
      }
    }
  }

  GpuExecutor& gpu_;
  const Problem& problem_;
  const Tuning tuning_;
  Buffer<std::uint8_t> query_;
  Buffer<std::uint8_t> target_;
  Buffer<int> pair_scores_;
  Variant short_;
  Variant tall_;
};

}  // namespace

std::unique_ptr<Sweeper> make_sweeper(GpuExecutor& gpu, const Problem& problem, const Tuning& tuning) {
  return std::make_unique<GpuSweeper>(gpu, problem, tuning);
}

}  // namespace headrace::seq::pairwise
