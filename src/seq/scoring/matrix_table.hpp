// The sources from which a SubstitutionMatrix is built.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/io/input.hpp"
#include "headrace/seq/scoring.hpp"
#include "seq/letters.hpp"

namespace headrace::seq {

/// A square matrix as it is printed.
struct LabelledScores {
  std::string name;
  std::string letters{};      ///< In upper case, each once.
  std::vector<int> scores{};  ///< Row by row.
};

std::optional<LabelledScores> find_built_in_matrix(std::string_view name);

/// What to tell someone whose name for a matrix was not found.
inline constexpr std::string_view built_in_matrices_hint =
    "built in are BLOSUM30 to BLOSUM90 in steps of 5, BLOSUM62, BLOSUM100, PAM10 to PAM500 in steps of 10, "
    "and "
    "NUC.4.4";

LabelledScores read_matrix_file(io::Input input);

/// A matrix as bytes, for another rank.
std::string pack_matrix(const SubstitutionMatrix& matrix);
SubstitutionMatrix unpack_matrix(std::string_view bytes);

}  // namespace headrace::seq
