#include "core/primitives/checks.hpp"

#include <fmt/core.h>

#include <functional>

#include "headrace/core/error.hpp"

namespace headrace::primitives {
namespace {

bool overlap(View<const std::byte> first, View<const std::byte> second) {
  const std::less<> before;
  return !first.empty() && !second.empty() && before(first.begin(), second.end()) &&
         before(second.begin(), first.end());
}

}  // namespace

void require_whole_elements(std::string_view function, const Argument& array) {
  if (array.element_bytes <= 0) {
    throw InputError(fmt::format("{}: an element of '{}' must have at least one byte", function, array.name));
  }
  if (array.bytes.size() < 0) {
    throw InputError(fmt::format("{}: '{}' has a negative size", function, array.name));
  }
  if (array.bytes.size() % array.element_bytes != 0) {
    throw InputError(fmt::format("{}: '{}' has {} bytes, which is no whole number of {}-byte elements",
                                 function, array.name, array.bytes.size(), array.element_bytes));
  }
}

void require_same_size(std::string_view function, const Argument& first, const Argument& second) {
  require_whole_elements(function, first);
  require_whole_elements(function, second);
  if (first.size() != second.size()) {
    throw InputError(fmt::format("{}: '{}' and '{}' must have the same size, but have {} and {} elements",
                                 function, first.name, second.name, first.size(), second.size()));
  }
}

void require_apart(std::string_view function, const Argument& first, const Argument& second) {
  if (overlap(first.bytes, second.bytes)) {
    throw InputError(fmt::format("{}: '{}' and '{}' must not overlap", function, first.name, second.name));
  }
}

void require_same_or_apart(std::string_view function, const Argument& first, const Argument& second) {
  const bool same = first.bytes.data() == second.bytes.data() && first.bytes.size() == second.bytes.size();
  if (!same && overlap(first.bytes, second.bytes)) {
    throw InputError(fmt::format("{}: '{}' and '{}' overlap, but are not the same array", function,
                                 first.name, second.name));
  }
}

}  // namespace headrace::primitives
