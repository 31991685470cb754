#pragma once

#include <chrono>
#include <utility>

namespace headrace {

/// Wall-clock time since it was made.
class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  /// The seconds so far, after which it counts from zero.
  double lap() {
    const Clock::time_point previous = std::exchange(start_, Clock::now());
    return std::chrono::duration<double>(start_ - previous).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace headrace
