// Krylov methods for A x = r, from x = 0. Their scalars stay on the device with the vectors, and the host
// looks only after each batch of iterations whether to go on.
#pragma once

#include <cstdint>
#include <functional>

#include "linalg/incomplete/incomplete.hpp"
#include "linalg/product/multiplier.hpp"

namespace headrace::linalg {

template <Real T>
struct System {
  Multiplier<T>* matrix = nullptr;
  Incomplete<T>* factors = nullptr;  ///< The preconditioner, or null.
  const T* reciprocals = nullptr;    ///< Of the diagonal, if that is the preconditioner.
  int sign = 1;                      ///< Of a definite matrix.
};

struct Goal {
  double residual = 0;
  double ceiling = 0;  ///< Above it the method has diverged.
  std::int64_t iterations = 0;
  int restart = 0;  ///< GMRES ends after so many.
  int batch = 1;    ///< Up to `longest_batch`.
  /// Takes the method's own estimate of the residual's norm after each iteration.
  std::function<void(double)> on_iteration{};
};

inline constexpr int longest_batch = 16;

enum class Ending : std::uint8_t { open, reached, indefinite, breakdown, diverged, not_finite };

/// Each overwrites r. The ending is `open` if it ran out of iterations.
template <Real T>
Ending run_cg(CpuExecutor& device, const System<T>& system, View<T> r, View<T> x, const Goal& goal);
template <Real T>
Ending run_cg(GpuExecutor& device, const System<T>& system, View<T> r, View<T> x, const Goal& goal);

/// This and GMRES are preconditioned from the right, so their residual is that of the system itself.
template <Real T>
Ending run_bicgstab(CpuExecutor& device, const System<T>& system, View<T> r, View<T> x, const Goal& goal);
template <Real T>
Ending run_bicgstab(GpuExecutor& device, const System<T>& system, View<T> r, View<T> x, const Goal& goal);

template <Real T>
Ending run_gmres(CpuExecutor& device, const System<T>& system, View<T> r, View<T> x, const Goal& goal);
template <Real T>
Ending run_gmres(GpuExecutor& device, const System<T>& system, View<T> r, View<T> x, const Goal& goal);

}  // namespace headrace::linalg
