#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace headrace::seq {

/// A set of ASCII characters, against which text is checked a vector at a time.
class LetterSet {
 public:
  /// For each low half of a byte, a bit for each high half.
  using Rows = std::array<std::uint8_t, 16>;

  void add(char letter) { rows_[letter % 16] |= static_cast<std::uint8_t>(1U << (letter / 16)); }

  /// How many characters at the start of the text are in the set.
  std::size_t span(std::string_view text) const;

 private:
  alignas(16) Rows rows_{};
};

}  // namespace headrace::seq
