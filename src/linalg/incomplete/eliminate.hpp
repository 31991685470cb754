// Incomplete factorisation without fill, in Crout's form: A ~ D (I + L) (I + U), with D block diagonal.
//
// On a symmetric matrix this is IC(0) too, and gives both triangles by rows without a transposition.
#pragma once

#include "linalg/incomplete/schedule.hpp"

namespace headrace::linalg {

struct EliminationOptions {
  double shift = 0;  ///< It factors A + shift diag(A).
  int sign = 0;      ///< That which every pivot must have, or 0 for any.
};

/// Overwrites the values with L and U, and gives `inverses` the blocks of D's inverse. False if it broke
/// down.
template <Real T>
bool eliminate(CpuExecutor& device, const Schedule& schedule, EliminationOptions options, View<T> values,
               View<T> inverses);
template <Real T>
bool eliminate(GpuExecutor& device, const Schedule& schedule, EliminationOptions options, View<T> values,
               View<T> inverses);

}  // namespace headrace::linalg
