#pragma once

#include <optional>

#include "headrace/core/context.hpp"
#include "linalg/dense/block.hpp"

namespace headrace::linalg {

/// Cholesky in place on both devices. Returns the first column whose pivot is not positive. A matrix on the
/// host passes through the GPU in slabs as wide as its memory allows.
template <Real T>
std::optional<int> factor_hybrid(Context& context, Block<T> matrix, Memory memory);

}  // namespace headrace::linalg
