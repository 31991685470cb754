// What the Krylov methods' kernels share.
#pragma once

#include <cmath>

#include "linalg/krylov/methods.hpp"
#include "linalg/sparse/loops.hpp"

#if defined(HEADRACE_EMULATED_GPU) && !defined(__clang__)
// The emulator's build includes each method's file in another, so GCC takes it for a header.
#pragma GCC diagnostic ignored "-Wsubobject-linkage"
#endif

namespace headrace::linalg {

/// A method's scalars. Once it has an ending, the rest of the batch changes neither them nor x.
struct Scalars {
  double goal = 0;
  double ceiling = 0;
  double rho = 0;
  double alpha = 0;
  double beta = 0;
  double omega = 0;
  std::int64_t iterations = 0;
  Ending ending = Ending::open;
  std::array<double, longest_batch> residuals{};  ///< The latest, in a ring.

  HEADRACE_HOST_DEVICE bool is_open() const { return ending == Ending::open; }

  HEADRACE_HOST_DEVICE void end_iteration(double residual) {
    if (!std::isfinite(residual)) {
      ending = Ending::not_finite;
      return;
    }
    residuals[iterations++ % longest_batch] = residual;
    ending = residual <= goal ? Ending::reached : residual > ceiling ? Ending::diverged : ending;
  }
};

inline Buffer<Scalars> first_scalars(Executor& executor, const Goal& goal) {
  const Scalars scalars{.goal = goal.residual, .ceiling = goal.ceiling};
  return {executor, View<const Scalars>(&scalars, 1)};
}

/// Calls `iterate(number)` until there is an ending, or `most` times. Returns the scalars.
template <class Iterate>
Scalars run_in_batches(Executor& executor, const Buffer<Scalars>& scalars, const Goal& goal,
                       std::int64_t most, const Iterate& iterate) {
  Scalars seen;
  while (seen.is_open() && seen.iterations < most) {
    const std::int64_t first = seen.iterations;
    for (std::int64_t number = first; number < std::min(most, first + goal.batch); ++number) {
      iterate(number);
    }
    seen = element_of(executor, scalars, 0);
    for (std::int64_t number = first; number < seen.iterations; ++number) {
      goal.on_iteration(seen.residuals[number % longest_batch]);
    }
  }
  return seen;
}

/// A `body` for `sum_each` that adds up what a product or a triangular solve has left.
struct AddDots {
  View<const Dots> parts;

  HEADRACE_HOST_DEVICE void operator()(std::int64_t part, Sums<2>& sums) const {
    sums[0] += parts[part].with;
    sums[1] += parts[part].square;
  }
};

/// `finish` gets the result's inner product with the other vector, then that with itself.
template <class Device, class Finish>
void with_dots(Device& device, SumSpace& space, View<const Dots> parts, const Finish& finish) {
  sum_each<2>(device, space, parts.size(), AddDots{parts}, finish);
}

template <Real T>
struct Jacobi {
  const T* reciprocals;
  const T* r;
  T* z;

  HEADRACE_HOST_DEVICE void operator()(std::int64_t row) const { z[row] = reciprocals[row] * r[row]; }
};

/// inv(M) r: in `room`, or r itself if there is no preconditioner.
template <Real T, class Device>
const T* precondition(Device& device, const System<T>& system, const T* r, View<T> room) {
  if (system.factors != nullptr) {
    system.factors->apply(r, room.data());
  } else if (system.reciprocals != nullptr) {
    for_each(device, room.size(), Jacobi<T>{system.reciprocals, r, room.data()});
  } else {
    return r;
  }
  return room.data();
}

}  // namespace headrace::linalg
