// One pass over memory. A thread takes the next few tiles and measures them, waits for its turn to add them
// to the running total, and finishes them while they are still in its cache.
#include <algorithm>
#include <array>
#include <atomic>
#include <thread>

#include "core/primitives/scan/cpu_parts.hpp"
#include "headrace/core/buffer.hpp"
#include "headrace/core/integers.hpp"

namespace headrace::primitives {
namespace {

constexpr int tiles_a_turn = 4;

/// The total of the tiles so far, with the same bits as the GPU's LookBack gives.
template <class Op>
class RunningTotal {
 public:
  using State = StateOf<Op>;

  RunningTotal(Op op, State start) : op_(op), before_span_(start), in_span_(op.identity()) {
    tiles_.fill(op.identity());
    groups_.fill(op.identity());
  }

  /// Adds the next tile, and returns what came before it.
  State exchange(State total) {
    const State in_group = fold_pairs<fan>(op_, tiles_.data());
    const State before = op_.combine(op_.combine(before_span_, in_span_), in_group);
    tiles_[place_++] = total;
    if (place_ == fan) {
      end_group(op_.combine(in_group, total));
    }
    return before;
  }

 private:
  static constexpr int fan = 32;

  void end_group(State total) {
    place_ = 0;
    tiles_.fill(op_.identity());
    groups_[group_++] = total;
    if (group_ == fan) {
      before_span_ = op_.combine(before_span_, op_.combine(in_span_, total));
      group_ = 0;
      groups_.fill(op_.identity());
    }
    in_span_ = fold_pairs<fan>(op_, groups_.data());
  }

  Op op_;
  State before_span_;
  State in_span_;
  std::array<State, fan> tiles_;
  std::array<State, fan> groups_;
  int place_ = 0;
  int group_ = 0;
};

/// A thread's work on the tiles of one turn.
template <class Value, class Op>
class Turn {
 public:
  using State = StateOf<Op>;
  using Tile = ScanTile<ResultOf<Op>>;
  static constexpr int most_parts = tiles_a_turn * Tile::parts;
  static constexpr int size = tiles_a_turn * Tile::size;

  Turn(const Scan<Value, Op>& scan, View<RunStarts<Op>> starts)
      : scan_(scan), passes_(part_passes<Value, Op>()), starts_(starts) {}

  void measure(std::int64_t turn) {
    first_ = turn * size;
    parts_ =
        static_cast<int>(std::min(starts_.size(), ceil_div(scan_.values.size() - first_, Tile::part_size)));
    for (int part = 0; part < parts_; ++part) {
      State& total = tiles_[part / Tile::parts];
      earlier_parts_[part] = part % Tile::parts == 0 ? scan_.op.identity() : total;
      const Value* values = whole(part) ? &scan_.values[start_of(part)] : copy_of(part);
      total = scan_.op.combine(earlier_parts_[part], passes_.measure(scan_, values, starts_[part]));
    }
  }

  void exchange(RunningTotal<Op>& running) {
    for (int tile = 0; tile < ceil_div(parts_, Tile::parts); ++tile) {
      tiles_[tile] = running.exchange(tiles_[tile]);
    }
  }

  void finish() {
    const bool in_place = static_cast<const void*>(scan_.values.data()) == scan_.results.data();
    for (int part = 0; part < parts_; ++part) {
      const State before = scan_.op.combine(tiles_[part / Tile::parts], earlier_parts_[part]);
      const Value* values = whole(part) && !in_place ? &scan_.values[start_of(part)] : copy_of(part);
      ResultOf<Op>* results = &scan_.results[start_of(part)];
      if (whole(part)) {
        passes_.finish(scan_, values, starts_[part], before, results);
      } else {
        std::array<ResultOf<Op>, Tile::part_size> padded;
        passes_.finish(scan_, values, starts_[part], before, padded.data());
        std::copy_n(padded.begin(), size_of(part), results);
      }
    }
  }

 private:
  std::int64_t start_of(int part) const { return first_ + part * Tile::part_size; }
  std::int64_t size_of(int part) const {
    return std::min<std::int64_t>(Tile::part_size, scan_.values.size() - start_of(part));
  }
  bool whole(int part) const { return size_of(part) == Tile::part_size; }

  /// Zeros past the end reach only results past the end.
  const Value* copy_of(int part) {
    const auto end = std::copy_n(&scan_.values[start_of(part)], size_of(part), copy_.begin());
    std::fill(end, copy_.end(), Value{0});
    return copy_.data();
  }

  Scan<Value, Op> scan_;
  PartPasses<Value, Op> passes_;
  View<RunStarts<Op>> starts_;
  std::int64_t first_ = 0;
  int parts_ = 0;
  std::array<State, tiles_a_turn> tiles_{};  ///< Their totals, and after `exchange` what came before them.
  std::array<State, most_parts> earlier_parts_{};
  std::array<Value, Tile::part_size> copy_{};
};

/// Numbered turns. Whoever takes one must end it, or all later ones wait for ever.
class Turns {
 public:
  std::int64_t take() { return taken_.fetch_add(1, std::memory_order_relaxed); }

  void wait_for(std::int64_t turn) const {
    // The wait is mostly shorter than a call to the system, unless the thread ahead has lost its core.
    constexpr int spins_before_yielding = 4096;
    for (std::int64_t spin = 0; ended_.load(std::memory_order_acquire) != turn; ++spin) {
      if (spin >= spins_before_yielding) {
        std::this_thread::yield();
      }
    }
  }

  void end(std::int64_t turn) { ended_.store(turn + 1, std::memory_order_release); }

 private:
  alignas(64) std::atomic<std::int64_t> taken_ = 0;
  alignas(64) std::atomic<std::int64_t> ended_ = 0;
};

}  // namespace

template <class Value, class Op>
void scan_tiles(CpuExecutor& cpu, const Scan<Value, Op>& scan) {
  using Work = Turn<Value, Op>;
  const std::int64_t turn_count = ceil_div(scan.values.size(), Work::size);
  const std::int64_t workers = std::min<std::int64_t>(cpu.threads(), turn_count);
  const std::int64_t parts =
      std::min<std::int64_t>(Work::most_parts, ceil_div(scan.values.size(), Work::Tile::part_size));
  Buffer<RunStarts<Op>> starts(cpu, workers * parts);
  RunningTotal<Op> running(scan.op, scan.start());
  Turns turns;
  cpu.parallel_for(workers, 1, [&](std::int64_t worker, std::int64_t /*end*/) {
    Work work(scan, starts.view().subview(worker * parts, parts));
    for (std::int64_t turn = turns.take(); turn < turn_count; turn = turns.take()) {
      work.measure(turn);
      turns.wait_for(turn);
      work.exchange(running);
      turns.end(turn);
      cpu.cancellation().throw_if_requested();
      work.finish();
    }
  });
}

#define HEADRACE_INSTANTIATE(Value, Op) template void scan_tiles(CpuExecutor&, const Scan<Value, Op>&);
HEADRACE_FOR_EACH_SCAN(HEADRACE_INSTANTIATE)

}  // namespace headrace::primitives
