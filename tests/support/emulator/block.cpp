#include "support/emulator/block.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace headrace::emulator {
namespace {

/// After this many shuffles and votes a warp lets the others run.
constexpr int collectives_per_turn = 64;
/// A loop that waits may pass a few barriers between two of its sleeps.
constexpr int turns_of_one_waiting_loop = 8;
/// A thread whose atomics change nothing this often is taken to be spinning on one.
constexpr int fruitless_writes_per_sleep = 256;

constexpr std::int64_t poison_word = 0x0101010101010101 * poison_byte;

uint3 unflatten(std::uint64_t index, dim3 size) {
  return {static_cast<unsigned>(index % size.x), static_cast<unsigned>(index / size.x % size.y),
          static_cast<unsigned>(index / size.x / size.y)};
}

template <class Visit>
void for_each_lane(unsigned lanes, const Visit& visit) {
  for (; lanes != 0; lanes &= lanes - 1) {
    visit(std::countr_zero(lanes));
  }
}

std::int64_t combine(Collective operation, std::int64_t left, std::int64_t right) {
  switch (operation) {
    case Collective::add:
      return left + right;
    case Collective::minimum:
      return std::min(left, right);
    case Collective::maximum:
      return std::max(left, right);
    case Collective::bit_and:
      return left & right;
    default:
      return left | right;
  }
}

}  // namespace

Block::Block(const Launch& launch, std::uint64_t linear_index)
    : launch_(&launch),
      index_(unflatten(linear_index, launch.grid)),
      warps_((launch.block.x * launch.block.y * launch.block.z + warp_size - 1) / warp_size),
      shared_((launch.shared_bytes + sizeof(uint4) - 1) / sizeof(uint4)),
      live_threads_(static_cast<int>(launch.block.x * launch.block.y * launch.block.z)) {
  std::fill_n(shared_memory(), shared_.size() * sizeof(uint4), poison_byte);
  for (int thread = 0; thread < live_threads_; ++thread) {
    Warp& warp = warps_[thread / warp_size];
    Lane& lane = warp.lanes[thread % warp_size];
    lane.index = unflatten(thread, launch.block);
    lane.fibre.prepare(run_thread);
    warp.live |= 1U << (thread % warp_size);
    warp.ready = warp.live;
  }
}

std::string Block::name() const {
  if (launch_->grid.y == 1 && launch_->grid.z == 1) {
    return fmt::format("block {}", index_.x);
  }
  return fmt::format("block ({}, {}, {})", index_.x, index_.y, index_.z);
}

bool Block::take_turn() {
  current = this;
  gridDim = launch_->grid;
  blockDim = launch_->block;
  blockIdx = index_;
  progressed_ = false;
  turns_since_sleep_ = std::min(turns_since_sleep_ + 1, turns_of_one_waiting_loop);

  const bool forward = launch_->settings.thread_order == Order::forward;
  for (std::size_t turn = 0; turn < warps_.size() && !fault_; ++turn) {
    run_warp(warps_[forward ? turn : warps_.size() - 1 - turn]);
  }
  if (!fault_ && !finished()) {
    if (gathering_votes_.threads == live_threads_) {
      release_barrier();
    }
    check_for_stuck_threads();
  }
  return progressed_ || turns_since_sleep_ == turns_of_one_waiting_loop;
}

void Block::run_warp(Warp& warp) {
  warp.ready |= std::exchange(warp.resting, 0);
  if (warp.ready != 0) {
    warp_ = &warp;
    collectives_this_turn_ = 0;
    scheduler_.switch_to(next_fibre());
  }
}

void Block::run_thread() {
  Block& block = running();
  block.launch_->thread_body();
  block.retire_lane();
}

/// Makes the first lane that can run the current one. With none, the turn is over.
Fibre& Block::next_fibre() {
  const unsigned ready = warp_->ready;
  if (ready == 0 || fault_) {
    return scheduler_;
  }
  const bool forward = launch_->settings.thread_order == Order::forward;
  lane_ = forward ? std::countr_zero(ready) : warp_size - 1 - std::countl_zero(ready);
  threadIdx = warp_->lanes[lane_].index;
  return warp_->lanes[lane_].fibre;
}

void Block::suspend() {
  Fibre& self = warp_->lanes[lane_].fibre;
  Fibre& next = next_fibre();
  if (&next != &self) {
    self.switch_to(next);
  }
}

void Block::retire_lane() {
  Warp& warp = *warp_;
  warp.live &= ~(1U << lane_);
  warp.ready &= warp.live;
  --live_threads_;
  progressed_ = true;
  // CUDA does not wait for a thread that has exited.
  for_each_lane(warp.collecting, [&](int lane) { try_to_complete(lane); });
  Fibre& self = warp.lanes[lane_].fibre;
  self.leave_for(next_fibre());
}

std::int64_t Block::collect(Collective operation, unsigned mask, std::int64_t value, int source) {
  Warp& warp = *warp_;
  Lane& lane = warp.lanes[lane_];
  const unsigned bit = 1U << lane_;
  lane.operation = operation;
  lane.mask = mask;
  lane.value = value;
  lane.source = source;
  warp.ready &= ~bit;
  warp.collecting |= bit;
  if ((mask & bit) == 0) {
    fail(fmt::format("lane {} is not in its own mask {:#010x}", lane_, mask));
  } else if ((mask & warp.live & ~warp.collecting) == 0) {
    try_to_complete(lane_);
  }
  suspend();
  return lane.result;
}

/// Finishes the operation that a lane waits at, if all the lanes in its mask have come to it.
void Block::try_to_complete(int lane) {
  Warp& warp = *warp_;
  const Lane& first = warp.lanes[lane];
  const unsigned members = first.mask & warp.live;
  bool same_mask = true;
  bool same_operation = true;
  for_each_lane(members, [&](int member) {
    same_mask &= warp.lanes[member].mask == first.mask;
    same_operation &= warp.lanes[member].operation == first.operation;
  });
  // A member that waits under another mask may yet come here.
  if ((members & ~warp.collecting) != 0 || !same_mask) {
    return;
  }
  if (!same_operation) {
    fail(fmt::format("the lanes {:#010x} of a warp meet at different operations", members));
    return;
  }
  deliver(first.operation, members);
  warp.collecting &= ~members;
  if (++collectives_this_turn_ < collectives_per_turn) {
    warp.ready |= members;
  } else {
    warp.resting |= members;
    progressed_ = true;
  }
}

void Block::deliver(Collective operation, unsigned members) {
  std::array<Lane, warp_size>& lanes = warp_->lanes;
  if (operation == Collective::shuffle) {
    for_each_lane(members, [&](int member) {
      const int source = lanes[member].source;
      lanes[member].result = ((members >> source) & 1) != 0 ? lanes[source].value : poison_word;
    });
  } else if (operation != Collective::meet) {
    std::int64_t result = lanes[std::countr_zero(members)].value;
    for_each_lane(members & (members - 1),
                  [&](int member) { result = combine(operation, result, lanes[member].value); });
    for_each_lane(members, [&](int member) { lanes[member].result = result; });
  }
}

BarrierVotes Block::wait_at_barrier(bool vote, CallSite site) {
  if (gathering_votes_.threads == 0) {
    barrier_site_ = site;
  } else if (site.line != barrier_site_.line ||
             (site.file != barrier_site_.file && std::strcmp(site.file, barrier_site_.file) != 0)) {
    fail(fmt::format("divergent barriers: some threads wait at {}:{} and others at {}:{}", barrier_site_.file,
                     barrier_site_.line, site.file, site.line));
  }
  ++gathering_votes_.threads;
  gathering_votes_.in_favour += vote ? 1 : 0;
  warp_->ready &= ~(1U << lane_);
  warp_->at_barrier |= 1U << lane_;
  suspend();
  return released_votes_;
}

void Block::release_barrier() {
  released_votes_ = std::exchange(gathering_votes_, {});
  for (Warp& warp : warps_) {
    warp.resting = std::exchange(warp.at_barrier, 0);
  }
}

void Block::sleep() {
  turns_since_sleep_ = 0;
  warp_->ready &= ~(1U << lane_);
  warp_->resting |= 1U << lane_;
  suspend();
}

void Block::note_write(bool changed) {
  if (changed) {
    progressed_ = true;
  } else if (++fruitless_writes_ == fruitless_writes_per_sleep) {
    fruitless_writes_ = 0;
    sleep();
  }
}

/// If no thread of the block can ever run again, some warp waits for lanes that went elsewhere.
void Block::check_for_stuck_threads() {
  if (std::ranges::any_of(warps_, [](const Warp& warp) { return warp.resting != 0; })) {
    return;
  }
  const auto stuck = std::ranges::find_if(warps_, [](const Warp& warp) { return warp.collecting != 0; });
  const unsigned mask = stuck->lanes[std::countr_zero(stuck->collecting)].mask;
  fail(fmt::format(
      "deadlock: in warp {}, the lanes {:#010x} are at shuffles, votes or __syncwarp (the first with "
      "the mask {:#010x}) and the lanes {:#010x} at __syncthreads",
      stuck - warps_.begin(), stuck->collecting, mask, stuck->at_barrier));
}

void Block::fail(const std::string& message) {
  fault_ = fmt::format("{}: {}", name(), message);
}

unsigned char* shared_memory() {
  return Block::running().shared_memory();
}

int lane() {
  return Block::running().lane();
}

std::int64_t collect(Collective operation, unsigned mask, std::int64_t value, int source) {
  return Block::running().collect(operation, mask, value, source);
}

BarrierVotes wait_at_barrier(bool vote, CallSite site) {
  return Block::running().wait_at_barrier(vote, site);
}

void sleep() {
  Block::running().sleep();
}

void note_write(bool changed) {
  Block::running().note_write(changed);
}

}  // namespace headrace::emulator
