#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <string>

#include "headrace/core/stopwatch.hpp"
#include "support/emulator/block.hpp"

namespace headrace::emulator {

/// A kernel under way: a few of its blocks are resident and take turns, and the next starts when one ends.
class Grid {
 public:
  explicit Grid(Launch launch);
  Grid(const Grid&) = delete;
  Grid& operator=(const Grid&) = delete;

  /// Gives every resident block a turn.
  void run_round();

  bool finished() const { return started_ == blocks_ && resident_.empty(); }
  const std::optional<std::string>& fault() const { return fault_; }

 private:
  void start_blocks();
  void watch_for_deadlock(bool progressed);

  Launch launch_;
  std::uint64_t blocks_;
  std::uint64_t started_ = 0;
  std::list<Block> resident_;
  std::optional<std::string> fault_;
  std::int64_t idle_rounds_ = 0;
  Stopwatch idle_time_;
};

}  // namespace headrace::emulator
