// Kernels whose one text serves a GPU's threads and the lanes of each of the CPU's vector units.
//
// A file in PORTABLE_SOURCES includes its other headers, names itself in HEADRACE_FLOW_FILE, and includes
// this. Highway then reads it once for each target, so neither this header nor any that ends in -inl.hpp has
// a guard. What stands between HEADRACE_FLOW_BEGIN and _END computes on Lanes<T>, which on a GPU is T itself,
// and so it is on the CPU in a file that does not name itself.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "flow/engine/grid.hpp"
#include "flow/engine/rounding.hpp"
#include "headrace/kernel/atomic.hpp"
#include "headrace/kernel/portable.hpp"

#if defined(HEADRACE_FLOW_FILE) && !defined(HEADRACE_COMPILING_FOR_GPU)

// Vectors are members of structures here, which those of no fixed size cannot be.
#define HWY_DISABLED_TARGETS \
  (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV | HWY_SSSE3 | HWY_SSE4)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE HEADRACE_FLOW_FILE
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#define HEADRACE_FLOW_VECTORS
#define HEADRACE_FLOW_BEGIN \
  HWY_BEFORE_NAMESPACE();   \
  namespace headrace::flow::HWY_NAMESPACE {
#define HEADRACE_FLOW_END \
  }                       \
  HWY_AFTER_NAMESPACE();
#define HEADRACE_FLOW_INLINE HWY_INLINE
#define HEADRACE_FLOW_ONCE HWY_ONCE
#define HEADRACE_FLOW_EXPORT(function) HWY_EXPORT(function)
#define HEADRACE_FLOW_DISPATCH(function) HWY_DYNAMIC_DISPATCH(function)

#else

#ifdef HEADRACE_COMPILING_FOR_GPU
#define HEADRACE_FLOW_TARGET gpu
#else
#define HEADRACE_FLOW_TARGET scalar
#endif
#define HEADRACE_FLOW_BEGIN namespace headrace::flow::HEADRACE_FLOW_TARGET {
#define HEADRACE_FLOW_END }
#define HEADRACE_FLOW_INLINE HEADRACE_KERNEL inline __attribute__((always_inline))
#define HEADRACE_FLOW_ONCE 1
#define HEADRACE_FLOW_EXPORT(function) static_assert(true)
#define HEADRACE_FLOW_DISPATCH(function) HEADRACE_FLOW_TARGET::function

#endif

#ifdef __CUDA_ARCH__
#define HEADRACE_FLOW_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define HEADRACE_FLOW_UNROLL
#else
#define HEADRACE_FLOW_UNROLL _Pragma("GCC unroll 19")
#endif

#ifdef HEADRACE_FLOW_VECTORS
#include "flow/engine/vector_lanes-inl.hpp"
#else
#include "flow/engine/scalar_lanes-inl.hpp"
#endif
