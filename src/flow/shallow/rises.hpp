// The bed as the kernels know it, and how it goes on beyond the open edges.
#pragma once

#include <array>
#include <vector>

#include "flow/shallow/problem.hpp"

namespace headrace::flow {

/// The rise from each cell to the next along each axis, for the whole terrain with two ghosts on every side.
std::array<std::vector<double>, 2> rises_of(const ShallowProblem& problem);

}  // namespace headrace::flow
