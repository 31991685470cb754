// A block takes a tile, and a thread the 16 bytes of neighbouring columns that it can load at once, with
// eight rows in flight. Folding the columns in pairs is then: within the thread, across the warp, across the
// warps.
#include "core/primitives/reduce/tiles.hpp"
#include "core/primitives/warp.cuh"

namespace headrace::primitives {
namespace {

constexpr int reduce_threads = 256;
constexpr int reduce_warps = reduce_threads / warp_size;
constexpr int rows_in_flight = 8;

/// A thread's columns of a tile.
template <class Value, class Op>
class Columns {
 public:
  static constexpr int count = ReduceTile<Value>::columns / reduce_threads;
  using Row = Packet<Value, count>;

  __device__ explicit Columns(const Op& op) : op_(op) {
    for (auto& state : states_) {
      state = op.identity();
    }
  }

  /// `load(row)` gives the thread's part of a row.
  template <class Load>
  __device__ __forceinline__ void take_rows(int rows, const Load& load) {
    int row = 0;
#pragma unroll 1
    for (; row + rows_in_flight <= rows; row += rows_in_flight) {
      Row loaded[rows_in_flight];
#pragma unroll
      for (int step = 0; step < rows_in_flight; ++step) {
        loaded[step] = load(row + step);
      }
#pragma unroll
      for (const Row& values : loaded) {
        take(values.items, count);
      }
    }
    for (; row < rows; ++row) {
      take(load(row).items, count);
    }
  }

  __device__ __forceinline__ void take(const Value* values, int present) {
#pragma unroll
    for (int column = 0; column < count; ++column) {
      if (column < present) {
        states_[column] = op_.combine(states_[column], op_.enter(values[column]));
      }
    }
  }

  __device__ StateOf<Op> fold() const { return fold_pairs<count>(op_, states_); }

 private:
  Op op_;
  StateOf<Op> states_[count];
};

template <class Value, class Op>
__global__ void __launch_bounds__(reduce_threads, 4)
    reduce_kernel(View<const Value> values, Op op, View<ResultOf<Op>> results) {
  using Tile = ReduceTile<Value>;
  using Own = Columns<Value, Op>;
  using Row = typename Own::Row;
  const std::int64_t first = std::int64_t{blockIdx.x} * Tile::size;
  const Value* tile = values.data() + first;
  const auto size = static_cast<int>(min(values.size() - first, std::int64_t{Tile::size}));
  const int whole_rows = size / Tile::columns;
  const auto start_of = [](int row) { return row * Tile::columns + this_thread() * Own::count; };

  Own columns(op);
  if (can_hold<Row>(tile)) {
    columns.take_rows(whole_rows,
                      [&](int row) { return *reinterpret_cast<const Row*>(tile + start_of(row)); });
  } else {
    columns.take_rows(whole_rows, [&](int row) {
      Row loaded;
      for (int column = 0; column < Own::count; ++column) {
        loaded.items[column] = tile[start_of(row) + column];
      }
      return loaded;
    });
  }
  if (const int rest = start_of(whole_rows); rest < size) {
    columns.take(tile + rest, size - rest);
  }

  auto* warp_totals = kernel::shared_memory<StateOf<Op>>();
  const StateOf<Op> total = fold_lanes(op, columns.fold());
  if (this_lane() == 0) {
    warp_totals[this_warp()] = total;
  }
  __syncthreads();
  if (this_thread() == 0) {
    results[blockIdx.x] = op.leave(fold_pairs<reduce_warps>(op, warp_totals));
  }
}

}  // namespace

template <class Value, class Op>
void reduce_tiles(GpuExecutor& gpu, View<const Value> values, Op op, View<ResultOf<Op>> results) {
  const kernel::LaunchShape shape{.blocks = results.size(),
                                  .threads = reduce_threads,
                                  .shared_bytes = reduce_warps * sizeof(StateOf<Op>)};
  kernel::launch(gpu, reduce_kernel<Value, Op>, shape, values, op, results);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HEADRACE_INSTANTIATE(T)                                                         \
  template void reduce_tiles(GpuExecutor&, View<const T>, Sum<Wide<T>>, View<Wide<T>>); \
  template void reduce_tiles(GpuExecutor&, View<const T>, Extreme<T>, View<T>);
// NOLINTEND(bugprone-macro-parentheses)
HEADRACE_FOR_EACH_NUMBER(HEADRACE_INSTANTIATE)

}  // namespace headrace::primitives
