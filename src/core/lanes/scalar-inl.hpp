// Lanes of one number. See each_target.hpp, and vector-inl.hpp for the meanings.
HEADRACE_LANES_BEGIN(lanes)

template <class T>
using Lanes = T;
template <class T>
using Truths = bool;
template <class T>
inline constexpr int lane_count = 1;

template <class T>
HEADRACE_LANES_INLINE T minimum(T one, std::type_identity_t<T> other) {
#ifdef __CUDA_ARCH__
  return fmin(one, other);
#else
  return std::min(one, other);
#endif
}

template <class T>
HEADRACE_LANES_INLINE T maximum(T one, std::type_identity_t<T> other) {
#ifdef __CUDA_ARCH__
  return fmax(one, other);
#else
  return std::max(one, other);
#endif
}

template <class T>
HEADRACE_LANES_INLINE T magnitude(T value) {
  return std::abs(value);
}

template <class T>
HEADRACE_LANES_INLINE T select(bool which, T yes, std::type_identity_t<T> no) {
  return which ? yes : no;
}

HEADRACE_LANES_INLINE bool both(bool one, bool other) {
  return one && other;
}

HEADRACE_LANES_INLINE bool either(bool one, bool other) {
  return one || other;
}

HEADRACE_LANES_INLINE bool any(bool which) {
  return which;
}

// In single precision a GPU has these two within two units of rounding in one instruction.
template <class T>
HEADRACE_LANES_INLINE T root(T value) {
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
HEADRACE_LANES_INLINE T inverse(T value) {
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
HEADRACE_LANES_INLINE T inverse_cube_root(T value) {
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
HEADRACE_LANES_INLINE T logarithm(T value) {
  return std::log(value);
}

template <class T>
HEADRACE_LANES_INLINE T load(const T* from) {
  return *from;
}

template <class T>
HEADRACE_LANES_INLINE void store(T* to, T value) {
  *to = value;
}

HEADRACE_LANES_END
