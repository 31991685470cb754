#pragma once

#include <headrace/core/executor.hpp>
#include <headrace/core/view.hpp>

/// Sets `steps[index]` to the number of steps in which `index + 1` reaches 1 by Collatz's rule.
void count_steps(headrace::CpuExecutor& executor, headrace::View<int> steps);
void count_steps(headrace::GpuExecutor& executor, headrace::View<int> steps);
