#pragma once

#include <cstdint>
#include <optional>

#include "headrace/linalg/eig.hpp"
#include "linalg/dense/block.hpp"

namespace headrace::linalg {

/// Some eigenvalues from one end.
struct Wanted {
  std::int64_t count = 0;
  bool largest = false;
  bool vectors = false;
};

/// Overwrites the lower triangles of A and B with inv(L) A inv(L') and L. Throws NotDefinite if B has no
/// factor.
template <Real T>
void reduce_to_standard(Executor& executor, Block<T> a, Block<T> b);

/// The matrices are on the executor. Only their lower triangles count, and they are overwritten.
template <Real T>
Eigenpairs<T> dense_eigenpairs(Context& context, Executor& executor, Block<T> a, std::optional<Block<T>> b,
                               Wanted wanted);

/// The matrices are on the host, and have been checked.
template <Real T>
Eigenpairs<T> lanczos_eigenpairs(Context& context, const SparseView<T>& a,
                                 const std::optional<SparseView<T>>& b, Wanted wanted);

}  // namespace headrace::linalg
