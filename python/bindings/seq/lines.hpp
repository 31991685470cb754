// Taking apart the text that `find` and `grep` print. It is theirs, so it is well formed.
#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

namespace headrace::python {

/// Removes the text up to a separator, and that too.
inline std::string_view take_first(std::string_view& text, char separator) {
  const std::string_view field = text.substr(0, text.find(separator));
  text = text.substr(field.size() + 1);
  return field;
}

/// The same from the end.
inline std::string_view take_last(std::string_view& text, char separator) {
  const std::size_t place = text.rfind(separator);
  const std::string_view field = text.substr(place + 1);
  text = text.substr(0, place);
  return field;
}

inline std::int64_t number_in(std::string_view field) {
  std::int64_t number = 0;
  std::from_chars(std::to_address(field.begin()), std::to_address(field.end()), number);
  return number;
}

}  // namespace headrace::python
