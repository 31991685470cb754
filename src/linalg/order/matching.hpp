#pragma once

#include <optional>
#include <vector>

#include "headrace/core/cancellation.hpp"
#include "headrace/linalg/sparse.hpp"

namespace headrace::linalg {

/// The order of a square matrix's rows that makes the product of the diagonal largest in magnitude (Duff and
/// Koster, SIAM J. Matrix Anal. Appl. 22, 2001). Nothing if every order leaves a zero there, which means that
/// the matrix is singular. The arrays are on the host.
template <Real T>
std::optional<std::vector<Index>> match_rows(const SparseView<T>& square, const Cancellation& cancellation);

}  // namespace headrace::linalg
