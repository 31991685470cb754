#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>

#include "headrace/core/cancellation.hpp"
#include "headrace/core/device.hpp"

struct CUstream_st;

namespace headrace {

/// One device with its memory pool and its order of work: the CPU's threads, or a GPU and a stream.
/// A Context owns its executors. Operations take effect in the order of the calls.
class Executor {
 public:
  Executor() = default;
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  virtual Device device() const = 0;
  bool on_gpu() const { return device().kind == Device::Kind::gpu; }

  /// Uninitialised pooled memory, aligned to 256 bytes. Throws ResourceError, with the size, if it cannot be
  /// had.
  virtual void* allocate(std::size_t bytes) = 0;
  virtual void release(void* memory, std::size_t bytes) noexcept = 0;

  /// How much more can be allocated, under both the device's size and the context's limit.
  virtual std::int64_t available_memory() const = 0;
  /// Gives the system the released blocks that the pool keeps for reuse.
  virtual void release_spare_memory() noexcept {}

  /// The host's memory may be reused once this returns.
  virtual void upload(void* to, const void* from_host, std::size_t bytes) = 0;
  /// Waits for all earlier work.
  virtual void download(void* to_host, const void* from, std::size_t bytes) = 0;
  /// Between two parts of this executor's memory that do not overlap.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  virtual void fill(void* to, std::uint8_t byte, std::size_t bytes) = 0;
  /// Waits for all earlier work, and throws ResourceError if any of it failed.
  virtual void synchronize() = 0;

  /// That of its context, for a long step that is given no context.
  const Cancellation& cancellation() const { return cancellation_; }
  void set_cancellation(Cancellation cancellation) { cancellation_ = std::move(cancellation); }

 private:
  Cancellation cancellation_;
};

class CpuExecutor : public Executor {
 public:
  virtual int threads() const = 0;

  /// Calls `body(begin, end)` on disjoint ranges that cover [0, count), each about `grain` long or longer.
  /// The calls may run one after another, so none may wait for one that has not begun.
  virtual void parallel_for(std::int64_t count, std::int64_t grain,
                            const std::function<void(std::int64_t, std::int64_t)>& body) = 0;
};

/// Kernels are launched on it through headrace/kernel/cuda.cuh.
class GpuExecutor : public Executor {
 public:
  static constexpr std::size_t mapped_bytes = 4096;

  virtual int multiprocessors() const = 0;
  /// As one number: 90 for Hopper.
  virtual int compute_capability() const = 0;
  /// The most shared memory that a block can have, in bytes.
  virtual std::int64_t max_shared_memory() const = 0;

  /// Makes this GPU the calling thread's current one, and returns the cudaStream_t that orders its work.
  virtual CUstream_st* activate() const = 0;

  /// Like `synchronize`, but calls `poll` every few milliseconds. If that throws, the work goes on.
  virtual void wait(const std::function<void()>& poll) = 0;

  /// Pooled host memory that the GPU copies at the bus's full speed. Pinning costs 0.4 s a GiB, so reuse
  /// small buffers. See PinnedBuffer.
  virtual void* allocate_pinned(std::size_t bytes) = 0;
  /// Waits for all earlier work.
  virtual void release_pinned(void* memory, std::size_t bytes) noexcept = 0;
  /// These two return at once: leave the pinned memory alone until the next wait.
  virtual void queue_upload(void* to, const void* from_pinned, std::size_t bytes) = 0;
  virtual void queue_download(void* to_pinned, const void* from, std::size_t bytes) = 0;

  /// `mapped_bytes` of host memory that running kernels see at the same address. See kernel::Monitor.
  virtual void* mapped_memory() = 0;
};

}  // namespace headrace
