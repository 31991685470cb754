// Kernels whose one text serves a GPU's threads and the lanes of each of the CPU's vector units.
//
// A file in PORTABLE_SOURCES includes its other headers, names itself in HEADRACE_LANES_FILE, and includes
// this. Highway then reads it once for each target, so neither this header nor any that ends in -inl.hpp has
// a guard. What stands between HEADRACE_LANES_BEGIN(module) and _END computes on Lanes<T>, which on a GPU is
// T itself, and so it is on the CPU in a file that does not name itself.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "core/cpu/subnormals.hpp"
#include "headrace/kernel/atomic.hpp"
#include "headrace/kernel/portable.hpp"

#if defined(HEADRACE_LANES_FILE) && !defined(HEADRACE_COMPILING_FOR_GPU)

// Vectors are members of structures here, which those of no fixed size cannot be.
#define HWY_DISABLED_TARGETS \
  (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV | HWY_SSSE3 | HWY_SSE4)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE HEADRACE_LANES_FILE
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#define HEADRACE_LANES_VECTORS
#define HEADRACE_LANES_BEGIN(space)          \
  HWY_BEFORE_NAMESPACE();                    \
  namespace headrace::space::HWY_NAMESPACE { \
  using namespace lanes::HWY_NAMESPACE;
#define HEADRACE_LANES_END \
  }                        \
  HWY_AFTER_NAMESPACE();
#define HEADRACE_LANES_INLINE HWY_INLINE
#define HEADRACE_LANES_ONCE HWY_ONCE
#define HEADRACE_LANES_EXPORT(function) HWY_EXPORT(function)
#define HEADRACE_LANES_DISPATCH(function) HWY_DYNAMIC_DISPATCH(function)

#else

#ifdef HEADRACE_COMPILING_FOR_GPU
#define HEADRACE_LANES_TARGET gpu
#else
#define HEADRACE_LANES_TARGET scalar
#endif
#define HEADRACE_LANES_BEGIN(space)                  \
  namespace headrace::space::HEADRACE_LANES_TARGET { \
  using namespace lanes::HEADRACE_LANES_TARGET;
#define HEADRACE_LANES_END }
#define HEADRACE_LANES_INLINE HEADRACE_KERNEL inline __attribute__((always_inline))
#define HEADRACE_LANES_ONCE 1
#define HEADRACE_LANES_EXPORT(function) static_assert(true)
#define HEADRACE_LANES_DISPATCH(function) HEADRACE_LANES_TARGET::function

#endif

#ifdef __CUDA_ARCH__
#define HEADRACE_LANES_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define HEADRACE_LANES_UNROLL
#else
#define HEADRACE_LANES_UNROLL _Pragma("GCC unroll 19")
#endif

#ifdef HEADRACE_LANES_VECTORS
#include "core/lanes/vector-inl.hpp"
#else
#include "core/lanes/scalar-inl.hpp"
#endif
