#pragma once

#include <atomic>
#include <memory>

#include "headrace/core/error.hpp"

namespace headrace {

/// A request to stop. Copies share one flag: keep one, and give another to the job.
class Cancellation {
 public:
  /// Safe from any thread and from a signal handler.
  void request() const noexcept { flag_->raised.store(true, std::memory_order_relaxed); }

  /// Takes back this flag's own request, and not a parent's.
  void withdraw() const noexcept { flag_->raised.store(false, std::memory_order_relaxed); }

  bool requested() const noexcept {
    for (const Flag* flag = flag_.get(); flag != nullptr; flag = flag->parent.get()) {
      if (flag->raised.load(std::memory_order_relaxed)) {
        return true;
      }
    }
    return false;
  }

  void throw_if_requested() const {
    if (requested()) {
      throw Cancelled();
    }
  }

  /// A new flag for a part of the job. A request to this one reaches it, but not the other way round.
  Cancellation child() const {
    Cancellation child;
    child.flag_->parent = flag_;
    return child;
  }

 private:
  struct Flag {
    std::atomic<bool> raised = false;
    std::shared_ptr<const Flag> parent;
  };

  std::shared_ptr<Flag> flag_ = std::make_shared<Flag>();
};

}  // namespace headrace
