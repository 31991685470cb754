#pragma once

#include <functional>

#include "flow/stencil/expression.hpp"
#include "headrace/kernel/stencil_pass.hpp"

namespace headrace::flow {

/// An expression for the CPU: each operation is a loop of vectors over a piece of the row that fits the
/// cache.
template <class T>
std::function<void(const StencilRow<T>&)> interpret(const Expression& expression);

}  // namespace headrace::flow
