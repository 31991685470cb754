// What each device does for compact. There is at least one flag. The keeping functions return how many are
// set, and write nothing past the room that they are given.
#pragma once

#include <cstddef>
#include <cstdint>

#include "headrace/core/executor.hpp"
#include "headrace/core/view.hpp"

namespace headrace::primitives {

using Flags = View<const std::uint8_t>;

struct Elements {
  View<const std::byte> values;
  View<std::byte> kept;
  std::int64_t bytes;  ///< Of each.

  std::int64_t room() const { return kept.size() / bytes; }

  /// The greatest power of two, up to 16, in which they can be moved by aligned loads and stores.
  int alignment() const {
    const std::uintptr_t bits = reinterpret_cast<std::uintptr_t>(values.data()) |
                                reinterpret_cast<std::uintptr_t>(kept.data()) | bytes | 16;
    return static_cast<int>(bits & -bits);
  }
};

std::int64_t count_set(CpuExecutor& cpu, Flags flags);
std::int64_t count_set(GpuExecutor& gpu, Flags flags);

std::int64_t keep_elements(CpuExecutor& cpu, Flags flags, const Elements& elements);
std::int64_t keep_elements(GpuExecutor& gpu, Flags flags, const Elements& elements);

std::int64_t keep_indices(CpuExecutor& cpu, Flags flags, View<std::int64_t> kept);
std::int64_t keep_indices(GpuExecutor& gpu, Flags flags, View<std::int64_t> kept);

}  // namespace headrace::primitives
