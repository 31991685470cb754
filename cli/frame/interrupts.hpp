#pragma once

#include <functional>
#include <memory>

#include "headrace/core/cancellation.hpp"

namespace headrace::cli {

/// Turns SIGINT, SIGTERM and SIGHUP into a request to stop. A job that has not heeded it in time, perhaps
/// because it is inside a driver, is ended from outside. Make one, before any other thread starts.
class Interrupts {
 public:
  Interrupts();

  const Cancellation& cancellation() const { return cancellation_; }

  /// Sets what is called, on another thread, before the process is ended from outside. Empty for nothing.
  /// If the last one has been called already, this never returns.
  void set_clean_up(std::function<void()> clean_up);

 private:
  struct CleanUp;

  Cancellation cancellation_;
  std::shared_ptr<CleanUp> clean_up_;
};

}  // namespace headrace::cli
