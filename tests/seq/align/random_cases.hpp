// Seeded random pairs, options and tilings, made to provoke ties, long gaps and awkward sizes.
#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <string_view>

#include "headrace/seq/align.hpp"
#include "seq/align/tuning.hpp"

namespace headrace::seq::test {

class RandomCases {
 public:
  struct Case {
    std::string query;
    std::string target;
    AlignOptions options;
  };

  explicit RandomCases(std::uint64_t seed) : engine_(seed) {}

  /// Sequences of up to about `longest` letters, under any mode and scoring.
  Case any_case(int longest);
  /// Mostly with tiny tiles, so that small cases have many strips and levels.
  pairwise::Tuning any_tuning();

  std::string letters(int length, std::string_view alphabet = "ACGT");
  /// Tandem repeats of short units, which make for many optimal paths.
  std::string repeats(int length, std::string_view alphabet = "ACGT");
  /// A copy with an edit about every `spacing` letters, some of them long gaps.
  std::string mutated(std::string_view original, int spacing, std::string_view alphabet = "ACGT");
  /// Any mode, and any free ends.
  AlignOptions any_mode();

  int between(int least, int most) { return least + static_cast<int>(engine_() % (most - least + 1)); }
  bool one_in(int times) { return between(1, times) == 1; }

 private:
  int any_length(int longest);
  Scoring any_scoring(Alphabet alphabet);
  int one_of(std::initializer_list<int> values) {
    return values.begin()[between(0, static_cast<int>(values.size()) - 1)];
  }

  std::mt19937_64 engine_;
};

std::string describe(const AlignOptions& options);

}  // namespace headrace::seq::test
