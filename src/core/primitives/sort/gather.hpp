#pragma once

#include <cstddef>
#include <cstdint>

#include "headrace/core/executor.hpp"
#include "headrace/core/view.hpp"

namespace headrace::sorting {

/// `to[place] = from[sources[place]]`, for values of any one size and alignment. There is at least one.
void gather(CpuExecutor& executor, View<const std::byte> from, View<const std::int64_t> sources,
            View<std::byte> to);
void gather(GpuExecutor& executor, View<const std::byte> from, View<const std::int64_t> sources,
            View<std::byte> to);

/// The greatest power of two that divides both addresses and the size of a value.
inline std::size_t common_alignment(const void* from, const void* to, std::size_t value_bytes) {
  const std::size_t all =
      reinterpret_cast<std::uintptr_t>(from) | reinterpret_cast<std::uintptr_t>(to) | value_bytes;
  return all & (~all + 1);
}

}  // namespace headrace::sorting
