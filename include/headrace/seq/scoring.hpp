// How letters and gaps score.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/cancellation.hpp"
#include "headrace/seq/alphabet.hpp"

namespace headrace::seq {

/// No score or penalty may be larger than this, in either direction.
inline constexpr int max_score_magnitude = 1'000'000;

/// The score of each query letter against each target letter, in any letter case. Copies share one table.
class SubstitutionMatrix {
 public:
  /// `match` for equal letters, `-mismatch` for others. Among nucleotides U is T, and as in SAM only A, C, G
  /// and T can match: N and the other ambiguity letters mismatch everything, themselves too.
  static SubstitutionMatrix uniform(int match, int mismatch, Alphabet alphabet);

  /// As `uniform`, but any two equal letters match, N too.
  static SubstitutionMatrix identity(int match, int mismatch, Alphabet alphabet);

  /// A built-in matrix, by any case of one of `names()`.
  static SubstitutionMatrix named(std::string_view name);
  static std::vector<std::string> names();

  /// A file in NCBI's text form, with a row for each query letter. Letters that it lacks score as a stand-in,
  /// if it has that: U, O and J as X among proteins; U as T, T as U and X as N among nucleotides.
  static SubstitutionMatrix read(const std::filesystem::path& path, const Cancellation& cancellation = {});

  /// The same matrix with every score multiplied by a positive factor.
  SubstitutionMatrix scaled(int factor) const;

  /// Whether the matrix can score this character. `score` and `is_match` take only such characters.
  bool knows(char letter) const;
  int score(char query, char target) const;
  /// Whether a CIGAR writes the pair as `=`.
  bool is_match(char query, char target) const;

  Alphabet alphabet() const;
  /// `uniform`, `identity`, a built-in name or the file's name.
  const std::string& name() const;
  /// Whether it came from `uniform` or `identity`.
  bool is_uniform() const;

  struct Table;

 private:
  explicit SubstitutionMatrix(Table table);

  std::shared_ptr<const Table> table_;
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

/// A scoring as a user gives it: a preset, and the parts that replace the preset's. Figures are in points,
/// with up to three decimals.
struct ScoringChoices {
  std::optional<std::string> preset{};  ///< By default that of the alphabet.
  std::optional<std::string> matrix{};  ///< A built-in name, or else a file. Not with `match` or `mismatch`.
  std::optional<double> match{};
  std::optional<double> mismatch{};  ///< A penalty, so not negative.
  std::optional<double> gap_open{};
  std::optional<double> gap_extend{};
};

/// A valid scoring, with a scale that makes every figure whole.
Scoring make_scoring(const ScoringChoices& choices, Alphabet alphabet, const Cancellation& cancellation = {});

/// For people, in points: `BLOSUM62, gap open 11, gap extend 1`.
std::string to_string(const Scoring& scoring);

}  // namespace headrace::seq
