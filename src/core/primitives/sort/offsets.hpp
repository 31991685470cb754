// The rule for the offsets of segments, which each device checks where they are.
#pragma once

#include <cstdint>

#include "headrace/core/executor.hpp"
#include "headrace/core/view.hpp"

namespace headrace::sorting {

HEADRACE_HOST_DEVICE inline bool is_bad_offset(View<const std::int64_t> offsets, std::int64_t index,
                                               std::int64_t keys) {
  const std::int64_t offset = offsets[index];
  const bool follows = index == 0 ? offset == 0 : offset >= offsets[index - 1];
  const bool fits = index == offsets.size() - 1 ? offset == keys : offset <= keys;
  return !follows || !fits;
}

/// Throws an InputError that says what is wrong with this offset, which is the first bad one.
[[noreturn]] void refuse_offset(Executor& executor, View<const std::int64_t> offsets, std::int64_t index,
                                std::int64_t keys);

}  // namespace headrace::sorting
