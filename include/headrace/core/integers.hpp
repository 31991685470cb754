// Integer arithmetic for sizes.
#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "headrace/core/error.hpp"
#include "headrace/core/view.hpp"

namespace headrace {

/// The quotient rounded up, for `value` >= 0 and `divisor` > 0. It cannot overflow.
template <std::integral A, std::integral B>
HEADRACE_HOST_DEVICE constexpr std::common_type_t<A, B> ceil_div(A value, B divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}

/// The least multiple of `step` that is not below `value`, for `value` >= 0 and `step` > 0.
template <std::integral A, std::integral B>
HEADRACE_HOST_DEVICE constexpr std::common_type_t<A, B> round_up(A value, B step) {
  return ceil_div(value, step) * step;
}

/// The same number in another type. Throws ResourceError, naming `what`, if it does not fit.
template <std::integral To, std::integral From>
constexpr To narrow(From value, std::string_view what = "a size") {
  if (!std::in_range<To>(value)) {
    throw ResourceError(std::string(what) + " is out of range: " + std::to_string(value));
  }
  return static_cast<To>(value);
}

}  // namespace headrace
