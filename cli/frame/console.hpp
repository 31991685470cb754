#pragma once

#include <mutex>
#include <string>
#include <string_view>

#include "headrace/core/context.hpp"
#include "headrace/core/stopwatch.hpp"

namespace headrace::cli {

/// Standard error: messages, and on a terminal a progress bar that keeps out of their way. Safe from any
/// thread.
class Console {
 public:
  explicit Console(std::string_view program);

  /// From now on, show only errors. Call it before other threads use the console.
  void silence();

  void error(std::string_view message);
  void warn(std::string_view message);
  void note(std::string_view message);

  bool shows_progress() const { return terminal_ && !quiet_; }
  void show(const Progress& progress);
  /// Takes the bar off the screen, as is needed before anything is printed on standard output.
  void clear();

 private:
  void print(std::string_view kind, std::string_view message);
  void erase_bar();
  double seconds_left(double now, double fraction) const;

  std::string program_;
  bool terminal_;
  bool quiet_ = false;

  std::mutex mutex_;
  Stopwatch clock_;
  bool bar_visible_ = false;
  double drawn_at_ = 0;
  std::string phase_;
  double phase_began_at_ = 0;
  double first_fraction_ = 0;
  double last_fraction_ = 0;
};

}  // namespace headrace::cli
