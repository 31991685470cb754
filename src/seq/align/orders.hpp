// What rank 0 asks of the others in an alignment. A message holds the order, the matrix's number, and then
// what is listed here.
#pragma once

#include <cstdint>

namespace headrace::seq::pairwise {

enum class Order : std::uint8_t {
  load,     ///< `for_sweeps` of a Problem. It has no answer.
  measure,  ///< A SharedSweep and the seconds to take, for an Ability.
  sweep,    ///< A SharedSweep and a Cut, for a StripResult.
  read,     ///< The index of a kept row and a Goal, for the first column and the cells, if there are any.
};

/// Calls `visit` with those parts of a problem that a sweep needs.
template <class AnyProblem, class Visit>
auto for_sweeps(AnyProblem& problem, const Visit& visit) {
  return visit(problem.query, problem.target, problem.target_letters, problem.pair_scores, problem.rules,
               problem.free_ends);
}

}  // namespace headrace::seq::pairwise
