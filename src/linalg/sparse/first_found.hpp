#pragma once

#include <cstdint>
#include <optional>

#include "headrace/core/buffer.hpp"
#include "headrace/kernel/atomic.hpp"

namespace headrace::linalg {

/// The least place at which portable kernels find something.
class FirstFound {
 public:
  struct Link {
    std::uint64_t* first;

    /// It reads first, because millions of calls may have the same finding.
    HEADRACE_HOST_DEVICE void note(std::int64_t place) const {
      if (static_cast<std::uint64_t>(place) < kernel::atomic_load(*first)) {
        kernel::atomic_min(*first, place);
      }
    }
  };

  explicit FirstFound(Executor& executor) : first_(executor, 1) { first_.fill_bytes(0xff); }

  Link link() { return {first_.data()}; }

  /// It waits for the device.
  std::optional<std::int64_t> place() const {
    const auto first = static_cast<std::int64_t>(first_.download()[0]);
    return first < 0 ? std::nullopt : std::optional(first);
  }

 private:
  Buffer<std::uint64_t> first_;
};

}  // namespace headrace::linalg
