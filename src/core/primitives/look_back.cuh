// Tells each tile of a single pass the total of the tiles before it.
//
// The usual decoupled look-back (Merrill and Garland, 2016) adds up whatever happens to be ready, so its
// floating-point sums differ from run to run. Here what a tile adds up follows from its number alone:
//
//     tile = 1024 span + 32 group + place
//     before(tile) = (all earlier spans + the span's earlier groups) + the group's earlier tiles
//
// Each tile publishes its own total, the last of a group that of the group, and the last of a span that of
// everything so far. A warp reads the three terms at once, a lane to a tile and to a group. Only the spans
// form a chain, and its links are 1024 tiles apart.
#pragma once

#include <cstdint>

#include "core/primitives/warp.cuh"
#include "headrace/core/buffer.hpp"

namespace headrace::primitives {

/// A place for one total. Each half holds 32 of its bits under a mark that it has been written, so no fence
/// is needed. It starts as zeros.
class alignas(16) Mailbox {
 public:
  template <class State>
  __device__ void post(State state) {
    const std::uint64_t bits = same_bits<Word<State>>(state);
    const std::uint64_t low = written | (bits & half);
    const std::uint64_t high = written | (bits >> 32);
#ifdef __CUDA_ARCH__
    asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(this), "l"(low), "l"(high) : "memory");
#elif defined(HEADRACE_EMULATED_GPU)
    __stcg(&low_, low);
    __stcg(&high_, high);
#endif
  }

  /// A copy of what it holds now.
  __device__ Mailbox peek() const {
#ifdef __CUDA_ARCH__
    Mailbox copy;
    asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
                 : "=l"(copy.low_), "=l"(copy.high_)
                 : "l"(this)
                 : "memory");
    return copy;
#else
    return *this;
#endif
  }

  /// Waits for the total, unless an earlier `peek` has seen it.
  template <class State>
  __device__ State await(Mailbox seen) const {
    constexpr unsigned pause_nanoseconds = 100;
    while ((seen.low_ & seen.high_ & written) == 0) {
      __nanosleep(pause_nanoseconds);
      seen = peek();
    }
    return same_bits<State>(static_cast<Word<State>>((seen.high_ << 32) | (seen.low_ & half)));
  }

 private:
  static constexpr std::uint64_t written = std::uint64_t{1} << 32;
  static constexpr std::uint64_t half = written - 1;

  std::uint64_t low_ = 0;
  std::uint64_t high_ = 0;
};

/// For one launch, with a block for each tile.
class LookBack {
 public:
  /// The memory of a look-back over so many tiles.
  static Buffer<Mailbox> prepare(Executor& executor, std::int64_t tiles) {
    Buffer<Mailbox> boxes(executor, 1 + tiles + tiles / fan + tiles / (fan * fan));
    boxes.fill_bytes(0);
    return boxes;
  }

  LookBack(View<Mailbox> boxes, std::int64_t tiles)
      : tickets_(reinterpret_cast<unsigned*>(boxes.data())),
        tiles_(boxes.data() + 1),
        groups_(tiles_ + tiles),
        spans_(groups_ + tiles / fan) {}

  /// The block's tile, by way of a word of shared memory. Blocks may start in any order, so tiles are handed
  /// out as they do: then those that a tile waits for are running.
  __device__ unsigned take_tile(unsigned& shared) const {
    if (this_thread() == 0) {
      shared = atomicAdd(tickets_, 1U);
    }
    __syncthreads();
    return shared;
  }

  /// Whether later tiles count on this one to call `before`.
  __device__ static bool ends_group(unsigned tile) { return tile % fan == fan - 1; }

  /// Takes the total from the first thread.
  template <class State>
  __device__ void publish(unsigned tile, State total) const {
    if (this_thread() == 0) {
      tiles_[tile].post(total);
    }
  }

  /// The total of `start` and all earlier tiles. A whole warp calls it, once the tile's own is published.
  template <class Op>
  __device__ StateOf<Op> before(const Op& op, unsigned tile, StateOf<Op> total, StateOf<Op> start) const {
    const unsigned lane = this_lane();
    const unsigned group = tile / fan;
    const unsigned span = group / fan;
    const Reader tiles(tiles_ + group * fan, lane, lane < tile % fan);
    const Reader groups(groups_ + span * fan, lane, lane < group % fan);
    const Reader spans(spans_, span - 1, span > 0);

    const auto in_group = fold_lanes(op, tiles.await_or(op.identity()));
    const auto group_total = op.combine(in_group, total);
    if (lane == 0 && ends_group(tile)) {
      groups_[group].post(group_total);
    }
    const auto in_span = fold_lanes(op, groups.await_or(op.identity()));
    const auto before_span = spans.await_or(start);
    if (lane == 0 && ends_group(tile) && ends_group(group)) {
      spans_[span].post(op.combine(before_span, op.combine(in_span, group_total)));
    }
    return op.combine(op.combine(before_span, in_span), in_group);
  }

 private:
  static constexpr int fan = warp_size;

  /// Starts to read a mailbox, so that the three trips to memory overlap.
  class Reader {
   public:
    __device__ Reader(const Mailbox* boxes, unsigned index, bool wanted)
        : box_(wanted ? boxes + index : nullptr), seen_(wanted ? box_->peek() : Mailbox{}) {}

    template <class State>
    __device__ State await_or(State otherwise) const {
      return box_ != nullptr ? box_->await<State>(seen_) : otherwise;
    }

   private:
    const Mailbox* box_;
    Mailbox seen_;
  };

  unsigned* tickets_;
  Mailbox* tiles_;
  Mailbox* groups_;
  Mailbox* spans_;
};

}  // namespace headrace::primitives
