// How letters and gaps score.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/seq/alphabet.hpp"

namespace headrace::seq {

/// No score or penalty may be larger than this, in either direction.
inline constexpr int max_score_magnitude = 1'000'000;

/// The score of each query letter against each target letter, in any letter case.
class SubstitutionMatrix {
 public:
  /// `match` for equal letters, `-mismatch` for others. Among nucleotides U is T, and as in SAM only A, C, G and T
  /// can match: N and the other ambiguity letters mismatch everything, themselves too.
  static SubstitutionMatrix uniform(int match, int mismatch, Alphabet alphabet);

  /// A built-in matrix, by any case of one of `names()`.
  static SubstitutionMatrix named(std::string_view name);
  static std::vector<std::string> names();

  /// A file in NCBI's text form.
  static SubstitutionMatrix read(const std::filesystem::path& path);

  /// Whether the matrix can score this character. `score` and `is_match` take only such characters.
  bool knows(char letter) const;
  int score(char query, char target) const;
  /// Whether a CIGAR writes the pair as `=`.
  bool is_match(char query, char target) const;

  Alphabet alphabet() const;
  const std::string& name() const;
};

/// A gap of length L costs `gap_open + L * gap_extend`.
struct Scoring {
  SubstitutionMatrix matrix;
  int gap_open = 0;
  int gap_extend = 0;
  /// All the figures above are in units of 1 / scale points, which makes half points whole.
  int scale = 1;

  /// `blastn`, `blastp`, `emboss` or `edit`. The last two depend on the alphabet.
  static Scoring preset(std::string_view name, Alphabet alphabet);
  /// `blastn` or `blastp`.
  static Scoring default_for(Alphabet alphabet);

  /// Throws InputError for a negative penalty, or a figure beyond `max_score_magnitude`.
  void validate() const;
};

}  // namespace headrace::seq
