// Several steps of a stencil in one pass over a GPU's memory. Like all of headrace/kernel, this is not a
// stable interface. NVRTC reads it too, after the text of stencil_pass.hpp, so it includes nothing else.
//
// A warp holds a row of 16 bytes a lane, and marches through the planes. For each step it keeps a window of
// the latest planes in registers: a plane that enters one window gives a plane for the next. Neighbours in
// the row come by shuffles. With three axes a block's warps hold 16 rows, and pass them through shared
// memory. The outer columns and rows go wrong step by step, so tiles overlap by that margin.
//
// Beyond a reflecting edge the mirror image is computed along, by the mirrored rule.
#pragma once

#ifndef __CUDACC_RTC__
#include "headrace/kernel/stencil_pass.hpp"
#endif

namespace headrace::flow {

/// What a launch needs to know of a rule.
struct MarchShape {
  int fields;
  int radius[3];
  int lane_cells;
  int steps;

  HEADRACE_STENCIL_SHARED constexpr int margin() const {
    return (steps * radius[0] + lane_cells - 1) / lane_cells * lane_cells;
  }
  HEADRACE_STENCIL_SHARED constexpr int warps() const { return radius[1] > 0 ? 16 : 4; }
  HEADRACE_STENCIL_SHARED constexpr int tile_columns() const { return 32 * lane_cells - 2 * margin(); }
  HEADRACE_STENCIL_SHARED constexpr int tile_rows() const {
    return radius[1] > 0 ? 16 - 2 * steps * radius[1] : 1;
  }
  HEADRACE_STENCIL_SHARED constexpr int shared_bytes() const {
    return radius[1] > 0 ? 2 * fields * 16 * 32 * 16 : 0;
  }
};

HEADRACE_STENCIL_SHARED constexpr MarchShape march_shape(int bytes, int fields, int columns, int rows,
                                                         int planes) {
  return {fields, {columns, rows, planes}, 16 / bytes, steps_per_pass(fields, columns, rows, planes)};
}

struct MarchTiles {
  int across;
  int down;
  int run;  ///< Planes for each.
};

template <class T, int Dimensions, int Fields, int Columns, int Rows, int Planes, bool AtEdge>
class March {
  static constexpr int width = 16 / sizeof(T);
  static constexpr int steps = steps_per_pass(Fields, Columns, Rows, Planes);
  /// So many planes are in flight, and so many turns bring a window back to the same registers.
  static constexpr int turns = Planes == 1 && Fields <= 2 ? 3 : 1;

  struct alignas(16) Piece {
    T cells[width];
  };
  struct Plane {
    Piece of[Fields];
  };
  struct Window {
    T cells[2 * Planes + 1][Fields][2 * Rows + 1][width + 2 * Columns];
  };

 public:
  /// What a rule sees.
  struct Around {
    const Window* window;
    int element;
    int place[3];
    bool mirrored[3];
    long long now;

    __device__ __forceinline__ T operator()(int field, int i, int j = 0, int k = 0) const {
      const int column = Dimensions == 1 ? i : Dimensions == 2 ? j : k;
      const int row = Dimensions == 3 ? j : 0;
      const int plane = Dimensions > 1 ? i : 0;
      return mirrored[2] ? in_plane(field, -plane, row, column) : in_plane(field, plane, row, column);
    }
    __device__ __forceinline__ int index(int axis) const { return place[pass_axis(Dimensions, axis)]; }
    __device__ __forceinline__ long long step() const { return now; }

    __device__ __forceinline__ T in_plane(int field, int plane, int row, int column) const {
      return mirrored[1] ? in_row(field, plane, -row, column) : in_row(field, plane, row, column);
    }
    __device__ __forceinline__ T in_row(int field, int plane, int row, int column) const {
      const T ahead = window->cells[Planes + plane][field][Rows + row][Columns + element + column];
      const T behind = window->cells[Planes + plane][field][Rows + row][Columns + element - column];
      return mirrored[0] ? behind : ahead;
    }
  };

  __device__ __forceinline__ March(const StencilPass<T>& pass, T* shared, int column, int row)
      : pass_(&pass), shared_(shared), column_(column), row_(row), folded_row_(folded(1, row)) {
#pragma unroll
    for (int element = 0; element < width; ++element) {
      folded_columns_[element] = folded(0, column + element);
      mirrored_ |= is_mirrored(0, column + element) ? 1U << element : 0;
      fixed_ |= is_fixed(0, column + element, Columns) || is_fixed(1, row, Rows) ? 1U << element : 0;
    }
    mirrored_ |= is_mirrored(1, row) ? 1U << width : 0;
  }

  template <class Rule>
  __device__ __forceinline__ void run(const Rule& rule, int begin, int end, bool writes) {
    constexpr int lag = steps * Planes;
    Window windows[steps] = {};
    Plane coming[turns];
#pragma unroll
    for (int turn = 0; turn < turns; ++turn) {
      coming[turn] = read(begin - lag + turn);
    }
    for (int first = begin - lag; first < end + lag; first += turns) {
#pragma unroll
      for (int turn = 0; turn < turns; ++turn) {
        const int plane = first + turn;
        Plane fresh = coming[turn];
        if (plane + turns < end + lag) {
          coming[turn] = read(plane + turns);
        }
#pragma unroll
        for (int step = 0; step < steps; ++step) {
          enter(windows[step], fresh);
          fresh = apply(rule, windows[step], plane - (step + 1) * Planes, step);
        }
        if (writes && plane - lag >= begin && plane - lag < end) {
          write(plane - lag, fresh);
        }
      }
    }
  }

 private:
  __device__ __forceinline__ int folded(int axis, int place) const {
    return AtEdge ? pass_->axes[axis].fold(place) : place;
  }
  __device__ __forceinline__ bool is_mirrored(int axis, int place) const {
    return AtEdge && pass_->axes[axis].is_mirrored(place);
  }
  __device__ __forceinline__ bool is_fixed(int axis, int place, int radius) const {
    return AtEdge && pass_->axes[axis].is_fixed(place, radius);
  }
  __device__ __forceinline__ bool is_whole() const {
    return !AtEdge || (column_ >= 0 && column_ + width <= pass_->axes[0].cells);
  }

  __device__ __forceinline__ Plane read(int plane) const {
    const T* const row =
        (AtEdge ? pass_->plane(plane) : pass_->from + (plane - pass_->first_plane) * pass_->plane_stride) +
        folded_row_ * pass_->row_stride;
    Plane values;
#pragma unroll
    for (int field = 0; field < Fields; ++field) {
      if (is_whole()) {
        values.of[field] = *reinterpret_cast<const Piece*>(row + field * pass_->field_stride + column_);
        continue;
      }
#pragma unroll
      for (int element = 0; element < width; ++element) {
        values.of[field].cells[element] = row[field * pass_->field_stride + folded_columns_[element]];
      }
    }
    return values;
  }

  /// A row's padding takes what lies beyond its end.
  __device__ __forceinline__ void write(int plane, const Plane& values) const {
    T* const cell =
        pass_->to + (plane - pass_->first_plane) * pass_->plane_stride + row_ * pass_->row_stride + column_;
#pragma unroll
    for (int field = 0; field < Fields; ++field) {
      *reinterpret_cast<Piece*>(cell + field * pass_->field_stride) = values.of[field];
    }
  }

  __device__ __forceinline__ void enter(Window& window, const Plane& fresh) {
#pragma unroll
    for (int plane = 0; plane < 2 * Planes; ++plane) {
#pragma unroll
      for (int field = 0; field < Fields; ++field) {
#pragma unroll
        for (int row = 0; row <= 2 * Rows; ++row) {
#pragma unroll
          for (int place = 0; place < width + 2 * Columns; ++place) {
            window.cells[plane][field][row][place] = window.cells[plane + 1][field][row][place];
          }
        }
      }
    }
    const int lane = static_cast<int>(threadIdx.x % 32);
#pragma unroll
    for (int field = 0; field < Fields; ++field) {
#pragma unroll
      for (int place = -Columns; place < width + Columns; ++place) {
        const int lanes = (place + Columns * width) / width - Columns;
        const T value = fresh.of[field].cells[place - lanes * width];
        window.cells[2 * Planes][field][Rows][Columns + place] =
            lanes == 0 ? value : __shfl_sync(0xffffffffU, value, (lane + lanes) & 31);
      }
    }
    if constexpr (Rows > 0) {
      enter_other_rows(window, fresh);
    }
  }

  /// The two halves of shared memory take turns, so that one barrier serves.
  __device__ __forceinline__ void enter_other_rows(Window& window, const Plane& fresh) {
    constexpr int threads = 16 * 32;
    half_ ^= 1;
    Piece* const pieces = reinterpret_cast<Piece*>(shared_) + half_ * Fields * threads;
#pragma unroll
    for (int field = 0; field < Fields; ++field) {
      pieces[field * threads + threadIdx.x] = fresh.of[field];
    }
    __syncthreads();
#pragma unroll
    for (int field = 0; field < Fields; ++field) {
#pragma unroll
      for (int row = -Rows; row <= Rows; ++row) {
#pragma unroll
        for (int place = -Columns; place < width + Columns; ++place) {
          const int lanes = (place + Columns * width) / width - Columns;
          if (row != 0) {
            window.cells[2 * Planes][field][Rows + row][Columns + place] =
                pieces[field * threads + (threadIdx.x + 32 * row + lanes) % threads]
                    .cells[place - lanes * width];
          }
        }
      }
    }
  }

  template <class Rule>
  __device__ __forceinline__ Plane apply(const Rule& rule, const Window& window, int plane, int step) const {
    const bool rests = is_fixed(2, plane, Planes) || (AtEdge && step >= pass_->steps);
    const int folded_plane = folded(2, plane);
    const bool is_image = is_mirrored(2, plane);
    Plane result;
#pragma unroll
    for (int element = 0; element < width; ++element) {
      T next[Fields];
      rule(Around{&window,
                  element,
                  {folded_columns_[element], folded_row_, folded_plane},
                  {(mirrored_ >> element & 1) != 0, (mirrored_ >> width & 1) != 0, is_image},
                  pass_->first_step + step},
           next);
#pragma unroll
      for (int field = 0; field < Fields; ++field) {
        result.of[field].cells[element] = rests || (fixed_ >> element & 1) != 0
                                              ? window.cells[Planes][field][Rows][Columns + element]
                                              : next[field];
      }
    }
    return result;
  }

  const StencilPass<T>* pass_;
  T* shared_;
  int column_;
  int row_;
  int folded_row_;
  int folded_columns_[width];
  unsigned mirrored_ = 0;  ///< A bit for each cell's column, and one for the row.
  unsigned fixed_ = 0;
  int half_ = 0;
};

/// The body of a kernel.
template <class T, int Dimensions, int Fields, int Columns, int Rows, int Planes, class Rule>
__device__ __forceinline__ void march(const Rule& rule, const StencilPass<T>& pass, const MarchTiles& tiles,
                                      T* shared) {
  constexpr MarchShape shape = march_shape(sizeof(T), Fields, Columns, Rows, Planes);
  const int lane = static_cast<int>(threadIdx.x % 32);
  const int warp = static_cast<int>(threadIdx.x / 32);
  const int tile = static_cast<int>(Rows > 0 ? blockIdx.x : blockIdx.x * shape.warps() + warp);
  const int first_column = tile % tiles.across * shape.tile_columns() - shape.margin();
  const int first_row = tile / tiles.across % tiles.down * shape.tile_rows() - shape.steps * Rows;
  const int begin = pass.begin + tile / tiles.across / tiles.down * tiles.run;
  const int end = begin + tiles.run < pass.end ? begin + tiles.run : pass.end;
  if (begin >= end) {
    return;
  }
  const int column = first_column + lane * shape.lane_cells;
  const int row = first_row + (Rows > 0 ? warp : 0);
  const bool writes = lane * shape.lane_cells >= shape.margin() &&
                      lane * shape.lane_cells < shape.margin() + shape.tile_columns() &&
                      column < pass.axes[0].cells && row < pass.axes[1].cells &&
                      (Rows == 0 || (warp >= shape.steps * Rows && warp < 16 - shape.steps * Rows));
  const bool is_inner = pass.steps == shape.steps && first_column >= 0 &&
                        first_column + 32 * shape.lane_cells <= pass.axes[0].cells && first_row >= 0 &&
                        first_row + (Rows > 0 ? 16 : 1) <= pass.axes[1].cells &&
                        begin >= shape.steps * Planes && end + shape.steps * Planes <= pass.axes[2].cells;
  if (is_inner) {
    March<T, Dimensions, Fields, Columns, Rows, Planes, false>(pass, shared, column, row)
        .run(rule, begin, end, writes);
  } else {
    March<T, Dimensions, Fields, Columns, Rows, Planes, true>(pass, shared, column, row)
        .run(rule, begin, end, writes);
  }
}

/// Tiles in several waves, but with runs so long that filling the windows costs little.
template <class T>
HEADRACE_STENCIL_SHARED MarchTiles march_tiles(const MarchShape& shape, const StencilPass<T>& pass,
                                               int multiprocessors) {
  const int across = (pass.axes[0].cells + shape.tile_columns() - 1) / shape.tile_columns();
  const int down = (pass.axes[1].cells + shape.tile_rows() - 1) / shape.tile_rows();
  const long long wanted = (shape.radius[1] > 0 ? 6LL : 64LL) * multiprocessors;
  const long long run = 1LL * (pass.end - pass.begin) * across * down / wanted;
  const int least = 4 * shape.steps * shape.radius[2] + 1;
  return {across, down, run < least ? least : run > 256 ? 256 : static_cast<int>(run)};
}

template <class T>
HEADRACE_STENCIL_SHARED long long march_blocks(const MarchShape& shape, const StencilPass<T>& pass,
                                               const MarchTiles& tiles) {
  const long long count =
      1LL * tiles.across * tiles.down * ((pass.end - pass.begin + tiles.run - 1) / tiles.run);
  return shape.radius[1] > 0 ? count : (count + shape.warps() - 1) / shape.warps();
}

}  // namespace headrace::flow
