// One rank's part of a stencil's run.
#pragma once

#include <string>
#include <vector>

#include "flow/engine/simulation.hpp"
#include "headrace/flow/stencil.hpp"

namespace headrace::flow {

/// What all ranks must know beside the rule and the arrays.
struct StencilProblem {
  std::vector<std::int64_t> shape{};
  std::vector<Edge> edges{};  ///< For each axis.
  std::vector<std::vector<std::int64_t>> probes{};
  std::int64_t probe_every = 1;

  HEADRACE_FIELDS(shape, edges, probes, probe_every)
};

template <class T>
int steps_per_pass(const Stencil<T>& rule);
/// Its halo is what a pass needs.
template <class T>
Shape shape_of(const Stencil<T>& rule, const StencilProblem& problem);

/// All ranks need the arrays, and rank 0's get the result.
template <class T>
StencilReport run_stencil(const Team& team, Executor& executor, const Stencil<T>& rule,
                          const StencilProblem& problem, const StencilFields<T>& fields, std::int64_t steps,
                          const RunOptions& options);

}  // namespace headrace::flow
