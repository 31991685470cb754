#pragma once

#include <cuda_runtime.h>

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "support/emulator/fibre.hpp"
#include "support/emulator/settings.hpp"

namespace headrace::emulator {

/// One launch of a kernel.
struct Launch {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes = 0;
  std::function<void()> thread_body;
  Settings settings;
};

/// A resident block: one fibre a thread.
///
/// Warps take turns. Within a turn each lane runs until it must wait, and then switches straight to the next
/// lane that can run, so that a shuffle costs one switch a lane. The last lane to reach a shuffle or a vote
/// works out everyone's result. A turn ends when no lane can run, or after a fixed number of such operations.
class Block {
 public:
  Block(const Launch& launch, std::uint64_t linear_index);

  /// Gives every warp a turn. Returns whether the block seemed to get work done, and not only to wait.
  bool take_turn();

  bool finished() const { return live_threads_ == 0; }
  const std::optional<std::string>& fault() const { return fault_; }
  std::string name() const;

  /// The block whose thread is calling. The functions below are for that thread.
  static Block& running() { return *current; }

  unsigned char* shared_memory() { return reinterpret_cast<unsigned char*>(shared_.data()); }
  int lane() const { return lane_; }
  std::int64_t collect(Collective operation, unsigned mask, std::int64_t value, int source);
  BarrierVotes wait_at_barrier(bool vote, CallSite site);
  void sleep();
  void note_write(bool changed);

 private:
  static constexpr int warp_size = 32;

  struct Lane {
    Collective operation = Collective::meet;
    int source = 0;
    unsigned mask = 0;
    std::int64_t value = 0;
    std::int64_t result = 0;
    uint3 index{};
    Fibre fibre;
  };

  /// Each live lane is in exactly one of the other four sets.
  struct Warp {
    std::array<Lane, warp_size> lanes;
    unsigned live = 0;
    unsigned ready = 0;
    unsigned resting = 0;  ///< Ready again at the next turn.
    unsigned collecting = 0;
    unsigned at_barrier = 0;
  };

  static void run_thread();
  void run_warp(Warp& warp);
  Fibre& next_fibre();
  void suspend();
  void retire_lane();
  void try_to_complete(int lane);
  void deliver(Collective operation, unsigned members);
  void release_barrier();
  void check_for_stuck_threads();
  void fail(const std::string& message);

  static inline Block* current = nullptr;

  const Launch* launch_;
  uint3 index_;
  std::vector<Warp> warps_;
  std::vector<uint4> shared_;
  Fibre scheduler_;
  std::optional<std::string> fault_;
  int live_threads_ = 0;

  Warp* warp_ = nullptr;
  int lane_ = 0;
  int collectives_this_turn_ = 0;

  CallSite barrier_site_{};
  BarrierVotes gathering_votes_{};
  BarrierVotes released_votes_{};

  bool progressed_ = false;
  int turns_since_sleep_ = 0;
  int fruitless_writes_ = 0;
};

}  // namespace headrace::emulator
