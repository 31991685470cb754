// Finding the GPUs, and whether each can be used.
#include <cuda_runtime.h>

#include <cstdlib>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/gpu/diagnosis.hpp"
#include "core/gpu/executor.hpp"
#include "core/gpu/open.hpp"
#include "core/starter.hpp"
#include "headrace/core/devices.hpp"

namespace headrace {
namespace {

/// Compiled for the same architectures as every other kernel: if it loads, they do.
__global__ void probe() {}

Starter cuda_starter;

CudaFailure classify(cudaError_t status) {
  switch (status) {
    case cudaErrorStubLibrary:
      return CudaFailure::stub_driver;
    case cudaErrorInsufficientDriver:
      return CudaFailure::insufficient_driver;
    case cudaErrorSystemDriverMismatch:
    case cudaErrorCompatNotSupportedOnDevice:
      return CudaFailure::driver_mismatch;
    case cudaErrorNoDevice:
      return CudaFailure::no_device;
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorInvalidDeviceFunction:
      return CudaFailure::no_code;
    case cudaErrorUnsupportedPtxVersion:
      return CudaFailure::ptx_too_new;
    case cudaErrorDevicesUnavailable:
      return CudaFailure::busy;
    case cudaErrorMemoryAllocation:
      return CudaFailure::out_of_memory;
#ifdef __CUDACC__
    case cudaErrorInitializationError:  // Another library started CUDA before the fork.
      return CudaFailure::forked;
#endif
    default:
      return CudaFailure::other;
  }
}

int driver_version() {
  int version = 0;
  cudaDriverGetVersion(&version);
  return version;
}

std::optional<std::string> visible_devices() {
  const char* value = std::getenv("CUDA_VISIBLE_DEVICES");
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

GpuProblem explain(cudaError_t status, int capability = 0) {
  // Otherwise the next user of CUDA in this process would be handed our error.
  cudaGetLastError();
  return diagnose({.failure = classify(status),
                   .message = cudaGetErrorString(status),
                   .driver_version = driver_version(),
                   .runtime_version = CUDART_VERSION,
                   .visible_devices = visible_devices(),
                   .capability = capability});
}

struct GpuCount {
  int count = 0;
  GpuProblem problem{};  ///< Why it is zero, if it is.
};

GpuCount count_gpus() {
  if (cuda_starter.is_ancestor()) {
    return {.problem = diagnose({.failure = CudaFailure::forked})};
  }
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess || count == 0) {
    return {.problem = explain(status != cudaSuccess ? status : cudaErrorNoDevice)};
  }
  cuda_starter.note_start();
  return {.count = count};
}

/// Starts CUDA on one GPU, and returns what prevents its use.
std::optional<GpuProblem> start(int index) {
  cudaError_t status = cudaSetDevice(index);
  if (status == cudaSuccess) {
    cudaFuncAttributes attributes{};
    status = cudaFuncGetAttributes(&attributes, probe);
  }
  if (status == cudaSuccess) {
    return std::nullopt;
  }
  int major = 0;
  int minor = 0;
  cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, index);
  cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, index);
  return explain(status, 10 * major + minor);
}

OpenedGpu open_one(int index, PoolOptions pool) {
  if (std::optional<GpuProblem> problem = start(index)) {
    return {.problem = std::move(*problem)};
  }
  return {.executor = make_gpu_executor(index, pool)};
}

GpuInfo describe(int index) {
  GpuInfo info;
  info.index = index;
  cudaDeviceProp properties{};
  if (const cudaError_t status = cudaGetDeviceProperties(&properties, index); status != cudaSuccess) {
    info.problem = explain(status);
    return info;
  }
  info.name = properties.name;
  info.capability_major = properties.major;
  info.capability_minor = properties.minor;
  info.memory = static_cast<std::int64_t>(properties.totalGlobalMem);
  info.multiprocessors = properties.multiProcessorCount;
  info.warp_size = properties.warpSize;
  info.max_threads_per_block = properties.maxThreadsPerBlock;
  info.max_threads_per_multiprocessor = properties.maxThreadsPerMultiProcessor;
  info.max_block_size = std::to_array(properties.maxThreadsDim);
  info.max_grid_size = std::to_array(properties.maxGridSize);
  info.registers_per_multiprocessor = properties.regsPerMultiprocessor;
  info.shared_memory_per_block = static_cast<std::int64_t>(properties.sharedMemPerBlockOptin);
  info.shared_memory_per_multiprocessor = static_cast<std::int64_t>(properties.sharedMemPerMultiprocessor);
  info.constant_memory = static_cast<std::int64_t>(properties.totalConstMem);
  info.l2_cache = properties.l2CacheSize;
  info.problem = start(index);
  return info;
}

}  // namespace

OpenedGpu open_gpu(std::optional<int> index, PoolOptions pool) {
  const GpuCount found = count_gpus();
  if (found.count == 0) {
    return {.problem = found.problem};
  }
  if (index) {
    if (*index < 0 || *index >= found.count) {
      return {.problem = diagnose_missing_index(*index, found.count, visible_devices())};
    }
    return open_one(*index, pool);
  }
  OpenedGpu opened;
  for (int candidate = 0; candidate < found.count && !opened.executor; ++candidate) {
    opened = open_one(candidate, pool);
  }
  return opened;
}

int gpu_count() {
  return count_gpus().count;
}

GpuSurvey survey_gpus() {
  GpuSurvey survey;
  survey.runtime_version = format_cuda_version(CUDART_VERSION);
  survey.driver_version = format_cuda_version(driver_version());
  const GpuCount found = count_gpus();
  if (found.count == 0) {
    survey.problem = found.problem;
  }
  for (int index = 0; index < found.count; ++index) {
    survey.gpus.push_back(describe(index));
  }
  return survey;
}

std::vector<int> gpu_architectures() {
  // nvcc writes 900 for sm_90.
  std::vector<int> architectures{__CUDA_ARCH_LIST__};
  for (int& architecture : architectures) {
    architecture /= 10;
  }
  return architectures;
}

}  // namespace headrace
