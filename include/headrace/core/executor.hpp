#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "headrace/core/device.hpp"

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

  /// Uninitialised pooled memory, aligned to 256 bytes. Throws ResourceError, with the size, if it cannot be had.
  virtual void* allocate(std::size_t bytes) = 0;
  virtual void release(void* memory, std::size_t bytes) noexcept = 0;

  /// How much more can be allocated, under both the device's size and the context's limit.
  virtual std::int64_t available_memory() const = 0;

  /// The host's memory may be reused once this returns.
  virtual void upload(void* to, const void* from_host, std::size_t bytes) = 0;
  /// Waits for all earlier work.
  virtual void download(void* to_host, const void* from, std::size_t bytes) = 0;
  virtual void fill(void* to, std::uint8_t byte, std::size_t bytes) = 0;
  virtual void synchronize() = 0;
};

class CpuExecutor : public Executor {
 public:
  virtual int threads() const = 0;

  /// Calls `body(begin, end)` on disjoint ranges that cover [0, count), each about `grain` long or longer.
  /// The calls may run one after another, so none may wait for one that has not begun.
  virtual void parallel_for(std::int64_t count, std::int64_t grain,
                            const std::function<void(std::int64_t, std::int64_t)>& body) = 0;
};

}  // namespace headrace
