#include "frame/progress_line.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace headrace::cli {
namespace {

constexpr int bar_width = 30;
constexpr int narrowest_terminal_with_bar = 72;

std::string duration_text(double seconds) {
  const double whole = std::ceil(seconds);
  if (whole < 60) {
    return fmt::format("{:.0f} s", whole);
  }
  const double minutes = std::floor(whole / 60);
  if (minutes < 60) {
    return fmt::format("{:.0f} min {:.0f} s", minutes, std::fmod(whole, 60));
  }
  return fmt::format("{:.0f} h {:.0f} min", std::floor(minutes / 60), std::fmod(minutes, 60));
}

}  // namespace

std::string progress_line(const Progress& progress, double seconds_left, int columns) {
  const double fraction = std::clamp(progress.fraction, 0.0, 1.0);
  std::string line(progress.phase);
  if (columns >= narrowest_terminal_with_bar) {
    line +=
        fmt::format(" [{:<{}}]", std::string(static_cast<std::size_t>(fraction * bar_width), '='), bar_width);
  }
  line += fmt::format(" {:3.0f}%", std::floor(100 * fraction));
  if (std::isfinite(seconds_left)) {
    line += fmt::format("  {} left", duration_text(seconds_left));
  }
  return line.substr(0, static_cast<std::size_t>(std::max(columns - 1, 0)));
}

}  // namespace headrace::cli
