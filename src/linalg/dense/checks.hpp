// What Cholesky and the dense eigenproblems ask of their matrices.
#pragma once

#include <string>

#include "headrace/linalg/chol.hpp"

namespace headrace::linalg {

/// Throws InputError unless the array has the size of the matrices.
template <Real T>
void check_sizes(const SquareMatrices<T>& matrices);

/// Puts zeros above the diagonals, on the executor that has the matrices. Throws InputError, which begins
/// with `name`, if one is not finite or not symmetric.
template <Real T>
void keep_lower_triangles(Executor& executor, const SquareMatrices<T>& matrices, const std::string& name);

/// "the matrix", or of a batch "matrix 3 of 8".
std::string name_in_batch(const std::string& name, std::int64_t number, std::int64_t count);

}  // namespace headrace::linalg
