// The bed as the kernels know it, and how it goes on beyond the open edges.
#pragma once

#include <vector>

#include "flow/shallow/problem.hpp"

namespace headrace::flow {

/// The rise from each cell to the next along an axis, for the whole terrain with two ghosts on every side.
std::vector<double> rises_of(const ShallowProblem& problem, int axis);

}  // namespace headrace::flow
