// The numerical part of the multifrontal method, for each device.
#pragma once

#include <algorithm>
#include <memory>

#include "headrace/core/context.hpp"
#include "linalg/ldlt/front.hpp"

namespace headrace::linalg {

template <Real T>
struct FrontJob {
  Context* context;
  const AssemblyTree* tree;
  TreeView view;    ///< The tree in the executor's memory. Both must outlive the factors.
  const T* values;  ///< Scaled, so that the largest of each row is about 1.
  bool definite;    ///< Cholesky, and not pivoting.
  T tiny;           ///< A pivot must be above it.
};

struct PivotTotals {
  std::int64_t positive = 0;
  std::int64_t negative = 0;
  std::int64_t delayed = 0;
  double log_abs_det = 0;
  double smallest = 1;

  template <Real T>
  void add(const Front<T>& front) {
    positive += front.pivots.positive;
    negative += front.pivots.negative;
    delayed += front.left_over();
    log_abs_det += front.pivots.log_abs_det;
    smallest = std::min(smallest, front.pivots.smallest);
  }
};

template <Real T>
class Factors {
 public:
  Factors() = default;
  Factors(const Factors&) = delete;
  Factors& operator=(const Factors&) = delete;
  virtual ~Factors() = default;

  /// In place, on a vector in the tree's order. An unknown whose pivot is zero becomes 0.
  virtual void solve(T* x) = 0;

  PivotTotals totals;
};

/// Null if the job is `definite` and the matrix is not.
template <Real T>
std::unique_ptr<Factors<T>> factor_fronts(CpuExecutor& cpu, const FrontJob<T>& job);
template <Real T>
std::unique_ptr<Factors<T>> factor_fronts(GpuExecutor& gpu, const FrontJob<T>& job);

}  // namespace headrace::linalg
