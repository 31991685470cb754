#pragma once

#include <atomic>
#include <memory>

#include "headrace/core/error.hpp"

namespace headrace {

/// A request to stop. Copies share one flag: keep one, and give another to the job.
class Cancellation {
 public:
  /// Safe from any thread and from a signal handler.
  void request() const noexcept { flag_->store(true, std::memory_order_relaxed); }

  bool requested() const noexcept { return flag_->load(std::memory_order_relaxed); }

  void throw_if_requested() const {
    if (requested()) {
      throw Cancelled();
    }
  }

 private:
  std::shared_ptr<std::atomic<bool>> flag_ = std::make_shared<std::atomic<bool>>(false);
};

}  // namespace headrace
