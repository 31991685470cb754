// Work that makes more work. Like all of headrace/kernel, this is not a stable interface.
//
//     kernel::WorkQueue<int> queue(executor, vertices);
//     queue.push(source);
//     kernel::drain(executor, queue, [=] HEADRACE_KERNEL(int vertex, kernel::Appender<int> later) {
//       ... later.push_back(neighbour); ...
//     });
//
// Items are taken in rounds. What a round pushes is the next round, which sees all that the earlier ones
// wrote.
#pragma once

#include <cstdint>
#include <string>

#include "headrace/core/buffer.hpp"
#include "headrace/core/error.hpp"
#include "headrace/core/executor.hpp"
#include "headrace/core/view.hpp"
#include "headrace/kernel/portable.hpp"
#include "headrace/kernel/vector.hpp"

namespace headrace::kernel {

/// Rounds take turns at two lists.
struct QueueState {
  std::int64_t round = 0;
  std::int64_t counts[2] = {};

  HEADRACE_HOST_DEVICE std::int64_t waiting() const { return counts[round % 2]; }
};

/// A queue as its kernels see it.
template <class T>
struct QueueLists {
  View<T> lists;
  QueueState* state;

  HEADRACE_HOST_DEVICE std::int64_t capacity() const { return lists.size() / 2; }
  HEADRACE_HOST_DEVICE View<T> list(std::int64_t round) const {
    return lists.subview(round % 2 * capacity(), capacity());
  }
  HEADRACE_HOST_DEVICE Appender<T> appender(std::int64_t round) const {
    return {list(round), &state->counts[round % 2]};
  }
  /// None of a round that has overflowed, so that the queue stands still until the host looks.
  HEADRACE_HOST_DEVICE View<const T> items() const {
    return list(state->round).subview(0, state->waiting() <= capacity() ? state->waiting() : 0);
  }
  HEADRACE_HOST_DEVICE void end_round() const { state->counts[state->round++ % 2] = 0; }
};

/// It lives in an executor's memory, and must not outlive that.
template <class T>
class WorkQueue {
 public:
  /// `capacity` is the most items in one round.
  WorkQueue(Executor& executor, std::int64_t capacity)
      : executor_(&executor), lists_(executor, 2 * capacity), state_(executor, 1) {
    clear();
  }

  std::int64_t capacity() const { return lists_.size() / 2; }
  void clear() { state_.fill_bytes(0); }

  /// For a kernel that pushes the first round.
  Appender<T> appender() { return lists().appender(0); }

  /// The same from the host. It waits for the device.
  void push(View<const T> host) {
    QueueState now = state();
    const std::int64_t before = now.counts[0];
    now.counts[0] += host.size();
    check_room(now);
    if (!host.empty()) {
      executor_->upload(lists_.data() + before, host.data(),
                        static_cast<std::size_t>(host.size()) * sizeof(T));
      state_.upload({&now, 1});
    }
  }

  void push(const T& item) { push(View<const T>(&item, 1)); }

  QueueLists<T> lists() { return {lists_.view(), state_.data()}; }

  /// Waits for the device. Throws ResourceError if the round that is next did not fit.
  QueueState state() const {
    const QueueState now = state_.download().front();
    check_room(now);
    return now;
  }

 private:
  void check_room(const QueueState& now) const {
    if (now.waiting() > capacity()) {
      throw ResourceError("a work queue with room for " + std::to_string(capacity()) +
                          " items a round was given " + std::to_string(now.waiting()));
    }
  }

  Executor* executor_;
  Buffer<T> lists_;
  Buffer<QueueState> state_;
};

/// Runs the next round, and perhaps more.
template <class T, class Body>
void run_rounds(CpuExecutor& cpu, QueueLists<T> queue, const Body& body, std::int64_t grain) {
  constexpr int most_rounds = 64;
  for (int round = 0; round < most_rounds && !queue.items().empty(); ++round) {
    cpu.cancellation().throw_if_requested();
    const View<const T> items = queue.items();
    const Appender<T> later = queue.appender(queue.state->round + 1);
    for_each(cpu, items.size(), [=](std::int64_t index) { body(items[index], later); }, grain);
    queue.end_round();
  }
}

#ifdef HEADRACE_COMPILING_FOR_GPU

inline constexpr int queue_threads = 256;

template <class T, class Body>
__global__ void __launch_bounds__(queue_threads) wide_round(QueueLists<T> queue, Body body) {
  const View<const T> items = queue.items();
  const Appender<T> later = queue.appender(queue.state->round + 1);
  for (std::int64_t index = std::int64_t{blockIdx.x} * queue_threads + threadIdx.x; index < items.size();
       index += std::int64_t{gridDim.x} * queue_threads) {
    body(items[index], later);
  }
}

/// One block ends the wide round. While rounds stay small it runs them too, with the state in its shared
/// memory, so that a long thin chain of work costs barriers and not launches.
template <class T, class Body>
__global__ void __launch_bounds__(queue_threads) narrow_rounds(QueueLists<T> queue, Body body) {
  constexpr int most_rounds = 1024;
  const QueueLists<T> local{queue.lists, shared_memory<QueueState>()};
  if (threadIdx.x == 0) {
    *local.state = *queue.state;
    if (!local.items().empty()) {
      local.end_round();
    }
  }
  __syncthreads();
  for (int round = 0; round < most_rounds; ++round) {
    const View<const T> items = local.items();
    if (items.empty() || items.size() > queue_threads) {
      break;
    }
    if (threadIdx.x < items.size()) {
      body(items[threadIdx.x], local.appender(local.state->round + 1));
    }
    __syncthreads();
    if (threadIdx.x == 0) {
      local.end_round();
    }
    __syncthreads();
  }
  if (threadIdx.x == 0) {
    *queue.state = *local.state;
  }
}

/// The kernels read the rounds' sizes themselves, so several are queued before the host waits.
template <class T, class Body>
void run_rounds(GpuExecutor& gpu, QueueLists<T> queue, const Body& body, std::int64_t /*grain*/) {
  constexpr int wide_rounds = 8;
  const int blocks = resident_blocks(gpu, wide_round<T, Body>, queue_threads);
  gpu.cancellation().throw_if_requested();
  for (int round = 0; round < wide_rounds; ++round) {
    launch(gpu, wide_round<T, Body>, {.blocks = blocks, .threads = queue_threads}, queue, body);
    launch(gpu, narrow_rounds<T, Body>, {.threads = queue_threads, .shared_bytes = sizeof(QueueState)}, queue,
           body);
  }
}

#endif

/// Calls `body(item, appender)` for every item, those that it pushes too, and returns the number of rounds.
/// It waits for the device, and leaves the queue empty. If a round does not fit it throws ResourceError
/// before that round begins, and the queue needs a `clear`. `grain` is as for `for_each`.
template <class DeviceExecutor, class T, class Body>
std::int64_t drain(DeviceExecutor& executor, WorkQueue<T>& queue, const Body& body,
                   std::int64_t grain = 256) {
  QueueState state = queue.state();
  while (state.waiting() > 0) {
    run_rounds(executor, queue.lists(), body, grain);
    state = queue.state();
  }
  queue.clear();
  return state.round;
}

}  // namespace headrace::kernel
