// Numbers in the words of a text.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "linalg/formats/contents.hpp"

namespace headrace::linalg {

inline bool is_digit(char character) {
  return character >= '0' && character <= '9';
}

inline bool is_gap(char character) {
  return character == ' ' || character == '\t';
}

/// A word that is a real, also as Fortran writes them: `1.5D+03` or `1.5-103`. It may be NaN or infinite.
std::optional<double> to_real(std::string_view word);
/// The same for one with a decimal comma.
std::optional<double> to_real_with_comma(std::string_view word);
/// A word that is a whole number, also if it is written as a real.
std::optional<std::int64_t> to_whole(std::string_view word);

/// Throws InputError unless the word is a finite real.
double finite_real(const Place& place, std::string_view word, bool may_have_comma = false);
/// Takes a whole number that is not negative off a line. `what` completes "expected ...".
std::int64_t take_count(const Place& place, std::string_view& line, std::string_view what);

}  // namespace headrace::linalg
