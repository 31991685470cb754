// From a division's columns to its distinct patterns.
#pragma once

#include <cstdint>
#include <vector>

#include "phylo/model/analysis.hpp"

namespace headrace::phylo {

/// The kinds of two-state character that were not collected, a bit for each.
namespace coding {
inline constexpr int all = 0;
inline constexpr int no_absence = 1;
inline constexpr int no_presence = 2;
inline constexpr int no_single_presence = 4;
inline constexpr int no_single_absence = 8;
inline constexpr int variable = no_absence | no_presence;
inline constexpr int no_singletons = no_single_presence | no_single_absence;
inline constexpr int informative = variable | no_singletons;
}  // namespace coding

struct Columns {
  const Alignment* alignment;
  std::vector<int> taxa;
  std::vector<int> characters;
  const std::vector<bool>* ordered;  ///< For each character of the alignment.
  int coding;
};

struct Patterns {
  std::vector<Part> parts{};
  std::int64_t characters = 0;
  std::vector<int> left_out{};  ///< Characters that the coding rules out.
};

/// Throws InputError if a part has more than 256 different sets of states.
Patterns find_patterns(const Columns& columns);

/// An ambiguous cell is shared among its states, and one that is wholly unknown adds `for_unknown` to each.
std::vector<double> count_states(const Part& part, double for_unknown);

}  // namespace headrace::phylo
