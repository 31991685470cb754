// One pass. A block takes a tile, a warp a part of it, and a lane one run of each row, so that a warp's loads
// and stores are whole rows. The values wait in shared memory, and where each run starts within its part in
// registers, while the first warp learns what came before the tile.
#include "core/primitives/look_back.cuh"
#include "core/primitives/scan/tiles.hpp"

namespace headrace::primitives {
namespace {

constexpr int scan_threads = ScanTile<float>::parts * warp_size;
// The speed follows the number of tiles that are in flight. Turing holds only 1024 threads.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
constexpr int scan_blocks = 4;
#else
[[maybe_unused]] constexpr int scan_blocks = 5;
#endif

template <class Value, class Op>
struct ScanShared {
  using Tile = ScanTile<ResultOf<Op>>;

  Packet<Value, Tile::run_size> runs[Tile::rows][scan_threads];
  StateOf<Op> part_totals[Tile::parts];
  StateOf<Op> before_tile;
  unsigned tile;
};

/// A thread's runs in an array.
template <class T, class Tile>
class Runs {
 public:
  using Run = Packet<std::remove_const_t<T>, Tile::run_size>;

  __device__ Runs(View<T> array, unsigned tile)
      : tile_(array.data() + std::int64_t{tile} * Tile::size),
        size_(static_cast<int>(min(array.end() - tile_, std::ptrdiff_t{Tile::size}))) {}

  /// Whether each run is one load or store.
  __device__ bool whole() const { return size_ == Tile::size && can_hold<Run>(tile_); }

  /// Asks the L2 cache for the tile.
  __device__ void prefetch() const {
#ifdef __CUDA_ARCH__
    constexpr int line = 128 / sizeof(T);
    if (this_thread() * line < size_) {
      asm volatile("prefetch.global.L2 [%0];" ::"l"(tile_ + this_thread() * line));
    }
#endif
  }

  /// Zeros past the end reach only results past the end.
  __device__ __forceinline__ void load(Run (&runs)[Tile::rows]) const {
    if (whole()) {
#pragma unroll
      for (int row = 0; row < Tile::rows; ++row) {
        runs[row] = *reinterpret_cast<const Run*>(tile_ + start_of(row));
      }
      return;
    }
#pragma unroll
    for (int row = 0; row < Tile::rows; ++row) {
      for (int item = 0; item < Tile::run_size; ++item) {
        runs[row].items[item] = start_of(row) + item < size_ ? tile_[start_of(row) + item] : 0;
      }
    }
  }

  __device__ __forceinline__ void store(int row, const Run& run) const {
    if (whole()) {
      *reinterpret_cast<Run*>(tile_ + start_of(row)) = run;
      return;
    }
    for (int item = 0; item < Tile::run_size; ++item) {
      if (start_of(row) + item < size_) {
        tile_[start_of(row) + item] = run.items[item];
      }
    }
  }

 private:
  __device__ static int start_of(int row) {
    return this_warp() * Tile::part_size + row * Tile::row_size + this_lane() * Tile::run_size;
  }

  T* tile_;
  int size_;
};

template <class Op>
__device__ StateOf<Op> total_of_parts(const Op& op, const StateOf<Op>* part_totals, int parts) {
  StateOf<Op> total = op.identity();
  for (int part = 0; part < parts; ++part) {
    total = op.combine(total, part_totals[part]);
  }
  return total;
}

template <class Value, class Op>
__global__ void __launch_bounds__(scan_threads, scan_blocks)
    scan_kernel(Scan<Value, Op> scan, LookBack look_back) {
  using State = StateOf<Op>;
  using Tile = ScanTile<ResultOf<Op>>;
  const Op& op = scan.op;
  auto& shared = *kernel::shared_memory<ScanShared<Value, Op>>();
  // While the block waits to be given a tile, it fetches the one that it or a neighbour will get.
  Runs<const Value, Tile>(scan.values, blockIdx.x).prefetch();
  const unsigned tile = look_back.take_tile(shared.tile);

  Packet<Value, Tile::run_size> runs[Tile::rows];
  Runs<const Value, Tile>(scan.values, tile).load(runs);
  State run_starts[Tile::rows];
  State earlier_rows = op.identity();
#pragma unroll
  for (int row = 0; row < Tile::rows; ++row) {
    shared.runs[row][this_thread()] = runs[row];
    const State up_to_own = scan_lanes(op, scan.run_total(runs[row].items));
    const State earlier_runs = __shfl_up_sync(all_lanes, up_to_own, 1);
    run_starts[row] = this_lane() == 0 ? earlier_rows : op.combine(earlier_rows, earlier_runs);
    earlier_rows = op.combine(earlier_rows, __shfl_sync(all_lanes, up_to_own, warp_size - 1));
  }
  if (this_lane() == 0) {
    shared.part_totals[this_warp()] = earlier_rows;
  }
  __syncthreads();

  const State earlier_parts = total_of_parts(op, shared.part_totals, this_warp());
  if (this_warp() == 0) {
    const State total = total_of_parts(op, shared.part_totals, Tile::parts);
    look_back.publish(tile, total);
    const State before = look_back.before(op, tile, total, scan.start());
    if (this_lane() == 0) {
      shared.before_tile = before;
    }
  }
  __syncthreads();

  const State before_part = op.combine(shared.before_tile, earlier_parts);
  const Runs<ResultOf<Op>, Tile> results(scan.results, tile);
#pragma unroll
  for (int row = 0; row < Tile::rows; ++row) {
    Packet<ResultOf<Op>, Tile::run_size> finished;
    const auto run = shared.runs[row][this_thread()];
    scan.finish_run(op.combine(before_part, run_starts[row]), run.items, finished.items);
    results.store(row, finished);
  }
}

}  // namespace

template <class Value, class Op>
void scan_tiles(GpuExecutor& gpu, const Scan<Value, Op>& scan) {
  const std::int64_t tiles = ceil_div(scan.values.size(), ScanTile<ResultOf<Op>>::size);
  Buffer<Mailbox> boxes = LookBack::prepare(gpu, tiles);
  const kernel::LaunchShape shape{
      .blocks = tiles, .threads = scan_threads, .shared_bytes = sizeof(ScanShared<Value, Op>)};
  kernel::launch(gpu, scan_kernel<Value, Op>, shape, scan, LookBack(boxes.view(), tiles));
}

#define HEADRACE_INSTANTIATE(Value, Op) template void scan_tiles(GpuExecutor&, const Scan<Value, Op>&);
HEADRACE_FOR_EACH_SCAN(HEADRACE_INSTANTIATE)

}  // namespace headrace::primitives
