#include "support/emulator/grid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace headrace::emulator {

Grid::Grid(Launch launch)
    : launch_(std::move(launch)), blocks_(std::uint64_t{launch_.grid.x} * launch_.grid.y * launch_.grid.z) {}

void Grid::run_round() {
  start_blocks();
  bool progressed = false;
  for (Block& block : resident_) {
    progressed |= block.take_turn();
    if (block.fault()) {
      fault_ = block.fault();
      return;
    }
  }
  resident_.remove_if([](const Block& block) { return block.finished(); });
  watch_for_deadlock(progressed);
}

void Grid::start_blocks() {
  const Settings& settings = launch_.settings;
  while (started_ < blocks_ && std::cmp_less(resident_.size(), std::max(settings.resident_blocks, 1))) {
    resident_.emplace_back(launch_,
                           settings.block_order == Order::forward ? started_ : blocks_ - 1 - started_);
    ++started_;
  }
}

/// Time must pass, since the kernel may be waiting for the host. Rounds must too, since a busy machine may
/// have given that time to other programs.
void Grid::watch_for_deadlock(bool progressed) {
  constexpr std::int64_t least_idle_rounds = 1000;
  idle_rounds_ = progressed ? 0 : idle_rounds_ + 1;
  if (idle_rounds_ == 1) {
    idle_time_ = {};
  }
  if (idle_rounds_ < least_idle_rounds || idle_time_.seconds() < launch_.settings.deadlock_seconds) {
    return;
  }
  std::string waiting;
  for (const Block& block : resident_) {
    waiting += (waiting.empty() ? "" : ", ") + block.name();
  }
  fault_ = fmt::format("deadlock: every resident block only waits ({}), and {} of {} have not started",
                       waiting, blocks_ - started_, blocks_);
}

}  // namespace headrace::emulator
