// Which method suits a matrix, and what to tell a user when one does not.
#pragma once

#include <string>

#include "headrace/linalg/solve.hpp"
#include "linalg/sparse/survey.hpp"

namespace headrace::linalg {

/// Whether the options alone settle that the method is LDLT if the matrix is symmetric.
bool prefers_direct(const AnalysisOptions& options, std::int64_t rows);

/// Replaces an automatic method and preconditioner.
void choose_method(AnalysisOptions& options, std::int64_t rows, const Symmetry& symmetry,
                   const Diagonal& diagonal);

/// Throws InputError, with what to try, if the method or the preconditioner cannot work on such a matrix.
void check_method(const AnalysisOptions& options, const Symmetry& symmetry, const Diagonal& diagonal);

/// Why a solve did not converge, and what to try.
std::string explain(const SolveReport& report, bool single);

}  // namespace headrace::linalg
