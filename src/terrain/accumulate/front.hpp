// A front of cells that moves in rounds, for files of portable kernels. It is the core's queue, but a CPU
// thread adds its cells in batches, and a GPU can give up.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "headrace/kernel/portable.hpp"
#include "headrace/kernel/work_queue.hpp"
#include "terrain/accumulate/network.hpp"

namespace headrace::terrain {

/// It must have room for all that one round adds.
using Front = kernel::WorkQueue<std::int32_t>;

#ifdef HEADRACE_COMPILING_FOR_GPU

using Later = kernel::Appender<std::int32_t>;

/// Calls `body(index, later)` for the indices below a count, which make the first round.
template <class Body>
void start_front(GpuExecutor& gpu, Front& front, std::int64_t count, Body body) {
  const Later first = front.appender();
  kernel::for_each(gpu, count, [=] HEADRACE_KERNEL(std::int64_t index) {
    Later later = first;
    body(index, later);
  });
}

/// Calls `body(item, later)` until no item is left. False if patience runs out first. A CPU thread takes
/// `grain` items or more, and calls `prefetch(item)` a little ahead.
template <class Prefetch, class Body>
bool advance_front(GpuExecutor& gpu, Front& front, const Patience& patience, std::int64_t /*grain*/,
                   Prefetch /*prefetch*/, Body body) {
  const auto step = [=] HEADRACE_KERNEL(std::int32_t item, Later later) { body(item, later); };
  for (kernel::QueueState state = front.state(); state.waiting() > 0; state = front.state()) {
    if (patience.is_spent(state.round)) {
      return false;
    }
    kernel::run_rounds(gpu, front.lists(), step, 0);
  }
  return true;
}

#else

class Batch {
 public:
  explicit Batch(kernel::Appender<std::int32_t> round) : round_(round) {}

  void push_back(std::int32_t item) {
    items_[count_++] = item;
    if (count_ == std::ssize(items_)) {
      flush();
    }
  }

  void flush() {
    const View<std::int32_t> room = round_.extend(count_);
    std::copy_n(items_.begin(), room.size(), room.begin());
    count_ = 0;
  }

 private:
  kernel::Appender<std::int32_t> round_;
  std::array<std::int32_t, 512> items_;
  std::int64_t count_ = 0;
};

using Later = Batch;

template <class Body>
void add_to_round(CpuExecutor& cpu, kernel::Appender<std::int32_t> round, std::int64_t count,
                  std::int64_t grain, const Body& body) {
  const auto take = [&](std::int64_t begin, std::int64_t end) {
    Batch later(round);
    for (std::int64_t index = begin; index < end; ++index) {
      if ((index - begin) % kernel::default_grain == 0) {
        cpu.cancellation().throw_if_requested();
      }
      body(index, later);
    }
    later.flush();
  };
  if (count <= grain) {
    take(0, count);
  } else {
    cpu.parallel_for(count, grain, take);
  }
}

template <class Body>
void start_front(CpuExecutor& cpu, Front& front, std::int64_t count, const Body& body) {
  add_to_round(cpu, front.appender(), count, kernel::default_grain, body);
}

template <class Prefetch, class Body>
bool advance_front(CpuExecutor& cpu, Front& front, const Patience& /*patience*/, std::int64_t grain,
                   const Prefetch& prefetch, const Body& body) {
  constexpr std::int64_t ahead = 12;
  for (const auto lists = front.lists(); !lists.items().empty(); lists.end_round()) {
    const View<const std::int32_t> items = lists.items();
    add_to_round(cpu, lists.appender(lists.state->round + 1), items.size(), grain,
                 [&](std::int64_t index, Batch& later) {
                   prefetch(items[std::min(index + ahead, items.size() - 1)]);
                   body(items[index], later);
                 });
  }
  return front.state().waiting() == 0;
}

#endif

}  // namespace headrace::terrain
