#pragma once

#include <optional>
#include <vector>

#include "headrace/core/cancellation.hpp"
#include "headrace/linalg/sparse.hpp"

namespace headrace::linalg {

struct Matching {
  std::vector<Index> rows;
  /// Scaled on both sides by their exponentials, a symmetric matrix has no entry above 1, and the matched
  /// ones are 1.
  std::vector<double> log_scales;
};

/// The order of a square matrix's rows that makes the product of the diagonal largest in magnitude (Duff and
/// Koster, SIAM J. Matrix Anal. Appl. 22, 2001). Nothing if every order leaves a zero there, which means that
/// the matrix is singular. The arrays are on the host.
template <Real T>
std::optional<Matching> match_rows(const SparseView<T>& square, const Cancellation& cancellation);

}  // namespace headrace::linalg
