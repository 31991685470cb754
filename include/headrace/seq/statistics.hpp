// How surprising a local score is (Karlin and Altschul 1990), with BLAST's parameters and length corrections.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "headrace/seq/scoring.hpp"

namespace headrace::seq {

/// Lengths count the letters that are scored: amino acids, where DNA is translated.
struct SearchSpace {
  std::int64_t query_length = 0;
  std::int64_t target_length = 0;
  std::int64_t database_letters = 0;
  std::int64_t database_records = 0;
};

class ScoreStatistics {
 public:
  /// Nothing if no parameters are known. A matrix is told by its scores, so it may come from a file.
  static std::optional<ScoreStatistics> of(const Scoring& scoring);
  /// For people: the gap costs that have parameters with this matrix, such as `11/1, 10/2`. May be empty.
  static std::string known_gap_costs(const SubstitutionMatrix& matrix);

  double lambda() const { return lambda_; }
  double k() const { return k_; }

  double bit_score(std::int64_t score) const;

  /// How many alignments of this score or more a random database of that size would hold. Proteins get the
  /// finite-size correction of Park et al. (2012), as in blastp, and nucleotides the length adjustment of
  /// Altschul and Gish (1996), as in blastn.
  double evalue(std::int64_t score, const SearchSpace& space) const;

  /// A score below which no target of any length has an E-value within `most`, in a database of this many
  /// letters or more.
  std::int64_t least_useful_score(double most, std::int64_t query_length,
                                  std::int64_t database_letters) const;

 private:
  /// A figure of an alignment as a function of its score.
  struct Line {
    double slope = 0;
    double intercept = 0;

    double at(double score) const { return slope * score + intercept; }
  };

  ScoreStatistics() = default;
  static std::optional<ScoreStatistics> of_proteins(const Scoring& scoring);
  static std::optional<ScoreStatistics> of_nucleotides(const Scoring& scoring);

  double corrected_area(double score, double query_length, double target_length) const;
  double adjusted_area(const SearchSpace& space) const;
  double least_evalue(std::int64_t score, std::int64_t query_length, std::int64_t database_letters) const;
  double density(std::int64_t score) const;

  Alphabet alphabet_ = Alphabet::protein;
  double lambda_ = 0;
  double k_ = 0;
  Line mean_length_;
  Line length_variance_;
  Line length_covariance_;
  std::int64_t score_step_ = 1;  // Scores are rounded down to a multiple of it.
};

}  // namespace headrace::seq
