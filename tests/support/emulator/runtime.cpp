// The emulated CUDA runtime. A stream only queues its work, and runs it when the host waits or asks how far
// it is, so that a host that reads results too early finds none.
#include <cuda_runtime.h>

#include <cstdlib>
#include <cstring>
#include <deque>
#include <limits>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "headrace/core/stopwatch.hpp"
#include "support/emulator/grid.hpp"

struct CUstream_st {
  /// Each does some of its work, and returns whether it is done.
  std::deque<std::function<bool()>> queue;
  /// Sticky, as on a GPU, but only for this stream so that the next test starts afresh.
  std::optional<std::string> fault;
};

namespace headrace::emulator {
namespace {

constexpr int multiprocessors = 2;
constexpr int blocks_per_multiprocessor = 2;
constexpr int capability_major = 9;
constexpr int max_threads_per_block = 1024;
constexpr int default_shared_bytes = 48 << 10;
constexpr int max_shared_bytes = 227 << 10;
constexpr std::size_t memory_bytes = std::size_t{2} << 30;

/// Allocations of one kind, by their first byte.
class Heap {
 public:
  cudaError_t allocate(void** memory, std::size_t bytes) {
    if (bytes > free_bytes() || posix_memalign(memory, 256, bytes) != 0) {
      return cudaErrorMemoryAllocation;
    }
    std::memset(*memory, poison_byte, bytes);
    sizes_[address(*memory)] = bytes;
    used_ += bytes;
    return cudaSuccess;
  }

  cudaError_t release(void* memory) {
    const auto allocation = sizes_.find(address(memory));
    if (allocation == sizes_.end()) {
      return cudaErrorInvalidValue;
    }
    used_ -= allocation->second;
    sizes_.erase(allocation);
    std::free(memory);
    return cudaSuccess;
  }

  bool contains(const void* memory, std::size_t bytes) const {
    auto allocation = sizes_.upper_bound(address(memory));
    if (allocation == sizes_.begin()) {
      return false;
    }
    --allocation;
    return address(memory) + bytes <= allocation->first + allocation->second;
  }

  std::size_t free_bytes() const { return memory_bytes - used_; }

 private:
  static std::uintptr_t address(const void* memory) { return reinterpret_cast<std::uintptr_t>(memory); }

  std::map<std::uintptr_t, std::size_t> sizes_;
  std::size_t used_ = 0;
};

struct Runtime {
  Heap device;
  Heap pinned;
  std::list<CUstream_st> streams;
  std::map<const void*, int> shared_limits;
};

/// The runtime, held against other host threads. All of the emulator runs under this lock.
class LockedRuntime {
 public:
  Runtime* operator->() const {
    static Runtime runtime;
    return &runtime;
  }

 private:
  static inline std::mutex mutex;
  std::scoped_lock<std::mutex> lock_{mutex};
};

/// What cudaGetErrorString says about the latest failed kernel.
thread_local std::string latest_fault;

cudaError_t status_of(const CUstream_st& stream) {
  if (stream.fault) {
    latest_fault = *stream.fault;
    return cudaErrorLaunchFailure;
  }
  return cudaSuccess;
}

cudaError_t advance(CUstream_st& stream, double seconds = std::numeric_limits<double>::infinity()) {
  const Stopwatch stopwatch;
  while (!stream.queue.empty() && !stream.fault) {
    if (stream.queue.front()()) {
      stream.queue.pop_front();
    } else if (stopwatch.seconds() > seconds) {
      return cudaErrorNotReady;
    }
  }
  stream.queue.clear();
  return status_of(stream);
}

template <class Work>
cudaError_t enqueue(CUstream_st& stream, Work work) {
  stream.queue.emplace_back([work = std::move(work)] {
    work();
    return true;
  });
  return status_of(stream);
}

/// Freeing waits for the whole GPU.
cudaError_t release(const LockedRuntime& runtime, Heap& heap, void* memory) {
  for (CUstream_st& stream : runtime->streams) {
    advance(stream);
  }
  return memory == nullptr ? cudaSuccess : heap.release(memory);
}

bool fits(const LockedRuntime& runtime, const void* kernel, std::uint64_t threads, std::size_t shared_bytes) {
  const auto raised = runtime->shared_limits.find(kernel);
  const int limit = raised != runtime->shared_limits.end() ? raised->second : default_shared_bytes;
  return threads > 0 && threads <= max_threads_per_block && std::cmp_less_equal(shared_bytes, limit);
}

std::uint64_t volume(dim3 size) {
  return std::uint64_t{size.x} * size.y * size.z;
}

}  // namespace

cudaError_t launch(const cudaLaunchConfig_t& configuration, const void* kernel,
                   std::function<void()> thread_body) {
  const LockedRuntime runtime;
  if (volume(configuration.gridDim) == 0 ||
      !fits(runtime, kernel, volume(configuration.blockDim), configuration.dynamicSmemBytes)) {
    return cudaErrorInvalidValue;
  }
  const auto grid = std::make_shared<Grid>(Launch{.grid = configuration.gridDim,
                                                  .block = configuration.blockDim,
                                                  .shared_bytes = configuration.dynamicSmemBytes,
                                                  .thread_body = std::move(thread_body),
                                                  .settings = settings()});
  CUstream_st* stream = configuration.stream;
  stream->queue.emplace_back([grid, stream] {
    grid->run_round();
    stream->fault = grid->fault();
    return grid->finished() || grid->fault();
  });
  return status_of(*stream);
}

cudaError_t set_shared_limit(const void* kernel, int bytes) {
  if (bytes < 0 || bytes > max_shared_bytes) {
    return cudaErrorInvalidValue;
  }
  LockedRuntime()->shared_limits[kernel] = bytes;
  return cudaSuccess;
}

int occupancy(const void* kernel, int threads, std::size_t shared_bytes) {
  return fits(LockedRuntime(), kernel, static_cast<std::uint64_t>(threads), shared_bytes)
             ? blocks_per_multiprocessor
             : 0;
}

}  // namespace headrace::emulator

namespace emulator = headrace::emulator;
using emulator::LockedRuntime;

const char* cudaGetErrorString(cudaError_t status) {
  switch (status) {
    case cudaSuccess:
      return "no error";
    case cudaErrorLaunchFailure:
      return emulator::latest_fault.c_str();
    case cudaErrorMemoryAllocation:
      return "out of memory";
    default:
      return "invalid argument";
  }
}

cudaError_t cudaGetLastError() {
  return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int index) {
  return index == 0 ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int index) {
  *properties = {
      .name = "block emulator",
      .major = emulator::capability_major,
      .minor = 0,
      .totalGlobalMem = emulator::memory_bytes,
      .multiProcessorCount = emulator::multiprocessors,
      .warpSize = warpSize,
      .maxThreadsPerBlock = emulator::max_threads_per_block,
      .maxThreadsPerMultiProcessor = emulator::blocks_per_multiprocessor * emulator::max_threads_per_block,
      .maxThreadsDim = {1024, 1024, 64},
      .maxGridSize = {std::numeric_limits<int>::max(), 65535, 65535},
      .regsPerMultiprocessor = 65536,
      .sharedMemPerBlockOptin = emulator::max_shared_bytes,
      .sharedMemPerMultiprocessor = emulator::max_shared_bytes + 1024,
      .totalConstMem = 65536,
      .l2CacheSize = 1 << 20};
  return cudaSetDevice(index);
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int index) {
  switch (attribute) {
    case cudaDevAttrMultiProcessorCount:
      *value = emulator::multiprocessors;
      break;
    case cudaDevAttrComputeCapabilityMajor:
      *value = emulator::capability_major;
      break;
    case cudaDevAttrComputeCapabilityMinor:
      *value = 0;
      break;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
      *value = emulator::max_shared_bytes;
      break;
  }
  return cudaSetDevice(index);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  *stream = &LockedRuntime()->streams.emplace_back();
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const LockedRuntime runtime;
  emulator::advance(*stream);
  runtime->streams.remove_if([stream](const CUstream_st& other) { return &other == stream; });
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const LockedRuntime runtime;
  return emulator::advance(*stream);
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  constexpr double slice_seconds = 0.002;
  const LockedRuntime runtime;
  return emulator::advance(*stream, slice_seconds);
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  return LockedRuntime()->device.allocate(memory, bytes);
}

cudaError_t cudaFree(void* memory) {
  const LockedRuntime runtime;
  return emulator::release(runtime, runtime->device, memory);
}

cudaError_t cudaHostAlloc(void** memory, std::size_t bytes, unsigned /*flags*/) {
  return LockedRuntime()->pinned.allocate(memory, bytes);
}

cudaError_t cudaFreeHost(void* memory) {
  const LockedRuntime runtime;
  return emulator::release(runtime, runtime->pinned, memory);
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  *free = LockedRuntime()->device.free_bytes();
  *total = emulator::memory_bytes;
  return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* memory) {
  const LockedRuntime runtime;
  attributes->type = cudaMemoryTypeUnregistered;
  if (runtime->device.contains(memory, 1)) {
    attributes->type = cudaMemoryTypeDevice;
  } else if (runtime->pinned.contains(memory, 1)) {
    attributes->type = cudaMemoryTypeHost;
  }
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  const LockedRuntime runtime;
  if (bytes == 0) {
    return cudaSuccess;
  }
  if (runtime->device.contains(to, bytes) != (kind != cudaMemcpyDeviceToHost) ||
      runtime->device.contains(from, bytes) != (kind != cudaMemcpyHostToDevice)) {
    return cudaErrorInvalidValue;
  }
  if (kind == cudaMemcpyHostToDevice && !runtime->pinned.contains(from, bytes)) {
    // Pageable memory is read before the call returns.
    std::string staged(static_cast<const char*>(from), bytes);
    return emulator::enqueue(
        *stream, [to, staged = std::move(staged)] { staged.copy(static_cast<char*>(to), staged.size()); });
  }
  return emulator::enqueue(*stream, [=] { std::memcpy(to, from, bytes); });
}

cudaError_t cudaMemsetAsync(void* to, int byte, std::size_t bytes, cudaStream_t stream) {
  const LockedRuntime runtime;
  if (bytes == 0) {
    return cudaSuccess;
  }
  if (!runtime->device.contains(to, bytes)) {
    return cudaErrorInvalidValue;
  }
  return emulator::enqueue(*stream, [=] { std::memset(to, byte, bytes); });
}
