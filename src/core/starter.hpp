#pragma once

#include <unistd.h>

#include <atomic>

namespace headrace {

/// Which process started a runtime that does not survive `fork`. It has no lock, which a child could inherit
/// shut.
class Starter {
 public:
  void note_start() noexcept {
    pid_t nobody = 0;
    process_.compare_exchange_strong(nobody, getpid());
  }

  /// Whether this process was forked after the start.
  bool is_ancestor() const noexcept {
    const pid_t process = process_;
    return process != 0 && process != getpid();
  }

 private:
  std::atomic<pid_t> process_ = 0;
};

}  // namespace headrace
