#include "core/kernel/container_kernels.hpp"

#include "headrace/core/buffer.hpp"
#include "headrace/kernel/atomic.hpp"
#include "headrace/kernel/portable.hpp"

namespace headrace::test {
namespace {

/// A number in the executor's memory that starts at 0.
class Counter {
 public:
  explicit Counter(Executor& executor) : buffer_(executor, 1) { buffer_.fill_bytes(0); }

  std::int64_t* place() { return buffer_.data(); }
  std::int64_t read() const { return buffer_.download().front(); }

 private:
  Buffer<std::int64_t> buffer_;
};

template <class T>
void take_into(kernel::ThisExecutor& executor, Tally<T>* tally, int first, int count) {
  kernel::for_each(executor, count, [=] HEADRACE_KERNEL(std::int64_t index) {
    const auto value = static_cast<T>(first + index);
    kernel::atomic_add(tally->sum, value);
    kernel::atomic_min(tally->least, value);
    kernel::atomic_max(tally->greatest, value);
    kernel::atomic_add(tally->replaced_sum, kernel::atomic_exchange(tally->last, value));
  });
}

}  // namespace

template <class DeviceExecutor>
void ContainerKernels<DeviceExecutor>::tally(DeviceExecutor& executor, Tally<std::int32_t>* tally, int first,
                                             int count) {
  take_into(executor, tally, first, count);
}

template <class DeviceExecutor>
void ContainerKernels<DeviceExecutor>::tally(DeviceExecutor& executor, Tally<std::uint64_t>* tally, int first,
                                             int count) {
  take_into(executor, tally, first, count);
}

template <class DeviceExecutor>
void ContainerKernels<DeviceExecutor>::tally(DeviceExecutor& executor, Tally<double>* tally, int first,
                                             int count) {
  take_into(executor, tally, first, count);
}

template <class DeviceExecutor>
void ContainerKernels<DeviceExecutor>::push_multiples(DeviceExecutor& executor, std::int64_t end, int factor,
                                                      kernel::Appender<std::int32_t> out) {
  kernel::for_each(executor, end, [=] HEADRACE_KERNEL(std::int64_t number) {
    if (number % factor == 0) {
      out.push_back(static_cast<std::int32_t>(number));
    }
  });
}

template <class DeviceExecutor>
void ContainerKernels<DeviceExecutor>::extend_runs(DeviceExecutor& executor, std::int64_t end,
                                                   kernel::Appender<std::int32_t> out) {
  kernel::for_each(executor, end, [=] HEADRACE_KERNEL(std::int64_t number) {
    for (std::int32_t& place : out.extend(number % 4)) {
      place = static_cast<std::int32_t>(number);
    }
  });
}

template <class DeviceExecutor>
void ContainerKernels<DeviceExecutor>::append_ones(DeviceExecutor& executor, std::int64_t count,
                                                   kernel::Appender<std::uint8_t> out) {
  kernel::for_each(executor, count / 16, [=] HEADRACE_KERNEL(std::int64_t /*index*/) {
    out.push_back(1);
    for (std::uint8_t& place : out.extend(15)) {
      place = 1;
    }
  });
}

template <class DeviceExecutor>
std::int64_t ContainerKernels<DeviceExecutor>::count_ones(DeviceExecutor& executor,
                                                          View<const std::uint8_t> bytes) {
  Counter ones(executor);
  kernel::for_each(executor, bytes.size(), [=, total = ones.place()] HEADRACE_KERNEL(std::int64_t index) {
    if (bytes[index] == 1) {
      kernel::atomic_add(*total, 1);
    }
  });
  return ones.read();
}

template <class DeviceExecutor>
std::int64_t ContainerKernels<DeviceExecutor>::search(DeviceExecutor& executor, Graph graph,
                                                      View<std::int32_t> distances,
                                                      kernel::WorkQueue<std::int32_t>& queue) {
  return kernel::drain(
      executor, queue, [=] HEADRACE_KERNEL(int vertex, kernel::Appender<std::int32_t> later) {
        const std::int32_t next = kernel::atomic_load(distances[vertex]) + 1;
        for (int edge = graph.offsets[vertex]; edge < graph.offsets[vertex + 1]; ++edge) {
          if (kernel::atomic_compare_exchange(distances[graph.neighbours[edge]], -1, next) == -1) {
            later.push_back(graph.neighbours[edge]);
          }
        }
      });
}

template <class DeviceExecutor>
std::int64_t ContainerKernels<DeviceExecutor>::count(DeviceExecutor& executor, View<const std::int64_t> keys,
                                                     Counts& counts) {
  Counter added(executor);
  std::int64_t* const total = added.place();
  kernel::for_each(executor, keys.size(), [=, map = counts.view()] HEADRACE_KERNEL(std::int64_t index) {
    if (const auto [value, is_new] = map.insert(keys[index]); value != nullptr) {
      kernel::atomic_add(*value, 1);
      kernel::atomic_add(*total, is_new ? 1 : 0);
    }
  });
  return added.read();
}

template <class DeviceExecutor>
void ContainerKernels<DeviceExecutor>::look_up(DeviceExecutor& executor, Counts& counts,
                                               View<std::int64_t> keys_to_values) {
  const auto map = counts.view();
  kernel::for_each(executor, keys_to_values.size(), [=] HEADRACE_KERNEL(std::int64_t index) {
    const std::int64_t* const value = map.find(keys_to_values[index]);
    keys_to_values[index] = value != nullptr ? *value : -1;
  });
}

template <class DeviceExecutor>
std::int64_t ContainerKernels<DeviceExecutor>::erase(DeviceExecutor& executor, View<const std::int64_t> keys,
                                                     Counts& counts) {
  Counter erased(executor);
  std::int64_t* const total = erased.place();
  kernel::for_each(executor, keys.size(), [=, map = counts.view()] HEADRACE_KERNEL(std::int64_t index) {
    kernel::atomic_add(*total, map.erase(keys[index]) ? 1 : 0);
  });
  return erased.read();
}

template <class DeviceExecutor>
void ContainerKernels<DeviceExecutor>::rebuild(DeviceExecutor& executor, Counts& counts,
                                               std::int64_t capacity) {
  kernel::rebuild(executor, counts, capacity);
}

template <class DeviceExecutor>
std::int64_t ContainerKernels<DeviceExecutor>::fill_and_count(DeviceExecutor& executor, std::int64_t end) {
  kernel::HashMap<std::uint32_t, std::uint32_t> complements(executor, end);
  const auto map = complements.view();
  kernel::for_each(executor, end, [=] HEADRACE_KERNEL(std::int64_t index) {
    map.insert(static_cast<std::uint32_t>(index), ~static_cast<std::uint32_t>(index));
  });
  Counter right(executor);
  std::int64_t* const total = right.place();
  kernel::for_each_entry(executor, complements, [=] HEADRACE_KERNEL(std::uint32_t key, std::uint32_t& value) {
    if (value == ~key && map.find(key) == &value) {
      kernel::atomic_add(*total, 1);
    }
  });
  return right.read();
}

template struct ContainerKernels<kernel::ThisExecutor>;

}  // namespace headrace::test
