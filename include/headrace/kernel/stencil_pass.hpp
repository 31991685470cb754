// What a stencil's kernels are given. Like all of headrace/kernel, this is not a stable interface. NVRTC
// reads it too, so it includes nothing.
//
// The axes here are columns (0), rows (1) and planes (2). An array with two has no rows, and one with one has
// only columns.
#pragma once

#ifdef __CUDACC__
#define HEADRACE_STENCIL_SHARED __host__ __device__
#else
#define HEADRACE_STENCIL_SHARED
#endif

namespace headrace::flow {

/// Which of these axes is an array's, counted as in its shape.
HEADRACE_STENCIL_SHARED constexpr int pass_axis(int dimensions, int axis) {
  return axis == dimensions - 1 ? 0 : 2 - axis;
}

/// An axis, and what lies beyond its ends.
struct StencilAxis {
  int cells;
  bool wraps;
  bool reflects;  ///< With neither, the cells near its ends are fixed.

  HEADRACE_STENCIL_SHARED int within_period(int place) const {
    const int period = wraps ? cells : 2 * cells;
    return (place % period + period) % period;
  }
  HEADRACE_STENCIL_SHARED bool has(int place) const { return place >= 0 && place < cells; }
  HEADRACE_STENCIL_SHARED bool is_mirrored(int place) const {
    return reflects && !has(place) && within_period(place) >= cells;
  }
  /// The cell that stands for a place.
  HEADRACE_STENCIL_SHARED int fold(int place) const {
    if (has(place)) {
      return place;
    }
    const int image = within_period(place);
    return image < cells ? image : 2 * cells - 1 - image;
  }
  HEADRACE_STENCIL_SHARED bool is_fixed(int place, int radius) const {
    return !wraps && !reflects && (place < radius || place >= cells - radius);
  }
};

/// Some steps over some planes, from one set of fields to another.
template <class T>
struct StencilPass {
  const T* from;
  T* to;
  long long field_stride;
  long long plane_stride;
  long long row_stride;
  StencilAxis axes[3];
  int first_plane;  ///< That at which the pointers point.
  int held_begin;   ///< The planes that are in memory. Any other is folded.
  int held_end;
  int begin;  ///< Those to write.
  int end;
  int steps;
  long long first_step;

  HEADRACE_STENCIL_SHARED const T* plane(int place) const {
    return from + ((place >= held_begin && place < held_end ? place : axes[2].fold(place)) - first_plane) *
                      plane_stride;
  }
};

/// One step for a run of cells on the CPU. Up to `stencil_overrun` more may be read and written.
template <class T>
struct StencilRow {
  /// For each field, each plane and each row of the neighbourhood: where the first cell's column is.
  const T* const* around;
  T* const* next;
  int count;
  int place[3];  ///< Of the first cell.
  long long step;
};

inline constexpr int stencil_overrun = 32;

/// The most that one pass over memory takes. Each needs a window of registers or of cache, and a wider
/// margin.
HEADRACE_STENCIL_SHARED constexpr int steps_per_pass(int fields, int columns, int rows, int planes) {
  if (rows > 0) {
    return fields == 1 && columns <= 1 && rows == 1 && planes <= 1 ? 2 : 1;
  }
  const int widest = columns > planes ? columns : planes;
  const int load = fields * (widest > 1 ? widest : 1);
  return load < 8 ? 8 / load : 1;
}

}  // namespace headrace::flow
