// A crew of a GPU's threads. See lanes.hpp, and vector_crew-inl.hpp for the meanings.

template <class T>
HEADRACE_LANES_INLINE T inverse_root(T value) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) {
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(value));
    return value;
  } else {
    return rsqrt(value);
  }
#else
  return 1 / std::sqrt(value);
#endif
}

template <class T>
HEADRACE_LANES_INLINE T exponential(T value) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) {
    return __expf(value);
  } else
#endif
  {
    return std::exp(value);
  }
}

template <class T>
HEADRACE_LANES_INLINE T counting_from(int first) {
  return static_cast<T>(first);
}

template <class T>
HEADRACE_LANES_INLINE T pick(const T* table, T place) {
  return table[static_cast<int>(place)];
}

template <class T>
HEADRACE_LANES_INLINE T pick(const T* table, const std::uint32_t* places, std::uint32_t mask) {
  return table[*places & mask];
}

template <class T>
HEADRACE_LANES_INLINE Reach<T> reach(const Site<T>& own, const Site<T>* sites, const std::uint32_t* entries,
                                     int type_bits, T unit) {
  const Site<T> other = sites[*entries >> type_bits];
  return reach_one(own, other, unit);
}

template <class T, int Threads>
struct Crew {
  static constexpr int size = Threads;
  int lane;
  bool leads;

  /// Every thread of the warp must call it.
  HEADRACE_LANES_INLINE T sum(T value) const {
    HEADRACE_LANES_UNROLL
    for (int distance = Threads / 2; distance > 0; distance /= 2) {
      value += __shfl_xor_sync(kernel::all_lanes, value, distance);
    }
    return value;
  }
};

inline constexpr int crews_block = 128;

/// Threads beyond the last item repeat it, and none of them leads.
template <class T, int Threads, class Body>
__global__ void __launch_bounds__(crews_block) crews_kernel(int count, const __grid_constant__ Body body) {
  const int item = static_cast<int>(blockIdx.x * (crews_block / Threads) + threadIdx.x / Threads);
  const int lane = static_cast<int>(threadIdx.x % Threads);
  body(std::min(item, count - 1), Crew<T, Threads>{lane, lane == 0 && item < count});
}

template <class T, int Threads, class Body>
void for_crews(Executor& executor, int count, std::int64_t /*length*/, const Body& body) {
  kernel::launch(executor, crews_kernel<T, Threads, Body>,
                 {ceil_div(count, crews_block / Threads), crews_block}, count, body);
}
