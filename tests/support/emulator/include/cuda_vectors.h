// CUDA's vector types, with its alignments so that UBSan sees a misaligned access.
#pragma once

#define HEADRACE_VECTOR_TYPES(name, Element)                                     \
  struct alignas(2 * sizeof(Element)) name##2 {                                  \
    Element x, y;                                                                \
  };                                                                             \
  struct name##3 {                                                               \
    Element x, y, z;                                                             \
  };                                                                             \
  struct alignas(sizeof(Element) < 4 ? 4 * sizeof(Element) : 16) name##4 {       \
    Element x, y, z, w;                                                          \
  };                                                                             \
  constexpr name##2 make_##name##2(Element x, Element y) {                       \
    return {x, y};                                                               \
  }                                                                              \
  constexpr name##3 make_##name##3(Element x, Element y, Element z) {            \
    return {x, y, z};                                                            \
  }                                                                              \
  constexpr name##4 make_##name##4(Element x, Element y, Element z, Element w) { \
    return {x, y, z, w};                                                         \
  }

HEADRACE_VECTOR_TYPES(char, signed char)
HEADRACE_VECTOR_TYPES(uchar, unsigned char)
HEADRACE_VECTOR_TYPES(short, short)
HEADRACE_VECTOR_TYPES(ushort, unsigned short)
HEADRACE_VECTOR_TYPES(int, int)
HEADRACE_VECTOR_TYPES(uint, unsigned)
HEADRACE_VECTOR_TYPES(longlong, long long)
HEADRACE_VECTOR_TYPES(ulonglong, unsigned long long)
HEADRACE_VECTOR_TYPES(float, float)
HEADRACE_VECTOR_TYPES(double, double)

#undef HEADRACE_VECTOR_TYPES

struct dim3 {
  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
      : x(width), y(height), z(depth) {}

  unsigned x, y, z;
};
