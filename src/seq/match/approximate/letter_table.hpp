#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "headrace/core/view.hpp"
#include "seq/match/engine.hpp"

namespace headrace::seq::match::approximate {

/// The filters see only some bits of a byte, which can make a match but never hide one. Both choices tell the
/// four bases apart, and ignore case.
inline constexpr int nibble_values = 16;
inline constexpr int code_values = 4;

HEADRACE_HOST_DEVICE constexpr unsigned nibble_of(unsigned byte) {
  return byte % nibble_values;
}

HEADRACE_HOST_DEVICE constexpr unsigned code_of(unsigned byte) {
  return byte / 2 % code_values;
}

/// What each letter of a set of patterns matches, in the terms of each stage.
class LetterTable {
 public:
  struct Letter {
    std::vector<std::uint8_t> classes;
    unsigned nibbles = 0;  ///< A set, as bits.
    unsigned codes = 0;    ///< The same.
    /// How much a match says, in quarters of what a plain letter's does. N says nothing.
    int information = 0;
  };

  static constexpr int plain_information = 4;

  LetterTable(const std::vector<std::string>& patterns, LetterRule rule);

  const Letter& operator[](char letter) const { return letters_[static_cast<unsigned char>(letter)]; }

  /// For each byte of a text. The patterns cannot tell the bytes of one class apart.
  const std::array<std::uint8_t, 256>& classes() const { return classes_; }
  int class_count() const { return class_count_; }

 private:
  std::array<Letter, 256> letters_;
  std::array<std::uint8_t, 256> classes_{};
  int class_count_ = 0;
};

}  // namespace headrace::seq::match::approximate
