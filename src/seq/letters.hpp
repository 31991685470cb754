// ASCII letter case, free of the locale and of <cctype>'s trouble with negative characters.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace headrace::seq {

constexpr char upper_case(char letter) {
  return letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
}

constexpr char lower_case(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

inline std::string upper_case(std::string_view text) {
  std::string upper(text);
  std::ranges::transform(upper, upper.begin(), [](char letter) { return upper_case(letter); });
  return upper;
}

/// A letter in either case, or the stop sign `*`.
constexpr bool is_residue(char character) {
  return static_cast<unsigned char>((character | 0x20) - 'a') < 26 || character == '*';
}

constexpr bool is_one_of(char letter, std::string_view set) {
  return set.find(letter) != std::string_view::npos;
}

}  // namespace headrace::seq
