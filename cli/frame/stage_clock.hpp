#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "headrace/core/stopwatch.hpp"

namespace headrace::cli {

enum class Stage : std::uint8_t { read, startup, compute, write };

/// Shares a run's time out among its stages, which a streaming job enters many times. It begins in `read`.
class StageClock {
 public:
  void enter(Stage stage) {
    const double now = total();
    seconds_[static_cast<std::size_t>(stage_)] += now - entered_at_;
    stage_ = stage;
    entered_at_ = now;
  }

  double seconds(Stage stage) const {
    return seconds_[static_cast<std::size_t>(stage)] + (stage == stage_ ? total() - entered_at_ : 0);
  }

  double total() const { return stopwatch_.seconds(); }

 private:
  Stopwatch stopwatch_;
  Stage stage_ = Stage::read;
  double entered_at_ = 0;
  std::array<double, 4> seconds_{};
};

}  // namespace headrace::cli
