#include "core/primitives/sort/gpu_cub.hpp"

#include <algorithm>
#include <cassert>
#include <cub/device/device_radix_sort.cuh>
#include <type_traits>

#include "headrace/kernel/cuda.cuh"

namespace headrace::sorting {
namespace {

/// Calls CUB once to learn how much memory it needs, and again with that.
template <class Value, class... Arguments>
void call(GpuExecutor& gpu, Bits bits, Arguments&&... arguments) {
  std::size_t bytes = 0;
  const auto attempt = [&](void* memory) {
    if constexpr (std::is_same_v<Value, cub::NullType>) {
      return cub::DeviceRadixSort::SortKeys(memory, bytes, arguments..., bits.begin, bits.end,
                                            gpu.activate());
    } else {
      return cub::DeviceRadixSort::SortPairs(memory, bytes, arguments..., bits.begin, bits.end,
                                             gpu.activate());
    }
  };
  kernel::check(attempt(nullptr), "plan a radix sort");
  Buffer<std::byte> memory(gpu, std::max<std::int64_t>(static_cast<std::int64_t>(bytes), 1));
  kernel::check(attempt(memory.data()), "start a radix sort");
}

/// An array and a spare one, between which CUB moves it to and fro.
template <class T>
class Twin {
 public:
  Twin(GpuExecutor& gpu, View<T> home)
      : home_(home), spare_(gpu, home.size()), both_(home.data(), spare_.data()) {}

  cub::DoubleBuffer<T>& both() { return both_; }

  void bring_home(GpuExecutor& gpu) {
    copy_bytes(gpu, bytes_of(View<T>(both_.Current(), home_.size())), bytes_of(home_));
  }

 private:
  View<T> home_;
  Buffer<T> spare_;
  cub::DoubleBuffer<T> both_;
};

template <class Size, class Key, class Value>
void sort_in_place(GpuExecutor& gpu, View<Key> keys, View<Value> values, Bits bits) {
  Twin<Key> key_twin(gpu, keys);
  if constexpr (std::is_same_v<Value, cub::NullType>) {
    call<Value>(gpu, bits, key_twin.both(), static_cast<Size>(keys.size()));
  } else {
    Twin<Value> value_twin(gpu, values);
    call<Value>(gpu, bits, key_twin.both(), value_twin.both(), static_cast<Size>(keys.size()));
    value_twin.bring_home(gpu);
  }
  key_twin.bring_home(gpu);
}

template <class Size, class Key, class Value>
void sort_as(GpuExecutor& gpu, const Job<primitives::Word<Key>>& job, Bits bits) {
  const auto keys = view_as<const Key>(job.keys);
  const auto sorted_keys = view_as<Key>(job.sorted_keys);
  const auto values = view_as<const Value>(job.values);
  const auto sorted_values = view_as<Value>(job.sorted_values);
  const bool apart =
      keys.data() != sorted_keys.data() && (values.empty() || values.data() != sorted_values.data());
  if (!apart || bits.passes() == 0) {
    copy_bytes(gpu, bytes_of(keys), bytes_of(sorted_keys));
    copy_bytes(gpu, job.values, job.sorted_values);
    if (bits.passes() > 0) {
      sort_in_place<Size>(gpu, sorted_keys, sorted_values, bits);
    }
  } else if constexpr (std::is_same_v<Value, cub::NullType>) {
    call<Value>(gpu, bits, keys.data(), sorted_keys.data(), static_cast<Size>(keys.size()));
  } else {
    call<Value>(gpu, bits, keys.data(), sorted_keys.data(), values.data(), sorted_values.data(),
                static_cast<Size>(keys.size()));
  }
}

template <class Key, class Value>
void sort_with(GpuExecutor& gpu, const Job<primitives::Word<Key>>& job, Bits bits, const Tuning& tuning) {
  // With 32-bit sizes, the kernel for unsigned keys alone needs more registers and is slower.
  constexpr bool unsigned_alone = std::is_unsigned_v<Key> && std::is_same_v<Value, cub::NullType>;
  if constexpr (sizeof(Key) == 8 || unsigned_alone) {
    sort_as<std::int64_t, Key, Value>(gpu, job, bits);
  } else if (job.size() <= tuning.most_narrow_keys) {
    sort_as<std::uint32_t, Key, Value>(gpu, job, bits);
  } else {
    assert(std::is_unsigned_v<Key>);
    sort_as<std::int64_t, std::uint32_t, Value>(gpu, job, bits);
  }
}

}  // namespace

template <class Key>
void cub_sort(GpuExecutor& gpu, const Job<primitives::Word<Key>>& job, Bits bits, const Tuning& tuning) {
  if (job.values.empty()) {
    sort_with<Key, cub::NullType>(gpu, job, bits, tuning);
  } else if (job.value_bytes == 4) {
    sort_with<Key, std::uint32_t>(gpu, job, bits, tuning);
  } else {
    sort_with<Key, std::uint64_t>(gpu, job, bits, tuning);
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HEADRACE_INSTANTIATE(Key) \
  template void cub_sort<Key>(GpuExecutor&, const Job<primitives::Word<Key>>&, Bits, const Tuning&);
// NOLINTEND(bugprone-macro-parentheses)
HEADRACE_FOR_EACH_NUMBER(HEADRACE_INSTANTIATE)

}  // namespace headrace::sorting
