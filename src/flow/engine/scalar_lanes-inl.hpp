// Lanes of one number. See each_target.hpp, and vector_lanes-inl.hpp for the meanings.
HEADRACE_FLOW_BEGIN

template <class T>
using Lanes = T;
template <class T>
using Truths = bool;
template <class T>
inline constexpr int lane_count = 1;

template <class T>
HEADRACE_FLOW_INLINE T minimum(T one, std::type_identity_t<T> other) {
#ifdef __CUDA_ARCH__
  return fmin(one, other);
#else
  return std::min(one, other);
#endif
}

template <class T>
HEADRACE_FLOW_INLINE T maximum(T one, std::type_identity_t<T> other) {
#ifdef __CUDA_ARCH__
  return fmax(one, other);
#else
  return std::max(one, other);
#endif
}

template <class T>
HEADRACE_FLOW_INLINE T magnitude(T value) {
  return std::abs(value);
}

template <class T>
HEADRACE_FLOW_INLINE T select(bool which, T yes, std::type_identity_t<T> no) {
  return which ? yes : no;
}

HEADRACE_FLOW_INLINE bool both(bool one, bool other) {
  return one && other;
}

HEADRACE_FLOW_INLINE bool either(bool one, bool other) {
  return one || other;
}

HEADRACE_FLOW_INLINE bool any(bool which) {
  return which;
}

// In single precision a GPU has these two within two units of rounding in one instruction.
template <class T>
HEADRACE_FLOW_INLINE T root(T value) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) {
    asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(value));
    return value;
  } else
#endif
  {
    return std::sqrt(value);
  }
}

template <class T>
HEADRACE_FLOW_INLINE T inverse(T value) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(value));
    return value;
  } else
#endif
  {
    return 1 / value;
  }
}

template <class T>
HEADRACE_FLOW_INLINE T inverse_cube_root(T value) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) {
    return __powf(value, -1.0F / 3);
  } else {
    return rcbrt(value);
  }
#else
  return 1 / std::cbrt(value);
#endif
}

template <class T>
HEADRACE_FLOW_INLINE T logarithm(T value) {
  return std::log(value);
}

template <class T>
HEADRACE_FLOW_INLINE T load(const T* from) {
  return *from;
}

template <class T>
HEADRACE_FLOW_INLINE void store(T* to, T value) {
  *to = value;
}

template <class T>
struct Site {
  std::int64_t index;
  Cell cell;

  HEADRACE_FLOW_INLINE T read(const T* field, std::int64_t offset = 0) const {
    return (field + offset)[index];
  }
  HEADRACE_FLOW_INLINE void write(T* field, T value) const { field[index] = value; }
  HEADRACE_FLOW_INLINE void write_if(bool which, T* field, T value) const {
    if (which) {
      field[index] = value;
    }
  }
  HEADRACE_FLOW_INLINE T read_but_for(int column, const T* instead, const T* field) const {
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
  HEADRACE_FLOW_INLINE void write_but_for(int column, T* instead, T* field, T value) const {
    write(cell[0] == column ? instead : field, value);
  }
  HEADRACE_FLOW_INLINE T own(T value) const { return value; }
  HEADRACE_FLOW_INLINE void raise(T* most, T value) const { raise_to(most, value); }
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

HEADRACE_FLOW_END
