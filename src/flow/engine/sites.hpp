// The cells of a grid as lanes: a Site, and `for_cells`. It stands for core/lanes/each_target.hpp, and like
// that has no guard.

#include "flow/engine/grid.hpp"
#include "flow/engine/running_maximum.hpp"
// It reads the including file again, so it comes last.
#include "core/lanes/each_target.hpp"

HEADRACE_LANES_BEGIN(flow)

#ifdef HEADRACE_LANES_VECTORS

/// Neighbouring cells of a row. At its end a vector is still read and computed whole, so that no cell's
/// rounding depends on its place.
template <class T>
struct Site {
  std::int64_t index;
  Cell cell;  ///< The first.
  int count;

  HWY_INLINE Lanes<T> read(const T* field, std::int64_t offset = 0) const {
    return load(field + offset + index);
  }
  HWY_INLINE void write(T* field, Lanes<T> value) const {
    if (HWY_LIKELY(count == lane_count<T>)) {
      store(field + index, value);
    } else {
      hn::BlendedStore(value.raw, hn::FirstN(Tag<T>(), count), Tag<T>(), field + index);
    }
  }
  HWY_INLINE void write_if(Truths<T> which, T* field, Lanes<T> value) const {
    if (any(which)) {
      write(field, select(which, value, read(field)));
    }
  }
  HWY_INLINE bool has(int column) const {
    return column >= 0 && static_cast<unsigned>(column - cell[0]) < static_cast<unsigned>(count);
  }
  /// The cell of one column, if it is among these, uses another field. Its place in the first is then free to
  /// be written.
  HWY_INLINE Lanes<T> read_but_for(int column, const T* instead, const T* field) const {
    if (HWY_UNLIKELY(has(column))) {
      return select(Truths<T>{hn::Eq(hn::Iota(Tag<T>(), 0), hn::Set(Tag<T>(), column - cell[0]))},
                    instead[index + column - cell[0]], read(field));
    }
    return read(field);
  }
  HWY_INLINE void write_but_for(int column, T* instead, T* field, Lanes<T> value) const {
    write(field, value);
    if (HWY_UNLIKELY(has(column))) {
      instead[index + column - cell[0]] = hn::ExtractLane(value.raw, column - cell[0]);
    }
  }
  /// Zero in the lanes beyond the row.
  HWY_INLINE Lanes<T> own(Lanes<T> value) const {
    return hn::IfThenElseZero(hn::FirstN(Tag<T>(), count), value.raw);
  }
  /// As `raise_to`.
  HWY_INLINE void raise(T* most, Lanes<T> value) const {
    if (any(!(own(value) <= kernel::atomic_load(*most)))) {
      for (int lane = 0; lane < count; ++lane) {
        raise_to(most, hn::ExtractLane(value.raw, lane));
      }
    }
  }
};

/// Calls `body` with a Site for all cells of some planes, in no particular order. If a pass goes
/// `backward` after one that did not, it begins with what is still in the cache.
template <class T, class Body>
void for_cells(Executor& executor, const Grid& grid, Planes planes, const Body& body, bool backward = false) {
  constexpr int cells_worth_a_thread = 8192;
  const Box box = grid.box(planes);
  const int columns = box.extent(0);
  const auto in_rows = [&](std::int64_t begin, std::int64_t end) {
    const WithoutSubnormals quick;
    const Body local = body;
    for (std::int64_t turn = begin; turn < end; ++turn) {
      Cell cell = box.cell((backward ? begin + end - 1 - turn : turn) * columns);
      for (; cell[0] < columns; cell[0] += lane_count<T>) {
        local(Site<T>{grid.index(cell), cell, std::min(lane_count<T>, columns - cell[0])});
      }
    }
  };
  dynamic_cast<CpuExecutor&>(executor).parallel_for(box.rows(), ceil_div(cells_worth_a_thread, columns),
                                                    in_rows);
}

#else

template <class T>
struct Site {
  std::int64_t index;
  Cell cell;

  HEADRACE_LANES_INLINE T read(const T* field, std::int64_t offset = 0) const {
    return (field + offset)[index];
  }
  HEADRACE_LANES_INLINE void write(T* field, T value) const { field[index] = value; }
  HEADRACE_LANES_INLINE void write_if(bool which, T* field, T value) const {
    if (which) {
      field[index] = value;
    }
  }
  HEADRACE_LANES_INLINE T read_but_for(int column, const T* instead, const T* field) const {
    const T* const place = (cell[0] == column ? instead : field) + index;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    // It is for many streams at once, which the memory serves faster in longer pieces.
    if constexpr (std::is_same_v<T, float>) {
      T value = 0;
      asm("ld.global.L2::256B.f32 %0, [%1];" : "=f"(value) : "l"(place));
      return value;
    } else
#endif
    {
      return *place;
    }
  }
  HEADRACE_LANES_INLINE void write_but_for(int column, T* instead, T* field, T value) const {
    write(cell[0] == column ? instead : field, value);
  }
  HEADRACE_LANES_INLINE T own(T value) const { return value; }
  HEADRACE_LANES_INLINE void raise(T* most, T value) const { raise_to(most, value); }
};

#ifdef HEADRACE_COMPILING_FOR_GPU

inline constexpr int threads_for_cells = 256;

/// A warp takes 32 neighbours of a row.
template <class T, class Body>
__global__ void __launch_bounds__(threads_for_cells)
    cells_kernel(Box box, std::int64_t pitch, std::int64_t plane, unsigned pieces, unsigned warps,
                 bool backward, const __grid_constant__ Body body) {
  const unsigned block = backward ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
  const unsigned warp = block * (threads_for_cells / kernel::warp_size) + threadIdx.x / kernel::warp_size;
  const unsigned row = warp / pieces;
  const auto rows = static_cast<unsigned>(box.extent(1));
  const Cell cell{
      static_cast<int>((warp - row * pieces) * kernel::warp_size + threadIdx.x % kernel::warp_size),
      box.begin[1] + static_cast<int>(row % rows), box.begin[2] + static_cast<int>(row / rows)};
  if (warp < warps && cell[0] < box.end[0]) {
    body(Site<T>{cell[0] + cell[1] * pitch + cell[2] * plane, cell});
  }
}

template <class T, class Body>
void for_cells(Executor& executor, const Grid& grid, Planes planes, const Body& body, bool backward = false) {
  const Box box = grid.box(planes);
  const int pieces = ceil_div(box.extent(0), kernel::warp_size);
  const auto warps = narrow<unsigned>(pieces * box.rows(), "the number of cells");
  kernel::launch(executor, cells_kernel<T, Body>,
                 {.blocks = ceil_div(warps, unsigned{threads_for_cells / kernel::warp_size}),
                  .threads = threads_for_cells},
                 box, grid.stride[1], grid.stride[2], static_cast<unsigned>(pieces), warps, backward, body);
}

#endif

#endif

HEADRACE_LANES_END
