#include "core/cpu/plain_threads.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace headrace {
namespace {

thread_local bool within_loop = false;

class Loop {
 public:
  Loop(int threads, std::int64_t count, const std::function<void(std::int64_t, std::int64_t)>& body)
      : count_(count), step_(std::max<std::int64_t>(count / (steps_per_thread * threads), 1)), body_(&body) {}

  void take_part() noexcept {
    const bool was_within = std::exchange(within_loop, true);
    try {
      for (std::int64_t begin = next_.fetch_add(step_); begin < count_ && !failed_;
           begin = next_.fetch_add(step_)) {
        (*body_)(begin, std::min(begin + step_, count_));
      }
    } catch (...) {
      if (!failed_.exchange(true)) {
        failure_ = std::current_exception();
      }
    }
    within_loop = was_within;
  }

  void throw_if_failed() const {
    if (failure_) {
      std::rethrow_exception(failure_);
    }
  }

 private:
  /// Enough to even out threads that start late.
  static constexpr std::int64_t steps_per_thread = 16;

  std::int64_t count_;
  std::int64_t step_;
  const std::function<void(std::int64_t, std::int64_t)>* body_;
  std::atomic<std::int64_t> next_ = 0;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
};

}  // namespace

void run_on_plain_threads(int threads, std::int64_t count,
                          const std::function<void(std::int64_t, std::int64_t)>& body) {
  Loop loop(threads, count, body);
  const std::int64_t wanted = within_loop ? 0 : std::min<std::int64_t>(threads, count) - 1;
  std::vector<std::jthread> helpers;
  try {
    while (std::ssize(helpers) < wanted) {
      helpers.emplace_back([&loop] { loop.take_part(); });
    }
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads do the same work
  }
  loop.take_part();
  helpers.clear();
  loop.throw_if_failed();
}

}  // namespace headrace
