#include "core/gpu/executor.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <string>
#include <thread>

#include "headrace/core/stopwatch.hpp"
#include "headrace/kernel/cuda.cuh"
#include "headrace/kernel/kept.hpp"

namespace headrace {
namespace {

using kernel::check;

int attribute(cudaDeviceAttr which, int index) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, index), "describe itself");
  return value;
}

/// A stream that neither waits for the default stream nor holds it up, since the caller may be using that.
class Stream {
 public:
  explicit Stream(int index) : index_(index) {
    check(cudaSetDevice(index), "start");
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "create a stream");
  }

  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  ~Stream() {
    drain();
    cudaStreamDestroy(stream_);
  }

  int index() const { return index_; }

  cudaStream_t activate() const {
    check(cudaSetDevice(index_), "respond");
    return stream_;
  }

  /// Waits for the stream where nothing may throw. A kernel's fault is sticky, so the next call reports it.
  void drain() const noexcept {
    cudaSetDevice(index_);
    cudaStreamSynchronize(stream_);
  }

 private:
  int index_;
  cudaStream_t stream_ = nullptr;
};

/// Plain cudaMalloc, which unlike CUDA's own pools has nothing to set up on first use.
class DeviceMemory final : public MemorySource {
 public:
  explicit DeviceMemory(const Stream& stream) : stream_(&stream) {}

  void* obtain(std::size_t bytes, std::int64_t /*held*/) override {
    stream_->activate();
    void* memory = nullptr;
    const cudaError_t status = cudaMalloc(&memory, bytes);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      return nullptr;
    }
    check(status, "allocate memory");
    return memory;
  }

  void give_back(void* memory) noexcept override {
    stream_->drain();
    cudaFree(memory);
  }

  std::int64_t remaining(std::int64_t /*held*/) const override {
    // The driver needs room too, for kernels that it has yet to load.
    constexpr std::int64_t headroom = std::int64_t{128} << 20;
    stream_->activate();
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "report its free memory");
    return std::max<std::int64_t>(static_cast<std::int64_t>(free) - headroom, 0);
  }

 private:
  const Stream* stream_;
};

class PinnedMemory final : public MemorySource {
 public:
  explicit PinnedMemory(const Stream& stream) : stream_(&stream) {}

  void* obtain(std::size_t bytes, std::int64_t /*held*/) override {
    stream_->activate();
    void* memory = nullptr;
    check(cudaHostAlloc(&memory, bytes, cudaHostAllocDefault), "pin host memory");
    return memory;
  }

  void give_back(void* memory) noexcept override { cudaFreeHost(memory); }

  std::int64_t remaining(std::int64_t held) const override { return INT64_MAX / 2 - held; }

 private:
  const Stream* stream_;
};

bool is_pageable(const void* host) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, host), "inspect host memory");
  return attributes.type == cudaMemoryTypeUnregistered;
}

class CudaExecutor final : public GpuExecutor {
 public:
  CudaExecutor(int index, PoolOptions pool)
      : multiprocessors_(attribute(cudaDevAttrMultiProcessorCount, index)),
        compute_capability_(10 * attribute(cudaDevAttrComputeCapabilityMajor, index) +
                            attribute(cudaDevAttrComputeCapabilityMinor, index)),
        max_shared_memory_(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, index)),
        stream_(index),
        memory_(stream_),
        pool_(memory_, Device::gpu(index), pool),
        pinned_memory_(stream_),
        pinned_pool_(pinned_memory_, Device::cpu(), {.reuse = pool.reuse}) {}

  ~CudaExecutor() override {
    if (mapped_ != nullptr) {
      stream_.drain();
      cudaFreeHost(mapped_);
    }
  }

  Device device() const override { return Device::gpu(stream_.index()); }
  int multiprocessors() const override { return multiprocessors_; }
  int compute_capability() const override { return compute_capability_; }
  std::int64_t max_shared_memory() const override { return max_shared_memory_; }
  cudaStream_t activate() const override { return stream_.activate(); }

  void* allocate(std::size_t bytes) override { return pool_.allocate(bytes); }
  void release(void* memory, std::size_t bytes) noexcept override { pool_.release(memory, bytes); }
  std::int64_t available_memory() const override { return pool_.available(); }

  void release_spare_memory() noexcept override {
    pool_.release_spares();
    pinned_pool_.release_spares();
  }

  void upload(void* to, const void* from_host, std::size_t bytes) override {
    // The driver stages pageable memory through pinned buffers that it already has, and returns when it has
    // read the last byte. Only memory that the caller pinned is still being read after that.
    check(cudaMemcpyAsync(to, from_host, bytes, cudaMemcpyHostToDevice, activate()),
          "take data from the host");
    if (bytes > 0 && !is_pageable(from_host)) {
      synchronize();
    }
  }

  void download(void* to_host, const void* from, std::size_t bytes) override {
    check(cudaMemcpyAsync(to_host, from, bytes, cudaMemcpyDeviceToHost, activate()), "deliver its results");
    synchronize();
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, activate()), "copy memory");
  }

  void fill(void* to, std::uint8_t byte, std::size_t bytes) override {
    check(cudaMemsetAsync(to, byte, bytes, activate()), "fill memory");
  }

  void synchronize() override { check(cudaStreamSynchronize(activate()), "finish its work"); }

  void wait(const std::function<void()>& poll) override {
    constexpr double seconds_between_polls = 0.004;
    // A nap delays the answer by some 0.1 ms. Spinning at first keeps that under one percent of any wait.
    constexpr double spinning_seconds = 0.01;
    constexpr std::chrono::microseconds nap(20);

    const Stopwatch stopwatch;
    double next_poll = seconds_between_polls;
    while (busy()) {
      const double now = stopwatch.seconds();
      if (now >= next_poll) {
        poll();
        next_poll = now + seconds_between_polls;
      } else if (now > spinning_seconds) {
        std::this_thread::sleep_for(nap);
      }
    }
  }

  void* allocate_pinned(std::size_t bytes) override { return pinned_pool_.allocate(bytes); }

  void release_pinned(void* memory, std::size_t bytes) noexcept override {
    stream_.drain();
    pinned_pool_.release(memory, bytes);
  }

  void queue_upload(void* to, const void* from_pinned, std::size_t bytes) override {
    check(cudaMemcpyAsync(to, from_pinned, bytes, cudaMemcpyHostToDevice, activate()),
          "take data from the host");
  }

  void queue_download(void* to_pinned, const void* from, std::size_t bytes) override {
    check(cudaMemcpyAsync(to_pinned, from, bytes, cudaMemcpyDeviceToHost, activate()), "deliver its results");
  }

  void* mapped_memory() override {
    if (mapped_ == nullptr) {
      activate();
      // With the unified addressing of every 64-bit system, the GPU uses the host's pointer.
      check(cudaHostAlloc(&mapped_, mapped_bytes, cudaHostAllocMapped), "map host memory");
    }
    return mapped_;
  }

  std::shared_ptr<void>& kept(std::string_view name) { return kept_[std::string(name)]; }

 private:
  bool busy() const {
    const cudaError_t status = cudaStreamQuery(activate());
    if (status == cudaErrorNotReady) {
      return true;
    }
    check(status, "finish its work");
    return false;
  }

  int multiprocessors_;
  int compute_capability_;
  std::int64_t max_shared_memory_;
  Stream stream_;
  DeviceMemory memory_;
  MemoryPool pool_;
  PinnedMemory pinned_memory_;
  MemoryPool pinned_pool_;
  void* mapped_ = nullptr;
  std::map<std::string, std::shared_ptr<void>> kept_;  // Last, so that these go before the stream does.
};

}  // namespace

std::shared_ptr<void>& kernel::kept(GpuExecutor& gpu, std::string_view name) {
  return dynamic_cast<CudaExecutor&>(gpu).kept(name);
}

std::unique_ptr<GpuExecutor> make_gpu_executor(int index, PoolOptions pool) {
  return std::make_unique<CudaExecutor>(index, pool);
}

}  // namespace headrace
