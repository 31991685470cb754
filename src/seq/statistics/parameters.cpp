// Finding a scoring in the tables.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "headrace/seq/statistics.hpp"
#include "seq/statistics/tables.hpp"

namespace headrace::seq {
namespace {

using namespace statistics;

bool knows_all(const SubstitutionMatrix& matrix, std::string_view letters) {
  return std::ranges::all_of(letters, [&](char letter) { return matrix.knows(letter); });
}

// Versions of a matrix differ in B, Z and X, which the parameters do not depend on.
const ProteinMatrix* find_protein_matrix(const SubstitutionMatrix& matrix) {
  constexpr std::string_view amino_acids = "ARNDCQEGHILKMFPSTWYV";
  constexpr std::uint64_t multiplier = 1'000'003;
  if (!knows_all(matrix, amino_acids)) {
    return nullptr;
  }
  std::uint64_t digest = 0;
  for (const char query : amino_acids) {
    for (const char target : amino_acids) {
      digest = digest * multiplier + static_cast<std::uint64_t>(matrix.score(query, target));
    }
  }
  const auto* found = std::ranges::find(protein_matrices, digest, &ProteinMatrix::digest);
  return found == protein_matrices.end() ? nullptr : found;
}

// A matrix's two scores for bases, as `factor` times a pair in lowest terms.
struct BaseScores {
  int match = 0;
  int mismatch = 0;
  int factor = 1;

  bool fit(const NucleotideRow& row) const { return row.match == match && row.mismatch == mismatch; }
};

// All zero unless there are only two.
BaseScores base_scores(const SubstitutionMatrix& matrix) {
  constexpr std::string_view bases = "ACGT";
  if (matrix.alphabet() != Alphabet::nucleotide || !knows_all(matrix, bases) || matrix.score('A', 'A') <= 0) {
    return {};
  }
  const int match = matrix.score('A', 'A');
  const int mismatch = -matrix.score('A', 'C');
  for (const char query : bases) {
    for (const char target : bases) {
      if (matrix.score(query, target) != (query == target ? match : -mismatch)) {
        return {};
      }
    }
  }
  const int factor = std::gcd(match, mismatch);
  return {.match = match / factor, .mismatch = mismatch / factor, .factor = factor};
}

const NucleotideRow* find_nucleotide_row(const BaseScores& scores, const Scoring& scoring) {
  for (const NucleotideRow& row : nucleotide_rows) {
    if (scores.fit(row) && scoring.gap_open == row.gap_open * scores.factor &&
        scoring.gap_extend == row.gap_extend * scores.factor) {
      return &row;
    }
  }
  for (const NucleotideRow& row : dear_gap_rows) {
    if (scores.fit(row) && scoring.gap_open >= row.gap_open * scores.factor &&
        scoring.gap_extend >= row.gap_extend * scores.factor) {
      return &row;
    }
  }
  return nullptr;
}

}  // namespace

std::optional<ScoreStatistics> ScoreStatistics::of(const Scoring& scoring) {
  return scoring.matrix.alphabet() == Alphabet::protein ? of_proteins(scoring) : of_nucleotides(scoring);
}

std::optional<ScoreStatistics> ScoreStatistics::of_proteins(const Scoring& scoring) {
  const ProteinMatrix* ungapped = find_protein_matrix(scoring.matrix);
  if (ungapped == nullptr) {
    return std::nullopt;
  }
  const auto* row = std::ranges::find_if(protein_rows, [&](const ProteinRow& each) {
    return each.matrix == ungapped->name && each.gap_open == scoring.gap_open &&
           each.gap_extend == scoring.gap_extend;
  });
  if (row == protein_rows.end()) {
    return std::nullopt;
  }
  // Below a score of twice its cost an alignment has no gap, so there each line meets the ungapped one.
  const double first_gap = 2.0 * (scoring.gap_open + scoring.gap_extend);
  const auto line = [first_gap](double slope, double ungapped_slope) {
    return Line{.slope = slope, .intercept = first_gap * (ungapped_slope - slope)};
  };
  ScoreStatistics statistics;
  statistics.lambda_ = row->lambda;
  statistics.k_ = row->k;
  statistics.mean_length_ = line(row->slopes.mean, ungapped->mean);
  statistics.length_variance_ = line(row->slopes.variance, ungapped->variance);
  statistics.length_covariance_ = line(row->slopes.covariance, ungapped->variance);
  return statistics;
}

std::optional<ScoreStatistics> ScoreStatistics::of_nucleotides(const Scoring& scoring) {
  const BaseScores scores = base_scores(scoring.matrix);
  const NucleotideRow* row = find_nucleotide_row(scores, scoring);
  if (row == nullptr) {
    return std::nullopt;
  }
  ScoreStatistics statistics;
  statistics.alphabet_ = Alphabet::nucleotide;
  statistics.lambda_ = row->lambda / scores.factor;
  statistics.k_ = row->k;
  statistics.mean_length_ = {.slope = row->alpha / scores.factor, .intercept = row->beta};
  // NCBI fitted these scorings to even scores alone.
  statistics.score_step_ = scores.match == 2 || (scores.match == 3 && scores.mismatch == 4) ? 2 : 1;
  return statistics;
}

std::string ScoreStatistics::known_gap_costs(const SubstitutionMatrix& matrix) {
  std::string list;
  const auto add = [&list](int open, int extend, std::string_view more = "") {
    list += fmt::format("{}{}/{}{}", list.empty() ? "" : ", ", open, extend, more);
  };
  const ProteinMatrix* protein = find_protein_matrix(matrix);
  for (const ProteinRow& row : protein_rows) {
    if (protein != nullptr && row.matrix == protein->name) {
      add(row.gap_open, row.gap_extend);
    }
  }
  const BaseScores scores = base_scores(matrix);
  for (const NucleotideRow& row : nucleotide_rows) {
    if (scores.fit(row)) {
      add(row.gap_open * scores.factor, row.gap_extend * scores.factor);
    }
  }
  for (const NucleotideRow& row : dear_gap_rows) {
    if (scores.fit(row)) {
      add(row.gap_open * scores.factor, row.gap_extend * scores.factor, " and up");
    }
  }
  return list;
}

}  // namespace headrace::seq
