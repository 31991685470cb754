// The quicksort beside CUB's two sorts. Each writes a sorted copy, and is timed until the host sees it done.
// CUB's temporary memory is allocated beforehand.
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <string>
#include <type_traits>

#include "core/kernel_tier.hpp"
#include "core/key_distributions.hpp"
#include "headrace/kernel/quicksort.hpp"

namespace headrace::bench {
namespace {

/// Points of a grid, to be ordered by x, then y, then z.
struct alignas(16) Point {
  std::uint32_t x;
  std::uint32_t y;
  std::uint64_t z;
};

struct Less {
  template <class Key>
  __device__ bool operator()(Key one, Key other) const {
    return one < other;
  }

  __device__ bool operator()(const Point& one, const Point& other) const {
    if (one.x != other.x) {
      return one.x < other.x;
    }
    return one.y != other.y ? one.y < other.y : one.z < other.z;
  }
};

template <class T>
struct Draw {
  View<T> values;
  Distribution distribution;

  __device__ void operator()(std::int64_t index) const {
    if constexpr (std::is_same_v<T, Point>) {
      const auto bits = key_at<std::uint64_t>(distribution, index, values.size());
      values[index] = {static_cast<std::uint32_t>(bits >> 54), static_cast<std::uint32_t>(bits % 1024), bits};
    } else {
      values[index] = key_at<T>(distribution, index, values.size());
    }
  }
};

template <class T>
bool same(GpuExecutor& gpu, View<T> ones, View<T> others) {
  Buffer<int> differ(gpu, 1);
  differ.fill_bytes(0);
  kernel::for_each(gpu, ones.size(), [=, flag = differ.data()] __device__(std::int64_t index) {
    if (Less()(ones[index], others[index]) || Less()(others[index], ones[index])) {
      *flag = 1;
    }
  });
  return differ.download().front() == 0;
}

template <class T>
void compare(Trial& trial, GpuExecutor& gpu, const std::string& name, Distribution distribution, int size) {
  Buffer<T> values(gpu, size);
  Buffer<T> ours(gpu, size);
  Buffer<T> theirs(gpu, size);
  kernel::for_each(gpu, size, Draw<T>{values.view(), distribution});
  const auto milliseconds = [&](const auto& sort) {
    return 1000 * trial.time(
                      [&] {
                        sort();
                        gpu.synchronize();
                      },
                      {.timed = 9});
  };
  Figure figure{.name = name, .unit = "ms", .lower_is_better = true};
  figure.value = milliseconds([&] { kernel::quicksort(gpu, values.view(), ours.view(), Less()); });

  const auto time_peer = [&](const char* peer, const auto& sort) {
    std::size_t bytes = 0;
    kernel::check(sort(nullptr, bytes), "plan a sort");
    Buffer<std::byte> room(gpu, static_cast<std::int64_t>(bytes));
    theirs.fill_bytes(0xff);
    figure.peers.push_back({peer, milliseconds([&] { kernel::check(sort(room.data(), bytes), "sort"); })});
    check_answer("the order differs from CUB's", same(gpu, ours.view(), theirs.view()));
  };
  time_peer("CUB merge", [&](void* room, std::size_t& bytes) {
    return cub::DeviceMergeSort::SortKeysCopy(room, bytes, values.data(), theirs.data(), size, Less(),
                                              gpu.activate());
  });
  if constexpr (std::is_integral_v<T>) {
    time_peer("CUB radix", [&](void* room, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortKeys(room, bytes, values.data(), theirs.data(), size, 0, 8 * sizeof(T),
                                            gpu.activate());
    });
  }
  trial.report(std::move(figure));
}

}  // namespace

void gpu_quicksort_distributions(Trial& trial) {
  Context context = trial.gpu();
  for (const Distribution distribution : all_distributions) {
    compare<std::uint32_t>(trial, context.gpu(), std::string(name_of(distribution)), distribution, 1 << 28);
  }
}

void gpu_quicksort_sizes(Trial& trial) {
  Context context = trial.gpu();
  for (const int bits : {16, 20, 24}) {
    compare<std::uint32_t>(trial, context.gpu(), "2^" + std::to_string(bits) + " keys of 32 bits",
                           Distribution::uniform, 1 << bits);
  }
  for (const int bits : {20, 24, 28}) {
    compare<std::uint64_t>(trial, context.gpu(), "2^" + std::to_string(bits) + " keys of 64 bits",
                           Distribution::uniform, 1 << bits);
  }
  compare<Point>(trial, context.gpu(), "2^26 points of 16 bytes", Distribution::uniform, 1 << 26);
}

}  // namespace headrace::bench
