// The letter rules, one letter at a time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "seq/letters.hpp"
#include "seq/match/engine.hpp"

namespace headrace::seq::match {

/// The IUPAC letter of each set of bases, in which A, C, G and T are the bits from the lowest up.
inline constexpr std::string_view iupac_letters = "-ACMGRSVTWYHKDBN";
inline constexpr unsigned all_bases = 15;

/// The set of bases that a letter stands for. Empty unless it is an IUPAC letter or U, in either case.
inline unsigned bases_of(char letter) {
  static constexpr std::array<std::uint8_t, 256> sets = [] {
    std::array<std::uint8_t, 256> table{};
    for (std::size_t set = 1; set < iupac_letters.size(); ++set) {
      table[static_cast<unsigned char>(iupac_letters[set])] = static_cast<std::uint8_t>(set);
      table[static_cast<unsigned char>(lower_case(iupac_letters[set]))] = static_cast<std::uint8_t>(set);
    }
    table['U'] = table['T'];
    table['u'] = table['T'];
    return table;
  }();
  return sets[static_cast<unsigned char>(letter)];
}

inline bool is_one_base(unsigned set) {
  return set != 0 && (set & (set - 1)) == 0;
}

inline bool letter_matches(LetterRule rule, char letter, char byte) {
  if (rule == LetterRule::nucleotide) {
    const unsigned wanted = bases_of(letter);
    const unsigned found = bases_of(byte);
    return wanted == all_bases || (is_one_base(found) && (wanted & found) != 0);
  }
  return rule == LetterRule::exact ? letter == byte : upper_case(letter) == upper_case(byte);
}

}  // namespace headrace::seq::match
