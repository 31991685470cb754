// Progress and cancellation for a kernel that runs for long. Like all of headrace/kernel, this is not a
// stable interface.
//
//     kernel::Monitor monitor(gpu);
//     kernel::launch(gpu, sweep, shape, tiles, monitor.link());
//     monitor.wait([&](std::int64_t done) { context.checkpoint("sweep", double(done) / total); });
#pragma once

#include <cstdint>
#include <functional>

#include "headrace/core/executor.hpp"
#include "headrace/core/view.hpp"

namespace headrace::kernel {

/// The kernel's end of a Monitor. Each call crosses the bus, and a read takes about a microsecond, so let one
/// thread of a block make it now and then.
class MonitorLink {
 public:
  /// The latest value wins, so that with several writers the host may see it step back.
  HEADRACE_HOST_DEVICE void publish(std::int64_t progress) const { words_->progress = progress; }

  /// Threads may get different answers at one moment: have one ask, and tell the others.
  HEADRACE_HOST_DEVICE bool stop_requested() const { return words_->stop != 0; }

 private:
  friend class Monitor;

  struct Words {
    std::int64_t progress;
    std::int64_t stop;
  };

  volatile Words* words_ = nullptr;
};

/// The host's end. It can serve many launches, but an executor has room for only one monitor at a time.
class Monitor {
 public:
  /// Throws std::bad_cast if the executor is not a GPU's.
  explicit Monitor(Executor& executor);
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;
  /// If an exception is passing, it stops the kernels and waits for them.
  ~Monitor();

  MonitorLink link() const { return link_; }

  /// Waits for all work on the executor, and calls `poll` with the published progress every few milliseconds.
  /// If `poll` throws, the kernels are asked to stop, and the exception goes on once they have.
  void wait(const std::function<void(std::int64_t)>& poll);

 private:
  void stop() noexcept;

  GpuExecutor* gpu_;
  MonitorLink link_;
  int exceptions_at_start_;
};

}  // namespace headrace::kernel
