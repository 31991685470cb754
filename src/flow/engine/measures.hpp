#pragma once

#include <vector>

#include "flow/engine/domain.hpp"
#include "flow/engine/sweeps.hpp"
#include "headrace/kernel/dispatch.hpp"

namespace headrace::flow {

template <class T>
Sweeps<T> sweeps_of(const Domain& domain) {
  return std::get<Sweeps<T>>(
      kernel::dispatch(domain.executor(), [](auto& device) { return sweeps(device); }));
}

/// In magnitude, over these fields on all ranks. It is infinite if a value is NaN.
template <class T>
double largest_value(const Domain& domain, const std::vector<T*>& fields) {
  Buffer<T> most(domain.executor(), 1);
  most.fill_bytes(0);
  for (const T* const field : fields) {
    sweeps_of<T>(domain).raise(domain.executor(), domain.grid(), field, most.data());
  }
  return domain.team().largest({most.download()[0]})[0];
}

}  // namespace headrace::flow
