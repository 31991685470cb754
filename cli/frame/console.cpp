#include "frame/console.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <limits>

#include "frame/progress_line.hpp"

namespace headrace::cli {
namespace {

constexpr double seconds_between_draws = 0.2;
constexpr std::string_view erase_to_end_of_line = "\033[K";

bool standard_error_is_terminal() {
  const char* kind =
      std::getenv("TERM");  // NOLINT(concurrency-mt-unsafe): nothing here changes the environment
  return isatty(STDERR_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

int terminal_columns() {
  constexpr int usual_columns = 80;
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : usual_columns;
}

// A failure to write to standard error has nowhere to be reported, and is no reason to abandon the job.
void put(const std::string& text) {
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

}  // namespace

Console::Console(std::string_view program) : program_(program), terminal_(standard_error_is_terminal()) {}

void Console::silence() {
  quiet_ = true;
}

void Console::error(std::string_view message) {
  print("error", message);
}

void Console::note(std::string_view message) {
  if (!quiet_) {
    print("note", message);
  }
}

void Console::warn(std::string_view message) {
  if (!quiet_) {
    print("warning", message);
  }
}

void Console::show(const Progress& progress) {
  const std::scoped_lock lock(mutex_);
  const double now = clock_.seconds();
  // Threads report slightly out of order, but a long fall means that the phase is being run again.
  if (progress.phase != phase_ || progress.fraction < last_fraction_ / 2) {
    phase_ = progress.phase;
    phase_began_at_ = now;
    first_fraction_ = progress.fraction;
  }
  last_fraction_ = progress.fraction;
  // The first draw waits as long as the others, so a quick job shows no flicker.
  if (now - drawn_at_ < seconds_between_draws) {
    return;
  }
  const std::string line = progress_line(progress, seconds_left(now, progress.fraction), terminal_columns());
  put(fmt::format("\r{}{}", line, erase_to_end_of_line));
  drawn_at_ = now;
  bar_visible_ = true;
}

void Console::clear() {
  const std::scoped_lock lock(mutex_);
  erase_bar();
}

void Console::print(std::string_view kind, std::string_view message) {
  const std::scoped_lock lock(mutex_);
  erase_bar();
  put(fmt::format("{}: {}: {}\n", program_, kind, message));
}

void Console::erase_bar() {
  if (bar_visible_) {
    put(fmt::format("\r{}", erase_to_end_of_line));
    bar_visible_ = false;
    drawn_at_ = 0;  // It comes back at the next report, or a job that often writes would seldom show it.
  }
}

double Console::seconds_left(double now, double fraction) const {
  const double elapsed = now - phase_began_at_;
  const double gained = fraction - first_fraction_;
  if (elapsed < seconds_between_draws || gained <= 0) {
    return std::numeric_limits<double>::infinity();
  }
  return elapsed * std::max(1 - fraction, 0.0) / gained;
}

}  // namespace headrace::cli
