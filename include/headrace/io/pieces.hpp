#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "headrace/core/executor.hpp"

namespace headrace::io {

/// Calls `make(piece)` on all threads, a few pieces each at a time, and `take` on their bytes in order.
template <class Make, class Take>
void for_pieces_in_order(CpuExecutor& cpu, std::int64_t pieces, const Make& make, const Take& take) {
  std::vector<std::string> made(4 * static_cast<std::size_t>(cpu.threads()));
  for (std::int64_t first = 0; first < pieces; first += std::ssize(made)) {
    cpu.cancellation().throw_if_requested();
    const std::int64_t count = std::min<std::int64_t>(std::ssize(made), pieces - first);
    cpu.parallel_for(count, 1, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t index = begin; index < end; ++index) {
        made[index] = make(first + index);
      }
    });
    for (std::int64_t index = 0; index < count; ++index) {
      take(made[index]);
    }
  }
}

}  // namespace headrace::io
