#include "headrace/kernel/monitor.hpp"

#include <exception>

#include "headrace/core/error.hpp"

namespace headrace::kernel {

Monitor::Monitor(Executor& executor)
    : gpu_(&dynamic_cast<GpuExecutor&>(executor)), exceptions_at_start_(std::uncaught_exceptions()) {
  static_assert(sizeof(MonitorLink::Words) <= GpuExecutor::mapped_bytes);
  link_.words_ = static_cast<MonitorLink::Words*>(gpu_->mapped_memory());
  link_.publish(0);
  link_.words_->stop = 0;
}

Monitor::~Monitor() {
  if (std::uncaught_exceptions() > exceptions_at_start_) {
    stop();
  }
}

void Monitor::wait(const std::function<void(std::int64_t)>& poll) {
  try {
    gpu_->wait([&] { poll(link_.words_->progress); });
  } catch (...) {
    stop();
    throw;
  }
}

void Monitor::stop() noexcept {
  link_.words_->stop = 1;
  try {
    gpu_->synchronize();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the exception that is under way came first
  }
  link_.words_->stop = 0;
}

}  // namespace headrace::kernel
