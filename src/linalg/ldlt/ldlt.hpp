// The factors of a symmetric matrix, with the scaling and the rank that suit it.
#pragma once

#include <memory>

#include "headrace/linalg/solve.hpp"
#include "linalg/ldlt/fronts.hpp"
#include "linalg/ldlt/scaling.hpp"

namespace headrace::linalg {

/// The analysis, in the executor's memory.
struct LdltPlan {
  Context* context;
  Executor* executor;
  const AssemblyTree* tree;
  TreeView view;
  View<const Index> order;
};

/// S A S = L D L'.
template <Real T>
struct Ldlt {
  Buffer<T> scales;
  std::unique_ptr<Factors<T>> factors;
  FactorReport report;
};

/// `may_be_definite` says that the diagonal is positive.
template <Real T>
Ldlt<T> factor_symmetric(const LdltPlan& plan, const SparseView<T>& matrix, bool may_be_definite);

}  // namespace headrace::linalg
