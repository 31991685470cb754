// Parallel loops that may be nested, cost nothing when they are short, and heed a request to stop.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "headrace/core/executor.hpp"
#include "headrace/core/integers.hpp"

namespace headrace::sorting {

class Team {
 public:
  static constexpr std::int64_t chunk = std::int64_t{1} << 15;

  explicit Team(CpuExecutor& cpu) : cpu_(&cpu) {}

  CpuExecutor& cpu() const { return *cpu_; }

  /// Calls `body(task)` for every task in [0, count).
  template <class Body>
  void for_tasks(std::int64_t count, const Body& body) const {
    if (count == 1) {
      body(0);
      return;
    }
    std::atomic<std::int64_t> done = 0;
    cpu_->parallel_for(count, 1, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t task = begin; task < end; ++task) {
        cpu_->cancellation().throw_if_requested();
        body(task);
      }
      done += end - begin;
    });
    // Once a task has thrown, TBB cuts short the loops within its siblings, and these return as if whole.
    // The first exception is the one that reaches the caller.
    if (done != count) {
      throw Cancelled();
    }
  }

  /// Calls `body(begin, end)` on the chunks of [0, count).
  template <class Body>
  void for_chunks(std::int64_t count, const Body& body) const {
    for_tasks(ceil_div(count, chunk),
              [&](std::int64_t task) { body(task * chunk, std::min(count, (task + 1) * chunk)); });
  }

 private:
  CpuExecutor* cpu_;
};

}  // namespace headrace::sorting
