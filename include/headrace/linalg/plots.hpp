#pragma once

#include <string>

#include "headrace/io/figure.hpp"
#include "headrace/linalg/solve.hpp"
#include "headrace/linalg/sparse.hpp"

namespace headrace::linalg {

/// Where a matrix on the host has its entries, coloured by their magnitudes.
io::Figure structure_plot(const SparseView<double>& matrix, const std::string& title);

/// The residual at each iteration, on a logarithmic axis, with the tolerance and the true residual at the
/// end.
io::Figure convergence_plot(const SolveReport& report, const std::string& title);

}  // namespace headrace::linalg
