// What the particles' kernels add to core/lanes/each_target.hpp, which it stands for. Like that it has no
// guard.
//
// A crew is the lanes that share one item, such as the row of an atom: a vector on the CPU, and some threads
// of a warp on a GPU.

#include "particles/engine/pass.hpp"
// It reads the including file again, so it comes last.
#include "core/lanes/each_target.hpp"

HEADRACE_LANES_BEGIN(particles)

template <class T>
struct Triple {
  Lanes<T> x;
  Lanes<T> y;
  Lanes<T> z;

  HEADRACE_LANES_INLINE static Triple zero() { return {T{0}, T{0}, T{0}}; }
  HEADRACE_LANES_INLINE Triple operator+(const Triple& other) const {
    return {x + other.x, y + other.y, z + other.z};
  }
  HEADRACE_LANES_INLINE Triple operator-(const Triple& other) const {
    return {x - other.x, y - other.y, z - other.z};
  }
  HEADRACE_LANES_INLINE Triple operator*(Lanes<T> factor) const {
    return {x * factor, y * factor, z * factor};
  }
  HEADRACE_LANES_INLINE Lanes<T> dot(const Triple& other) const {
    return x * other.x + y * other.y + z * other.z;
  }
  HEADRACE_LANES_INLINE void add(const Triple& other, Lanes<T> factor) { *this = *this + other * factor; }
};

/// From a site to others.
template <class T>
struct Reach {
  Triple<T> to;
  Lanes<T> charge;
};

template <class T>
HEADRACE_LANES_INLINE Reach<T> reach_one(const Site<T>& own, const Site<T>& other, T unit) {
  if constexpr (std::is_same_v<T, float>) {
    const auto along = [unit](std::uint32_t steps) {
      return static_cast<T>(static_cast<std::int32_t>(steps)) * unit;
    };
    return {{along(other.x - own.x), along(other.y - own.y), along(other.z - own.z)},
            std::bit_cast<T>(other.tag)};
  } else {
    return {{other.x - own.x, other.y - own.y, other.z - own.z}, std::bit_cast<T>(other.tag)};
  }
}

#ifdef HEADRACE_LANES_VECTORS
#include "particles/engine/vector_crew-inl.hpp"
#else
#include "particles/engine/thread_crew-inl.hpp"
#endif

template <class T, class Crew>
HEADRACE_LANES_INLINE Vector sum_of(const Crew& crew, const Triple<T>& lanes) {
  return {crew.sum(lanes.x), crew.sum(lanes.y), crew.sum(lanes.z)};
}

/// The lowest power comes first.
template <class T, std::size_t Count>
HEADRACE_LANES_INLINE Lanes<T> polynomial(const std::array<T, Count>& factors, Lanes<T> value) {
  static_assert(Count % 2 == 0);
  // Two chains, since a processor would wait on one.
  const Lanes<T> squared = value * value;
  Lanes<T> even = factors[Count - 2];
  Lanes<T> odd = factors[Count - 1];
  HEADRACE_LANES_UNROLL
  for (int power = static_cast<int>(Count) - 4; power >= 0; power -= 2) {
    even = even * squared + factors[power];
    odd = odd * squared + factors[power + 1];
  }
  return even + odd * value;
}

HEADRACE_LANES_END
