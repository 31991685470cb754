#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>

namespace headrace::seq {

/// Seeded numbers and letters, for a fixture to inherit.
class RandomText {
 public:
  explicit RandomText(std::uint64_t seed) : random_(seed) {}

  std::size_t below(std::size_t limit) { return random_() % limit; }

  std::string letters(std::string_view alphabet, std::size_t length) {
    std::string text(length, ' ');
    std::ranges::generate(text, [&] { return alphabet[below(alphabet.size())]; });
    return text;
  }

 private:
  std::mt19937_64 random_;
};

}  // namespace headrace::seq
