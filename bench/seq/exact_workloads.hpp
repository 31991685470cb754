// Texts and patterns for the benchmarks of exact matching. Each is made once, and is the same on every
// machine.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "seq/match/engine.hpp"

namespace headrace::bench {

struct ExactWorkload {
  std::vector<std::string> patterns;
  seq::match::LetterRule rule = seq::match::LetterRule::exact;
  std::string text;
  std::vector<seq::match::Occurrence> planted;  ///< In order. Others may occur by chance.

  /// Fails the benchmark unless all that was found in the text's first bytes is there, with all that was
  /// planted.
  void check(const std::vector<seq::match::Occurrence>& found, std::int64_t bytes) const;
};

/// 1 GB of lines whose words are drawn from UniProt's headers, as often as they occur there. The 10,000
/// patterns of 8 to 32 bytes are cut from more such lines, so that they are full of the text's own words, but
/// none is so common as to occur in its first 4 MB by chance.
const ExactWorkload& text_workload();

/// The same lines, with 10,000 patterns of random letters, which share little with them.
const ExactWorkload& foreign_workload();

/// 1 Gbp of random bases, and 10,000 or a million patterns of 20 to 32.
const ExactWorkload& bases_workload();
const ExactWorkload& million_workload();

}  // namespace headrace::bench
