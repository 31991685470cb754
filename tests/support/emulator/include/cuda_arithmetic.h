// CUDA's intrinsics that involve one thread alone. Every sum wraps, as on a GPU.
#pragma once

#include <math.h>

#include <bit>
#include <cstdint>
#include <type_traits>

template <class A, class B>
  requires std::is_arithmetic_v<A> && std::is_arithmetic_v<B>
constexpr auto min(A a, B b) {
  using Result = decltype(a + b);
  return static_cast<Result>(b) < static_cast<Result>(a) ? static_cast<Result>(b) : static_cast<Result>(a);
}

template <class A, class B>
  requires std::is_arithmetic_v<A> && std::is_arithmetic_v<B>
constexpr auto max(A a, B b) {
  using Result = decltype(a + b);
  return static_cast<Result>(a) < static_cast<Result>(b) ? static_cast<Result>(b) : static_cast<Result>(a);
}

inline int __popc(unsigned bits) {
  return std::popcount(bits);
}
inline int __popcll(unsigned long long bits) {
  return std::popcount(bits);
}
inline int __clz(int bits) {
  return std::countl_zero(static_cast<unsigned>(bits));
}
inline int __clzll(long long bits) {
  return std::countl_zero(static_cast<unsigned long long>(bits));
}
inline int __ffs(int bits) {
  return __builtin_ffs(bits);
}
inline int __ffsll(long long bits) {
  return __builtin_ffsll(bits);
}

inline unsigned __brev(unsigned bits) {
  unsigned reversed = 0;
  for (int bit = 0; bit < 32; ++bit) {
    reversed |= ((bits >> bit) & 1) << (31 - bit);
  }
  return reversed;
}

inline unsigned __umulhi(unsigned a, unsigned b) {
  return static_cast<unsigned>((std::uint64_t{a} * b) >> 32);
}

namespace headrace::emulator {

inline std::uint64_t join(unsigned low, unsigned high) {
  return (std::uint64_t{high} << 32) | low;
}

/// The sum as a GPU forms it, where a signed number wraps too.
template <class T>
T wrapping_sum(T left, T right) {
  if constexpr (std::is_integral_v<T>) {
    using Unsigned = std::make_unsigned_t<T>;
    return static_cast<T>(static_cast<Unsigned>(left) + static_cast<Unsigned>(right));
  } else {
    return left + right;
  }
}

/// Applies `operation` to each `Part` of the words on its own, and keeps as many bits of each result.
template <class Part, class Operation, class... Words>
unsigned by_parts(Operation operation, Words... words) {
  unsigned result = 0;
  for (unsigned shift = 0; shift < 32; shift += 8 * sizeof(Part)) {
    const auto part = operation(std::int64_t{static_cast<Part>(words >> shift)}...);
    result |= unsigned{static_cast<std::make_unsigned_t<Part>>(part)} << shift;
  }
  return result;
}

template <class Byte>
unsigned dot_product(unsigned a, unsigned b, unsigned sum) {
  for (int shift = 0; shift < 32; shift += 8) {
    sum += static_cast<unsigned>(static_cast<Byte>(a >> shift) * static_cast<Byte>(b >> shift));
  }
  return sum;
}

}  // namespace headrace::emulator

inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return static_cast<unsigned>((headrace::emulator::join(low, high) << (shift % 32)) >> 32);
}

inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return static_cast<unsigned>((headrace::emulator::join(low, high) << min(shift, 32U)) >> 32);
}

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return static_cast<unsigned>(headrace::emulator::join(low, high) >> (shift % 32));
}

inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return static_cast<unsigned>(headrace::emulator::join(low, high) >> min(shift, 32U));
}

/// Unlike PTX's prmt it ignores the top bit of each selector, and so never spreads a sign.
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
  const std::uint64_t bytes = headrace::emulator::join(low, high);
  unsigned result = 0;
  for (int byte = 0; byte < 4; ++byte) {
    const unsigned selector = (selectors >> (4 * byte)) & 7;
    result |= static_cast<unsigned>((bytes >> (8 * selector)) & 0xff) << (8 * byte);
  }
  return result;
}

inline int __dp4a(int a, int b, int sum) {
  return static_cast<int>(headrace::emulator::dot_product<std::int8_t>(a, b, sum));
}

inline unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
  return headrace::emulator::dot_product<std::uint8_t>(a, b, sum);
}

// The two halves of `a` times the low or the high two bytes of `b`.
inline int __dp2a_lo(int a, int b, int sum) {
  const int products = static_cast<std::int16_t>(a) * static_cast<std::int8_t>(b) +
                       static_cast<std::int16_t>(a >> 16) * static_cast<std::int8_t>(b >> 8);
  return static_cast<int>(static_cast<unsigned>(sum) + static_cast<unsigned>(products));
}

inline int __dp2a_hi(int a, int b, int sum) {
  return __dp2a_lo(a, b >> 16, sum);
}

// Arithmetic on the two halves or the four bytes of a word.
#define HEADRACE_BY_PARTS(name, Part, expression)                                                      \
  inline unsigned name(unsigned left, unsigned right) {                                                \
    return headrace::emulator::by_parts<Part>([](auto a, auto b) { return expression; }, left, right); \
  }

#define HEADRACE_PACKED_FAMILY(count, Signed, Unsigned)         \
  HEADRACE_BY_PARTS(__vadd##count, Unsigned, a + b)             \
  HEADRACE_BY_PARTS(__vsub##count, Unsigned, a - b)             \
  HEADRACE_BY_PARTS(__vmaxs##count, Signed, max(a, b))          \
  HEADRACE_BY_PARTS(__vmins##count, Signed, min(a, b))          \
  HEADRACE_BY_PARTS(__vmaxu##count, Unsigned, max(a, b))        \
  HEADRACE_BY_PARTS(__vminu##count, Unsigned, min(a, b))        \
  HEADRACE_BY_PARTS(__vcmpeq##count, Unsigned, a == b ? -1 : 0) \
  HEADRACE_BY_PARTS(__vcmpne##count, Unsigned, a != b ? -1 : 0) \
  HEADRACE_BY_PARTS(__vcmpgts##count, Signed, a > b ? -1 : 0)   \
  HEADRACE_BY_PARTS(__vcmpges##count, Signed, a >= b ? -1 : 0)

HEADRACE_PACKED_FAMILY(2, std::int16_t, std::uint16_t)
HEADRACE_PACKED_FAMILY(4, std::int8_t, std::uint8_t)

#undef HEADRACE_PACKED_FAMILY
#undef HEADRACE_BY_PARTS

// The DPX instructions. `pick` is max or min, and `pick2` and `add` work on the family's type.
#define HEADRACE_DPX(pick, type, Word, pick2, add)             \
  inline Word __vi##pick##3_##type(Word a, Word b, Word c) {   \
    return pick2(pick2(a, b), c);                              \
  }                                                            \
  inline Word __viadd##pick##_##type(Word a, Word b, Word c) { \
    return pick2(add(a, b), c);                                \
  }

#define HEADRACE_DPX_RELU(pick, type, Word, pick2, max2)              \
  inline Word __vi##pick##_##type##_relu(Word a, Word b) {            \
    return max2(pick2(a, b), 0);                                      \
  }                                                                   \
  inline Word __vi##pick##3_##type##_relu(Word a, Word b, Word c) {   \
    return max2(__vi##pick##3_##type(a, b, c), 0);                    \
  }                                                                   \
  inline Word __viadd##pick##_##type##_relu(Word a, Word b, Word c) { \
    return max2(__viadd##pick##_##type(a, b, c), 0);                  \
  }

#define HEADRACE_DPX_PREDICATE(pick, type, Word)                  \
  inline Word __vib##pick##_##type(Word a, Word b, bool* first) { \
    *first = pick(a, b) == a;                                     \
    return pick(a, b);                                            \
  }

#define HEADRACE_DPX_PREDICATES(pick, type, pick2)                                                  \
  inline unsigned __vib##pick##_##type(unsigned a, unsigned b, bool* high_first, bool* low_first) { \
    const unsigned result = pick2(a, b);                                                            \
    *high_first = (result ^ a) >> 16 == 0;                                                          \
    *low_first = ((result ^ a) & 0xffff) == 0;                                                      \
    return result;                                                                                  \
  }

#define HEADRACE_DPX_FAMILY(pick)                                           \
  HEADRACE_DPX(pick, s32, int, pick, headrace::emulator::wrapping_sum)      \
  HEADRACE_DPX(pick, u32, unsigned, pick, headrace::emulator::wrapping_sum) \
  HEADRACE_DPX(pick, s16x2, unsigned, __v##pick##s2, __vadd2)               \
  HEADRACE_DPX(pick, u16x2, unsigned, __v##pick##u2, __vadd2)               \
  HEADRACE_DPX_RELU(pick, s32, int, pick, max)                              \
  HEADRACE_DPX_RELU(pick, s16x2, unsigned, __v##pick##s2, __vmaxs2)         \
  HEADRACE_DPX_PREDICATE(pick, s32, int)                                    \
  HEADRACE_DPX_PREDICATE(pick, u32, unsigned)                               \
  HEADRACE_DPX_PREDICATES(pick, s16x2, __v##pick##s2)                       \
  HEADRACE_DPX_PREDICATES(pick, u16x2, __v##pick##u2)

HEADRACE_DPX_FAMILY(max)
HEADRACE_DPX_FAMILY(min)

#undef HEADRACE_DPX_FAMILY
#undef HEADRACE_DPX_PREDICATES
#undef HEADRACE_DPX_PREDICATE
#undef HEADRACE_DPX_RELU
#undef HEADRACE_DPX
