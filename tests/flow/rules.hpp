// Stencils as functors, which nvcc and the emulator compile too, with the same rules as text.
#pragma once

#include <vector>

#include "headrace/flow/stencil.hpp"

namespace headrace::test {

/// None is symmetric, so that a mirror image that is wrong shows.
inline const std::vector<std::string> rule_texts{
    "0.5 * u[-2] + 0.25 * u + 0.125 * u[1] + (i == step)",
    "0.25 * u[-1,0] + 0.125 * u[1,0] + 0.25 * u[0,-1] + 0.25 * u[1,1] + (i + step == j)",
    "u = 0.5 * u[0,2] + 0.25 * v[-2,0]; v = 0.5 * v + 0.25 * u[1,-1]",
    "0.25 * u[-1,0,0] + 0.25 * u[0,1,-1] + 0.125 * u[1,-1,1] + 0.25 * u + (i + j == k)"};

std::vector<flow::Stencil<float>> functors(CpuExecutor& cpu);
std::vector<flow::Stencil<float>> functors(GpuExecutor& gpu);

}  // namespace headrace::test
