// Dense factors on the CPU. Small ones stay on the calling thread, and the bytes of a result do not depend on
// the number of threads.
//
// A trapezoid is the first columns of a lower triangle: a block with no more columns than rows, of which
// nothing above the diagonal is read or written.
#pragma once

#include <optional>

#include "headrace/core/executor.hpp"
#include "linalg/dense/cpu_kernels.hpp"

namespace headrace::linalg {

/// Cholesky in place. `rest` is empty, or the square beside the trapezoid's lower rows, and becomes -L21
/// L21'. Returns the first column whose pivot is not above `least`, and then stops there.
template <Real T>
std::optional<int> factor_trapezoid(CpuExecutor& cpu, Block<T> trapezoid, Block<T> rest = {}, T least = 0);

/// trapezoid -= left right'. `left` has the trapezoid's rows, and `right` a row for each of its columns. A
/// blank trapezoid is square, and counts as zeros.
template <Real T>
void subtract_product(CpuExecutor& cpu, Block<T> left, Block<T> right, Block<T> trapezoid,
                      bool blank = false);

/// x has an element for each row. Forward: x1 = inv(L11) x1, then x2 -= L21 x1.
template <Real T>
void solve_forward(CpuExecutor& cpu, Block<T> trapezoid, T* x);
/// x1 = inv(L11') (x1 - L21' x2).
template <Real T>
void solve_backward(CpuExecutor& cpu, Block<T> trapezoid, T* x);

}  // namespace headrace::linalg
