// Working arrays that serve one chunk after another. Like all of headrace/kernel, this is not a stable
// interface.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace headrace::kernel {

/// Lets a Buffer or a PinnedBuffer hold `size` elements. If it must grow its contents are lost. It grows by
/// powers of two, though not past `ample`, since allocating stalls a GPU and so that the pool has few sizes.
template <class Owner, class Array>
void make_room(Owner& executor, Array& array, std::int64_t size, std::int64_t ample = INT64_MAX) {
  if (size > array.size()) {
    const auto rounded = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(size)));
    array = {};
    array = Array(executor, std::max(size, std::min(rounded, ample)));
  }
}

}  // namespace headrace::kernel
