#include "seq/match/approximate/letter_table.hpp"

#include <algorithm>
#include <bit>
#include <bitset>
#include <cstddef>

#include "seq/match/letter_match.hpp"

namespace headrace::seq::match::approximate {
namespace {

using ByteSet = std::bitset<256>;

ByteSet letters_in(const std::vector<std::string>& patterns) {
  ByteSet used;
  for (const std::string& pattern : patterns) {
    for (const char letter : pattern) {
      used.set(static_cast<unsigned char>(letter));
    }
  }
  return used;
}

int information_of(LetterRule rule, char letter) {
  constexpr std::array<int, 5> by_bases{LetterTable::plain_information, LetterTable::plain_information, 2, 1,
                                        0};
  return by_bases[rule == LetterRule::nucleotide ? std::popcount(bases_of(letter)) : 1];
}

}  // namespace

LetterTable::LetterTable(const std::vector<std::string>& patterns, LetterRule rule) {
  const ByteSet used = letters_in(patterns);
  std::vector<ByteSet> letters_by_class;
  for (unsigned byte = 0; byte < classes_.size(); ++byte) {
    ByteSet matching;
    for (std::size_t letter = 0; letter < letters_.size(); ++letter) {
      if (used[letter] && letter_matches(rule, static_cast<char>(letter), static_cast<char>(byte))) {
        matching.set(letter);
        letters_[letter].nibbles |= 1U << nibble_of(byte);
        letters_[letter].codes |= 1U << code_of(byte);
      }
    }
    const auto known = std::ranges::find(letters_by_class, matching);
    classes_[byte] = static_cast<std::uint8_t>(known - letters_by_class.begin());
    if (known == letters_by_class.end()) {
      letters_by_class.push_back(matching);
    }
  }
  class_count_ = static_cast<int>(letters_by_class.size());
  for (std::size_t letter = 0; letter < letters_.size(); ++letter) {
    letters_[letter].information = information_of(rule, static_cast<char>(letter));
    for (int index = 0; index < class_count_; ++index) {
      if (letters_by_class[index][letter]) {
        letters_[letter].classes.push_back(static_cast<std::uint8_t>(index));
      }
    }
  }
}

}  // namespace headrace::seq::match::approximate
