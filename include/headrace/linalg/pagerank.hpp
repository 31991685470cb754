// PageRank, and the principal eigenvector, by power iteration.
#pragma once

#include <cstdint>
#include <optional>

#include "headrace/core/context.hpp"
#include "headrace/linalg/sparse.hpp"

namespace headrace::linalg {

struct PagerankOptions {
  double damping = 0.85;
  /// On the host: a weight for each vertex, by which jumps and the rank of dangling vertices are shared out.
  /// Empty for equal shares.
  View<const double> personalization{};
  /// Instead of PageRank, the x of A x = lambda x whose lambda is largest in magnitude, with a 2-norm of 1.
  bool eigenvector = false;
  /// On the sum of the ranks' changes in an iteration, or on |A x - lambda x| / |A x|. By default 1e-12, or
  /// 1e-6 in single precision.
  std::optional<double> tolerance{};
  std::int64_t max_iterations = 10'000;
};

struct PagerankReport {
  bool converged = false;
  std::int64_t iterations = 0;
  double residual = 0;  ///< What the tolerance is on.
  std::optional<double> eigenvalue{};
  std::int64_t dangling = 0;  ///< Vertices with no weight on edges that leave them.
  double setup_seconds = 0;
  double iteration_seconds = 0;
  Device device{};
};

/// The entry (i, j) is an edge from i to j, and its value a weight, which for PageRank may not be negative.
/// Without values each is 1. `ranks` is where the graph is, and gets an element for each vertex.
template <Real T>
PagerankReport pagerank(Context& context, const SparseView<T>& graph, std::type_identity_t<View<T>> ranks,
                        const PagerankOptions& options = {});

}  // namespace headrace::linalg
