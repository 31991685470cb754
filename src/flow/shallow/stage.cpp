// A tile is marched row by row, so each slope and each flux is computed once. On a GPU a warp has 28 of its
// columns and two on either side, keeps the rows in registers, and gets its neighbours by shuffles. On the
// CPU the rows are in small arrays, over which the vectors pass in turn.
#include "flow/shallow/stage.hpp"

#define HEADRACE_LANES_FILE "flow/shallow/stage.cpp"
#include "flow/engine/sites.hpp"
// They need the lanes.
#include "flow/shallow/fluxes-inl.hpp"
#include "flow/shallow/update-inl.hpp"

HEADRACE_LANES_BEGIN(flow)
namespace {

template <class T>
HEADRACE_LANES_INLINE Water<T> water_at(const ShallowStage<T>& stage, std::int64_t index) {
  const std::array<T*, 3>& from = stage.is_second ? stage.middle : stage.state;
  return water_of<T>(load(from[0] + index), load(from[1] + index), load(from[2] + index));
}

#ifdef HEADRACE_COMPILING_FOR_GPU

constexpr int warp_columns = 28;
constexpr int threads = Tiles::columns / warp_columns * kernel::warp_size;

template <class T>
HEADRACE_LANES_INLINE T from_west(T value) {
  return __shfl_up_sync(kernel::all_lanes, value, 1);
}

template <class T>
HEADRACE_LANES_INLINE T from_east(T value) {
  return __shfl_down_sync(kernel::all_lanes, value, 1);
}

template <class T, bool Debris>
HEADRACE_LANES_INLINE Faces<T> faces_in_row(const Water<T>& own, T rise, T per_length, T cap) {
  const Water<T> west{from_west(own.depth), from_west(own.along), from_west(own.across)};
  const Water<T> east{from_east(own.depth), from_east(own.along), from_east(own.across)};
  const Slopes<T> slopes = slopes_of<T, Debris>(west, own, east, from_west(rise), rise);
  const Slopes<T> east_slopes{from_east(slopes.depth), Debris ? 0 : from_east(slopes.level),
                              from_east(slopes.along), from_east(slopes.across)};
  const Flux<T> out = flux_between<T, Debris>(own, slopes, east, east_slopes, rise, per_length, cap);
  return {{from_west(out.mass), from_west(out.along), from_west(out.across), 0, from_west(out.push_above)},
          out,
          slopes.level};
}

template <class T, bool Debris>
HEADRACE_LANES_INLINE void march(const ShallowStage<T>& stage, int tile, Update<T, Debris>& update) {
  const int lane = static_cast<int>(threadIdx.x % kernel::warp_size);
  const int first = tile % stage.tiles.across * Tiles::columns +
                    static_cast<int>(threadIdx.x / kernel::warp_size) * warp_columns;
  const int column = first + lane - 2;
  const int begin = tile / stage.tiles.across * stage.tiles.rows;
  const int end = std::min(begin + stage.tiles.rows, stage.grid.cells[1]);
  if (first >= stage.grid.cells[0]) {
    return;
  }
  const bool writes = lane >= 2 && lane < 2 + warp_columns && column < stage.grid.cells[0];
  const std::array<T, 2> caps = stage.clock->caps;
  const std::int64_t pitch = stage.grid.stride[1];
  std::int64_t index = (begin - 1) * pitch + std::min(column, stage.grid.cells[0] + 1);
  Water<T> own = water_at(stage, index).turned();
  Water<T> next = water_at(stage, index + pitch).turned();
  T rise = stage.rise[1][index];
  Slopes<T> slopes = slopes_of<T, Debris>(water_at(stage, index - pitch).turned(), own, next,
                                          stage.rise[1][index - pitch], rise);
  Flux<T> in{};
  for (int row = begin - 1; row < end; ++row, index += pitch) {
    const Water<T> after = water_at(stage, index + 2 * pitch).turned();
    const T next_rise = stage.rise[1][index + pitch];
    const T rise_in_row = stage.rise[0][index];
    const Faces<T> in_row =
        row < begin ? Faces<T>{}
                    : faces_in_row<T, Debris>(own.turned(), rise_in_row, stage.per_length[0], caps[0]);
    const Slopes<T> next_slopes = slopes_of<T, Debris>(own, next, after, rise, next_rise);
    const Flux<T> out =
        flux_between<T, Debris>(own, slopes, next, next_slopes, rise, stage.per_length[1], caps[1]);
    if (row >= begin && writes) {
      update({index, {}}, own.turned(), rise_in_row, in_row, {in, out, slopes.level});
    }
    own = next;
    next = after;
    rise = next_rise;
    slopes = next_slopes;
    in = out;
  }
}

template <class T, bool Debris>
__global__ void __launch_bounds__(threads, sizeof(T) == 4 ? 6 : 3)
    stage_kernel(const __grid_constant__ ShallowStage<T> stage, int first_tile) {
  const int tile = first_tile + static_cast<int>(blockIdx.x);
  const Clock<T>& clock = *stage.clock;
  if (clock.runs == 0) {
    return;
  }
  Update<T, Debris> update(stage);
  if (__any_sync(
          kernel::all_lanes,
          clock.rain > 0 || stage.tiles.was_wet(tile, static_cast<int>(threadIdx.x % kernel::warp_size % 9),
                                                clock.steps)) != 0) {
    march(stage, tile, update);
  }
  if (!stage.is_second) {
    return;
  }
  for (int axis = 0; axis < 2; ++axis) {
    T fastest = update.fastest(axis);
    for (int distance = 1; distance < kernel::warp_size; distance *= 2) {
      fastest = maximum(fastest, __shfl_xor_sync(kernel::all_lanes, fastest, distance));
    }
    if (threadIdx.x % kernel::warp_size == 0) {
      raise_to(&stage.clock->speeds[axis], fastest);
    }
  }
  if (const bool is_wet = __syncthreads_or(update.saw_water() ? 1 : 0) != 0; threadIdx.x == 0) {
    stage.tiles.mark(tile, clock.steps, is_wet);
  }
}

template <class T, bool Debris>
void run_tiles(Executor& executor, const ShallowStage<T>& stage, int first, int count) {
  kernel::launch(executor, stage_kernel<T, Debris>, {count, threads}, stage, first);
}

#else

/// A structure of lanes for each column of a tile and its margins, as an array for each member.
template <class T, class Record>
struct Row {
  static constexpr int members = sizeof(Record) / sizeof(Lanes<T>);

  alignas(64) T values[members][Tiles::columns + 48];

  HEADRACE_LANES_INLINE Record get(int column) const {
    return get(column, std::make_index_sequence<members>());
  }
  template <std::size_t... Members>
  HEADRACE_LANES_INLINE Record get(int column, std::index_sequence<Members...> /*members*/) const {
    return {load(values[Members] + 16 + column)...};
  }
  template <class... Values>
  HEADRACE_LANES_INLINE void set(int column, Values... given) {
    int member = 0;
    (store(values[member++] + 16 + column, given), ...);
  }
  HEADRACE_LANES_INLINE void put(int column, const Water<T>& water) {
    set(column, water.depth, water.along, water.across);
  }
  HEADRACE_LANES_INLINE void put(int column, const Slopes<T>& slopes) {
    set(column, slopes.depth, slopes.level, slopes.along, slopes.across);
  }
  HEADRACE_LANES_INLINE void put(int column, const Flux<T>& flux) {
    set(column, flux.mass, flux.along, flux.across, flux.push_below, flux.push_above);
  }
};

template <class T, bool Debris>
class Marcher {
  static constexpr int lanes = lane_count<T>;

 public:
  explicit Marcher(const ShallowStage<T>& stage)
      : stage_(stage), caps_(stage.clock->caps), pitch_(stage.grid.stride[1]) {}

  void march(int tile, Update<T, Debris>& update) {
    const int first = tile % stage_.tiles.across * Tiles::columns;
    const int begin = tile / stage_.tiles.across * stage_.tiles.rows;
    columns_ = std::min(+Tiles::columns, stage_.grid.cells[0] - first);
    for (int row = begin - 4; row < std::min(begin + stage_.tiles.rows, stage_.grid.cells[1]); ++row) {
      const std::int64_t index = row * pitch_ + first;
      for (int column = -2; column < columns_ + 2; column += lanes) {
        water(row + 2).put(column, water_at(stage_, index + 2 * pitch_ + column));
      }
      if (row >= begin) {
        find_fluxes_in_row(water(row), stage_.rise[0] + index);
      }
      if (row >= begin - 2) {
        go_down(row, index, row - begin, update);
      }
    }
  }

 private:
  HEADRACE_LANES_INLINE Row<T, Water<T>>& water(int row) { return water_[(row + 6) % 3]; }

  HEADRACE_LANES_INLINE void find_fluxes_in_row(const Row<T, Water<T>>& row, const T* rise) {
    for (int column = -1; column <= columns_; column += lanes) {
      row_slopes_.put(column, slopes_of<T, Debris>(row.get(column - 1), row.get(column), row.get(column + 1),
                                                   load(rise + column - 1), load(rise + column)));
    }
    for (int column = -1; column < columns_; column += lanes) {
      row_fluxes_.put(column, flux_between<T, Debris>(row.get(column), row_slopes_.get(column),
                                                      row.get(column + 1), row_slopes_.get(column + 1),
                                                      load(rise + column), stage_.per_length[0], caps_[0]));
    }
  }

  /// The two rows before the tile only fill the slopes and the fluxes.
  HEADRACE_LANES_INLINE void go_down(int row, std::int64_t index, int within, Update<T, Debris>& update) {
    const Row<T, Water<T>>& own_row = water(row);
    const Row<T, Water<T>>& next_row = water(row + 1);
    const Row<T, Water<T>>& after_row = water(row + 2);
    for (int column = 0; column < columns_; column += lanes) {
      const Site<T> site{index + column, {}, std::min(+lanes, columns_ - column)};
      const Water<T> own = own_row.get(column);
      const Water<T> next = next_row.get(column).turned();
      const Lanes<T> rise = site.read(stage_.rise[1]);
      const Slopes<T> slopes = slopes_[row & 1].get(column);
      const Slopes<T> next_slopes = slopes_of<T, Debris>(own.turned(), next, after_row.get(column).turned(),
                                                         rise, site.read(stage_.rise[1], pitch_));
      slopes_[~row & 1].put(column, next_slopes);
      if (within < -1) {
        continue;
      }
      const Flux<T> out = flux_between<T, Debris>(own.turned(), slopes, next, next_slopes, rise,
                                                  stage_.per_length[1], caps_[1]);
      fluxes_[row & 1].put(column, out);
    }
    for (int column = 0; within >= 0 && column < columns_; column += lanes) {
      const Site<T> site{index + column, {}, std::min(+lanes, columns_ - column)};
      update(
          site, own_row.get(column), site.read(stage_.rise[0]),
          {row_fluxes_.get(column - 1), row_fluxes_.get(column), row_slopes_.get(column).level},
          {fluxes_[~row & 1].get(column), fluxes_[row & 1].get(column), slopes_[row & 1].get(column).level});
    }
  }

  const ShallowStage<T>& stage_;
  std::array<T, 2> caps_;
  std::int64_t pitch_;
  int columns_ = 0;
  std::array<Row<T, Water<T>>, 3> water_{};
  Row<T, Slopes<T>> row_slopes_{};
  Row<T, Flux<T>> row_fluxes_{};
  std::array<Row<T, Slopes<T>>, 2> slopes_{};  ///< Down the columns, for even and odd rows.
  std::array<Row<T, Flux<T>>, 2> fluxes_{};
};

template <class T, bool Debris>
void run_tiles(Executor& executor, const ShallowStage<T>& given, int first, int count) {
  const auto in_tiles = [&](std::int64_t begin, std::int64_t end) {
    const WithoutSubnormals quick;
    const ShallowStage<T> stage = given;
    const std::int64_t steps = stage.clock->steps;
    Marcher<T, Debris> marcher(stage);
    for (auto tile = static_cast<int>(first + begin); tile < first + end; ++tile) {
      bool is_near_water = stage.clock->rain > 0;
      for (int neighbour = 0; neighbour < 9 && !is_near_water; ++neighbour) {
        is_near_water = stage.tiles.was_wet(tile, neighbour, steps);
      }
      Update<T, Debris> update(stage);
      if (is_near_water) {
        marcher.march(tile, update);
      }
      if (stage.is_second) {
        stage.tiles.mark(tile, steps, update.saw_water());
        for (int axis = 0; axis < 2; ++axis) {
          Site<T>{0, {}, lane_count<T>}.raise(&stage.clock->speeds[axis], update.fastest(axis));
        }
      }
    }
  };
  dynamic_cast<CpuExecutor&>(executor).parallel_for(given.clock->runs != 0 ? count : 0, 2, in_tiles);
}

#endif

template <class T>
void run_stage(Executor& executor, const ShallowStage<T>& stage, Planes planes) {
  const int first = planes.begin / stage.tiles.rows * stage.tiles.across;
  const int count = ceil_div(planes.end, stage.tiles.rows) * stage.tiles.across - first;
  (stage.is_debris ? run_tiles<T, true> : run_tiles<T, false>)(executor, stage, first, count);
}

std::tuple<RunStage<float>, RunStage<double>> all_shallow_stages() {
  return {run_stage<float>, run_stage<double>};
}

}  // namespace
HEADRACE_LANES_END

#if HEADRACE_LANES_ONCE
namespace headrace::flow {

HEADRACE_LANES_EXPORT(all_shallow_stages);

std::tuple<RunStage<float>, RunStage<double>> shallow_stages(kernel::ThisExecutor& /*executor*/) {
  return HEADRACE_LANES_DISPATCH(all_shallow_stages)();
}

}  // namespace headrace::flow
#endif
