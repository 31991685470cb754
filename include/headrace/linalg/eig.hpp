// Symmetric eigenproblems, A x = lambda x, and generalised ones, A x = lambda B x with B positive definite.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/context.hpp"
#include "headrace/linalg/chol.hpp"
#include "headrace/linalg/sparse.hpp"

namespace headrace::linalg {

enum class EigAlgorithm : std::uint8_t {
  automatic,
  dense,    ///< Reduction to standard form, then LAPACK or cuSOLVER.
  lanczos,  ///< With shift and invert on a sparse LDLT. It needs `lowest` or `largest`.
};

std::string_view to_string(EigAlgorithm algorithm);

struct EigOptions {
  /// How many eigenvalues are wanted from one end: the most negative, or the most positive. With neither,
  /// all.
  std::int64_t lowest = 0;
  std::int64_t largest = 0;
  bool vectors = false;
  EigAlgorithm algorithm = EigAlgorithm::automatic;
};

/// It is on the host, wherever the matrices are.
template <Real T>
struct Eigenpairs {
  std::vector<T> values{};  ///< They rise, and a multiple one is repeated.
  /// A column for each value, with x' B x = 1 and its largest element positive.
  std::vector<T> vectors{};
  bool converged = true;
  EigAlgorithm algorithm = EigAlgorithm::dense;
  Device device{};
  /// From the dense algorithm: those of the standard form, inv(L) A inv(L') where B = L L'.
  std::optional<double> trace{};
  std::optional<double> frobenius_norm{};
  /// From Lanczos: the shift, and the number of solves.
  std::optional<double> shift{};
  std::int64_t iterations = 0;
};

/// The sparse matrices must be in one memory. Unless that algorithm is forced, a large one is never made
/// dense.
template <Real T>
Eigenpairs<T> eig(Context& context, const SparseView<T>& a, const std::optional<SparseView<T>>& b,
                  const EigOptions& options = {});

/// For one dense matrix, or a pair. Their values are lost.
template <Real T>
Eigenpairs<T> eig(Context& context, const SquareMatrices<T>& a, const std::optional<SquareMatrices<T>>& b,
                  const EigOptions& options = {});

}  // namespace headrace::linalg
