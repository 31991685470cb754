#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "headrace/core/buffer.hpp"
#include "headrace/core/executor.hpp"
#include "headrace/core/numbers.hpp"
#include "headrace/core/view.hpp"

namespace headrace {

/// How many flags are not 0. It waits for the device.
std::int64_t count_flags(Executor& executor, View<const std::uint8_t> flags);

/// `compact` for elements whose size is known only at run time.
std::int64_t compact_bytes(Executor& executor, View<const std::byte> values, std::size_t element_bytes,
                           View<const std::uint8_t> flags, View<std::byte> kept);

/// Copies the values whose flag is not 0 to the front of `kept`, in their order, and returns how many they
/// are. It waits for the device. If they do not fit it throws InputError, having written nothing past `kept`.
template <class T>
  requires std::is_trivially_copyable_v<T>
std::int64_t compact(Executor& executor, InputView<T> values, View<const std::uint8_t> flags, View<T> kept) {
  return compact_bytes(executor, bytes_of(values), sizeof(T), flags, bytes_of(kept));
}

/// The same for the flags' own indices.
std::int64_t compact_indices(Executor& executor, View<const std::uint8_t> flags, View<std::int64_t> kept);
/// The same, into an array of just their number.
Buffer<std::int64_t> compact_indices(Executor& executor, View<const std::uint8_t> flags);

}  // namespace headrace
