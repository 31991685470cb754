#include "headrace/seq/scoring.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numeric>
#include <system_error>

#include "headrace/core/error.hpp"
#include "seq/scoring/matrix_table.hpp"

namespace headrace::seq {
namespace {

constexpr int finest_scale = 1000;

double in_points(int figure, int scale) {
  return static_cast<double>(figure) / scale;
}
double match_of(const Scoring& scoring) {
  return in_points(scoring.matrix.score('A', 'A'), scoring.scale);
}
double mismatch_of(const Scoring& scoring) {
  return in_points(-scoring.matrix.score('A', 'C'), scoring.scale);
}

// One figure of a scoring, in points, with the words for it in messages.
struct Figure {
  std::string_view name;
  double points = 0;

  int smallest_scale() const {
    if (std::isnan(points) || points < 0) {
      throw InputError(
          fmt::format("the {} must be zero or more, not {}; penalties are subtracted", name, points));
    }
    if (points > max_score_magnitude) {
      throw InputError(fmt::format("the {} must be at most {}, not {}", name, max_score_magnitude, points));
    }
    const std::int64_t units = std::llround(points * finest_scale);
    if (std::abs((points * finest_scale) - static_cast<double>(units)) > 1e-6) {
      throw InputError(fmt::format("the {} may have three decimals at most, not {}", name, points));
    }
    return finest_scale / static_cast<int>(std::gcd(units, std::int64_t{finest_scale}));
  }

  int at_scale(int scale) const {
    if (points * scale > max_score_magnitude) {
      throw InputError(fmt::format("in a scoring with steps of {}, the {} must be at most {}, not {}",
                                   in_points(1, scale), name, max_score_magnitude / scale, points));
    }
    return static_cast<int>(std::lround(points * scale));
  }
};

SubstitutionMatrix named_or_read(const std::string& name, const Cancellation& cancellation) {
  if (find_built_in_matrix(name)) {
    return SubstitutionMatrix::named(name);
  }
  std::error_code error;
  if (name != "-" && !std::filesystem::exists(name, error) && !error) {
    throw InputError(fmt::format("'{}' is neither a file nor a matrix: {}", name, built_in_matrices_hint));
  }
  return SubstitutionMatrix::read(name, cancellation);
}

// The preset with the chosen matrix, if any, in place of its own.
Scoring base_scoring(const ScoringChoices& choices, Alphabet alphabet, const Cancellation& cancellation) {
  if (!choices.matrix) {
    return choices.preset ? Scoring::preset(*choices.preset, alphabet) : Scoring::default_for(alphabet);
  }
  if (choices.match || choices.mismatch) {
    throw InputError("give either a matrix or match and mismatch scores, not both");
  }
  const SubstitutionMatrix matrix = named_or_read(*choices.matrix, cancellation);
  Scoring scoring = choices.preset ? Scoring::preset(*choices.preset, matrix.alphabet())
                                   : Scoring::default_for(matrix.alphabet());
  scoring.matrix = matrix.scaled(scoring.scale);
  return scoring;
}

}  // namespace

Scoring Scoring::preset(std::string_view name, Alphabet alphabet) {
  const std::string wanted = upper_case(name);
  if (wanted == "BLASTN") {
    return {
        .matrix = SubstitutionMatrix::uniform(2, 3, Alphabet::nucleotide), .gap_open = 5, .gap_extend = 2};
  }
  if (wanted == "BLASTP") {
    return {.matrix = SubstitutionMatrix::named("BLOSUM62"), .gap_open = 11, .gap_extend = 1};
  }
  if (wanted == "EMBOSS") {
    // EMBOSS's opening penalty of 10 includes the first letter's 0.5.
    const auto matrix = SubstitutionMatrix::named(alphabet == Alphabet::nucleotide ? "NUC.4.4" : "BLOSUM62");
    return {.matrix = matrix.scaled(2), .gap_open = 19, .gap_extend = 1, .scale = 2};
  }
  if (wanted == "EDIT") {
    return {.matrix = SubstitutionMatrix::identity(0, 1, alphabet), .gap_open = 0, .gap_extend = 1};
  }
  throw InputError(fmt::format("no preset is called '{}': choose blastn, blastp, emboss or edit", name));
}

Scoring Scoring::default_for(Alphabet alphabet) {
  return preset(alphabet == Alphabet::nucleotide ? "blastn" : "blastp", alphabet);
}

void Scoring::validate() const {
  // A matrix checks its own scores when it is made.
  if (gap_open < 0 || gap_extend < 0) {
    throw InputError("gap penalties must not be negative; they are subtracted");
  }
  if (gap_open > max_score_magnitude || gap_extend > max_score_magnitude) {
    throw InputError(fmt::format("gap penalties must be at most {}", max_score_magnitude));
  }
  if (scale < 1) {
    throw InputError("the scale of a scoring must be at least 1");
  }
}

Scoring make_scoring(const ScoringChoices& choices, Alphabet alphabet, const Cancellation& cancellation) {
  const Scoring base = base_scoring(choices, alphabet, cancellation);
  const Figure open{"gap-open penalty", choices.gap_open.value_or(in_points(base.gap_open, base.scale))};
  const Figure extend{"gap-extend penalty",
                      choices.gap_extend.value_or(in_points(base.gap_extend, base.scale))};
  int scale = std::lcm(open.smallest_scale(), extend.smallest_scale());

  SubstitutionMatrix matrix = base.matrix;
  if (choices.match || choices.mismatch) {
    if (!matrix.is_uniform() && !(choices.match && choices.mismatch)) {
      throw InputError(
          fmt::format("give both a match score and a mismatch penalty to replace {}", matrix.name()));
    }
    const Figure match{"match score", choices.match.value_or(match_of(base))};
    const Figure mismatch{"mismatch penalty", choices.mismatch.value_or(mismatch_of(base))};
    scale = std::lcm(scale, std::lcm(match.smallest_scale(), mismatch.smallest_scale()));
    const auto make =
        matrix.name() == "identity" ? SubstitutionMatrix::identity : SubstitutionMatrix::uniform;
    matrix = make(match.at_scale(scale), mismatch.at_scale(scale), matrix.alphabet());
  } else {
    scale = std::lcm(scale, base.scale);
    matrix = matrix.scaled(scale / base.scale);
  }
  return {.matrix = matrix,
          .gap_open = open.at_scale(scale),
          .gap_extend = extend.at_scale(scale),
          .scale = scale};
}

std::string to_string(const Scoring& scoring) {
  const std::string letters =
      scoring.matrix.is_uniform()
          ? fmt::format("match {}, mismatch {}", match_of(scoring), mismatch_of(scoring))
          : scoring.matrix.name();
  return fmt::format("{}, gap open {}, gap extend {}", letters, in_points(scoring.gap_open, scoring.scale),
                     in_points(scoring.gap_extend, scoring.scale));
}

}  // namespace headrace::seq
