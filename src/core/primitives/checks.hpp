// The checks that the primitives make of their arguments. Each throws an InputError that names the function
// and the arguments:
//
//     require_same_size("scan", {"values", values}, {"results", results});
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "headrace/core/view.hpp"

namespace headrace::primitives {

/// An array under the name that the caller knows it by.
struct Argument {
  template <class T>
  Argument(std::string_view its_name, View<T> view) : Argument(its_name, bytes_of(view), sizeof(T)) {}

  /// For elements whose size is known only at run time. `require_whole_elements` checks it.
  Argument(std::string_view its_name, View<const std::byte> its_bytes, std::size_t its_element_bytes)
      : name(its_name), bytes(its_bytes), element_bytes(static_cast<std::int64_t>(its_element_bytes)) {}

  std::int64_t size() const { return bytes.size() / element_bytes; }

  std::string_view name;
  View<const std::byte> bytes;
  std::int64_t element_bytes;
};

/// The elements have at least a byte, and the array is not negative in size and ends where one of them does.
void require_whole_elements(std::string_view function, const Argument& array);

/// Both have whole elements, and equally many.
void require_same_size(std::string_view function, const Argument& first, const Argument& second);

/// They share no byte.
void require_apart(std::string_view function, const Argument& first, const Argument& second);

/// They share no byte, or are the very same memory.
void require_same_or_apart(std::string_view function, const Argument& first, const Argument& second);

}  // namespace headrace::primitives
