#pragma once

#include <array>
#include <functional>

#include "headrace/core/executor.hpp"
#include "headrace/kernel/stencil_pass.hpp"

namespace headrace::flow {

template <class T>
struct CpuRule {
  int fields;
  std::array<int, 3> radius;  ///< Along the axes of a pass.
  const std::function<void(const StencilRow<T>&)>* apply;
};

template <class T>
void run_pass(CpuExecutor& cpu, const CpuRule<T>& rule, const StencilPass<T>& pass);

}  // namespace headrace::flow
