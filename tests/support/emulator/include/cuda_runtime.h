// Stands in for CUDA's header when a .cu file is compiled by the C++ compiler, to run on the block emulator.
// It has what our kernels use: add to it as they need more.
#pragma once

#define HEADRACE_EMULATED_GPU
#define CUDART_VERSION 13000
#define __CUDA_ARCH_LIST__ 900

#define __global__
#define __device__
#define __host__
#define __constant__
#define __grid_constant__
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(...)
#define __maxnreg__(count)
#define __align__(bytes) __attribute__((aligned(bytes)))
// One variable would be shared by all resident blocks, so its use is made an error.
#define __shared__ use_kernel_shared_memory_instead

#include "cuda_arithmetic.h"
#include "cuda_host.h"
#include "cuda_threads.h"
#include "cuda_vectors.h"
