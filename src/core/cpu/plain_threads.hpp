#pragma once

#include <cstdint>
#include <functional>

namespace headrace {

/// Calls `body(begin, end)` on disjoint ranges that cover [0, count), on the caller's thread and on others
/// that it starts for this loop. It passes on the first exception. A loop within a loop gets no more threads.
void run_on_plain_threads(int threads, std::int64_t count,
                          const std::function<void(std::int64_t, std::int64_t)>& body);

}  // namespace headrace
