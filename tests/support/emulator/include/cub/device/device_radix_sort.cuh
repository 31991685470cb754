// Stands in for CUB's radix sort. One thread sorts, in the order that CUB documents and by the given bits
// only.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <type_traits>
#include <vector>

namespace cub {

struct NullType {};

template <class T>
struct DoubleBuffer {
  DoubleBuffer(T* current, T* alternate) : d_buffers{current, alternate} {}

  T* Current() { return d_buffers[selector]; }

  T* d_buffers[2];
  int selector = 0;
};

class DeviceRadixSort {
 public:
  template <class Key, class Value>
  static cudaError_t SortPairs(void* memory, std::size_t& bytes, const Key* keys, Key* sorted_keys,
                               const Value* values, Value* sorted_values, std::int64_t count, int begin_bit,
                               int end_bit, cudaStream_t stream) {
    if (keys == sorted_keys || (values != nullptr && values == sorted_values)) {
      return cudaErrorInvalidValue;
    }
    return queue(memory, bytes, stream, keys, sorted_keys, values, sorted_values, count, begin_bit, end_bit);
  }

  template <class Key>
  static cudaError_t SortKeys(void* memory, std::size_t& bytes, const Key* keys, Key* sorted_keys,
                              std::int64_t count, int begin_bit, int end_bit, cudaStream_t stream) {
    return SortPairs<Key, NullType>(memory, bytes, keys, sorted_keys, nullptr, nullptr, count, begin_bit,
                                    end_bit, stream);
  }

  /// The result changes sides with every 8 bits.
  template <class Key, class Value>
  static cudaError_t SortPairs(void* memory, std::size_t& bytes, DoubleBuffer<Key>& keys,
                               DoubleBuffer<Value>& values, std::int64_t count, int begin_bit, int end_bit,
                               cudaStream_t stream) {
    const Key* const old_keys = keys.Current();
    const Value* const old_values = values.Current();
    const int change = memory == nullptr ? 0 : (end_bit - begin_bit + 7) / 8 % 2;
    keys.selector ^= change;
    values.selector ^= change;
    return queue(memory, bytes, stream, old_keys, keys.Current(), old_values, values.Current(), count,
                 begin_bit, end_bit);
  }

  template <class Key>
  static cudaError_t SortKeys(void* memory, std::size_t& bytes, DoubleBuffer<Key>& keys, std::int64_t count,
                              int begin_bit, int end_bit, cudaStream_t stream) {
    DoubleBuffer<NullType> none(nullptr, nullptr);
    return SortPairs(memory, bytes, keys, none, count, begin_bit, end_bit, stream);
  }

 private:
  template <class Key>
  static std::uint64_t digits(Key key, int begin_bit, int end_bit) {
    using Word = std::conditional_t<sizeof(Key) == 4, std::uint32_t, std::uint64_t>;
    constexpr Word sign = ~(~Word{0} >> 1);
    Word word = std::bit_cast<Word>(key == 0 ? Key{0} : key);
    if (std::is_signed_v<Key>) {
      word ^= std::is_floating_point_v<Key> && word >= sign ? ~Word{0} : sign;
    }
    return std::uint64_t{word} >> begin_bit << (64 - (end_bit - begin_bit));
  }

  static std::vector<std::size_t> stable_order(const std::vector<std::uint64_t>& words) {
    std::vector<std::size_t> order(words.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t index) { return words[index]; });
    return order;
  }

  template <class T>
  static void permute(const T* from, T* to, const std::vector<std::size_t>& order) {
    const std::vector<T> copy(from, from + order.size());
    std::ranges::transform(order, to, [&](std::size_t index) { return copy[index]; });
  }

  template <class Key, class Value>
  static cudaError_t queue(void* memory, std::size_t& bytes, cudaStream_t stream, const Key* keys,
                           Key* sorted_keys, const Value* values, Value* sorted_values, std::int64_t count,
                           int begin_bit, int end_bit) {
    if (begin_bit < 0 || begin_bit >= end_bit || end_bit > 8 * int{sizeof(Key)}) {
      return cudaErrorInvalidValue;
    }
    if (memory == nullptr) {
      bytes = 1;
      return cudaSuccess;
    }
    const cudaLaunchConfig_t one_thread{.gridDim = dim3(1), .blockDim = dim3(1), .stream = stream};
    return headrace::emulator::launch(one_thread, nullptr, [=] {
      std::vector<std::uint64_t> words(count);
      std::transform(keys, keys + count, words.begin(),
                     [&](Key key) { return digits(key, begin_bit, end_bit); });
      const std::vector<std::size_t> order = stable_order(words);
      permute(keys, sorted_keys, order);
      if constexpr (!std::is_same_v<Value, NullType>) {
        permute(values, sorted_values, order);
      }
    });
  }
};

}  // namespace cub
