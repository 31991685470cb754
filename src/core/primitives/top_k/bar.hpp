// The test that top_k's one pass makes of every value, on both devices.
#pragma once

#include <cstdint>

#include "core/primitives/ordered.hpp"
#include "core/primitives/top_k/kernels.hpp"

namespace headrace::primitives {

/// The bar for one stretch of `tie_stretch` values. Values that equal it pass as far as its own stretch, so
/// that an array of few different values gives no more candidates than any other.
template <Number T>
class Bar {
 public:
  HEADRACE_HOST_DEVICE Bar(Entries<T> bar, Order order, std::int64_t stretch_start)
      : order_(order), worst_(ordered(bar.values[bar.size() - 1], order)) {
    if (stretch_start > bar.indices[bar.size() - 1]) {
      shut_ = worst_ == 0;
      --worst_;
    }
  }

  /// Whether nothing can pass.
  HEADRACE_HOST_DEVICE bool shut() const { return shut_; }
  /// For a bar that is not shut.
  HEADRACE_HOST_DEVICE bool passes(T value) const { return ordered(value, order_) <= worst_; }

 private:
  Order order_;
  Word<T> worst_;
  bool shut_ = false;
};

}  // namespace headrace::primitives
