#pragma once

#include <functional>
#include <span>

#include "core/scheduler/ledger.hpp"
#include "headrace/kernel/scheduler.hpp"

namespace headrace::kernel::detail {

/// A worker whose chunks are computed elsewhere. It is not told when it is overtaken, since its rank stays
/// busy with the chunk. Both functions must heed the cancellation, which is requested when the run ends.
struct Proxy {
  /// Waits until the other end is ready. The team must be below -1.
  std::function<WorkerTraits(const Cancellation&)> join;
  std::function<Outcome(const Assignment&, const Cancellation&)> compute;
};

StreamReport run(Context& context, const Pace& pace, const AnyStream& stream, std::span<const Proxy> proxies);

}  // namespace headrace::kernel::detail
