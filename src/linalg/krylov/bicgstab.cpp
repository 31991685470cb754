// BiCGStab (van der Vorst, SIAM J. Sci. Stat. Comput. 13, 1992). The vector s of the paper takes r's place.
#include "linalg/krylov/recurrence.hpp"

namespace headrace::linalg {
namespace {

template <Real T>
struct Vectors {
  std::int64_t size;
  T* x;
  T* r;
  T* shadow;
  T* p;
  T* v;
  T* t;
  Scalars* scalars;
};

/// The quotient, or 0 and an ending.
HEADRACE_KERNEL double divide(Scalars& scalars, double numerator, double denominator) {
  if (scalars.is_open() && !(std::isfinite(numerator) && std::isfinite(denominator))) {
    scalars.ending = Ending::not_finite;
  } else if (scalars.is_open() && !std::isfinite(numerator / denominator)) {
    scalars.ending = Ending::breakdown;
  }
  return scalars.is_open() ? numerator / denominator : 0;
}

template <Real T>
void start(ThisExecutor& device, SumSpace& space, Vectors<T> w) {
  sum_each<1>(
      device, space, w.size,
      [=] HEADRACE_KERNEL(std::int64_t row, Sums<1>& sums) {
        const T r = w.r[row];
        w.shadow[row] = r;
        w.p[row] = r;
        w.x[row] = 0;
        sums[0] += double{r} * r;
      },
      [=] HEADRACE_KERNEL(const Sums<1>& totals) { w.scalars->rho = totals[0]; });
}

/// The step along y = inv(M) p, after which the residual may be small enough already.
template <Real T>
void take_first_half(ThisExecutor& device, SumSpace& space, const System<T>& system, Vectors<T> w,
                     const T* y) {
  with_dots(device, space, system.matrix->multiply(y, w.v, w.shadow),
            [=] HEADRACE_KERNEL(const Sums<2>& dots) {
              w.scalars->alpha = divide(*w.scalars, w.scalars->rho, dots[0]);
            });
  sum_each<1>(
      device, space, w.size,
      [=] HEADRACE_KERNEL(std::int64_t row, Sums<1>& sums) {
        const T s = w.r[row] - static_cast<T>(w.scalars->alpha) * w.v[row];
        sums[0] += double{s} * s;
        w.r[row] = s;
      },
      [=] HEADRACE_KERNEL(const Sums<1>& totals) {
        if (w.scalars->is_open() && std::sqrt(totals[0]) <= w.scalars->goal) {
          w.scalars->end_iteration(std::sqrt(totals[0]));
        }
      });
}

/// The step along z = inv(M) s that makes the residual least. x takes both steps here.
template <Real T>
void take_second_half(ThisExecutor& device, SumSpace& space, const System<T>& system, Vectors<T> w,
                      const T* y, const T* z) {
  with_dots(device, space, system.matrix->multiply(z, w.t, w.r), [=] HEADRACE_KERNEL(const Sums<2>& dots) {
    w.scalars->omega = divide(*w.scalars, dots[0], dots[1]);
  });
  sum_each<2>(
      device, space, w.size,
      [=] HEADRACE_KERNEL(std::int64_t row, Sums<2>& sums) {
        const auto alpha = static_cast<T>(w.scalars->alpha);
        const auto omega = static_cast<T>(w.scalars->omega);
        const T along_y = alpha * y[row];
        const T along_z = omega * z[row];
        const T r = w.r[row] - omega * w.t[row];
        sums[0] += double{r} * r;
        sums[1] += double{r} * w.shadow[row];
        w.x[row] += (alpha != 0 ? along_y : 0) + (omega != 0 ? along_z : 0);
        w.r[row] = r;
      },
      [=] HEADRACE_KERNEL(const Sums<2>& totals) {
        Scalars& scalars = *w.scalars;
        if (scalars.is_open()) {
          scalars.end_iteration(std::sqrt(totals[0]));
          scalars.beta =
              divide(scalars, totals[1], scalars.rho) * divide(scalars, scalars.alpha, scalars.omega);
          scalars.rho = totals[1];
        }
      });
}

template <Real T>
void turn_direction(ThisExecutor& device, Vectors<T> w) {
  for_each(device, w.size, [=] HEADRACE_KERNEL(std::int64_t row) {
    const auto beta = static_cast<T>(w.scalars->beta);
    w.p[row] = w.r[row] + beta * (w.p[row] - static_cast<T>(w.scalars->omega) * w.v[row]);
  });
}

}  // namespace

template <Real T>
Ending run_bicgstab(ThisExecutor& device, const System<T>& system, View<T> r, View<T> x, const Goal& goal) {
  const std::int64_t size = r.size();
  const bool preconditioned = system.factors != nullptr || system.reciprocals != nullptr;
  Buffer<T> shadow(device, size);
  Buffer<T> p(device, size);
  Buffer<T> v(device, size);
  Buffer<T> t(device, size);
  Buffer<T> y_room(device, preconditioned ? size : 0);
  Buffer<T> z_room(device, preconditioned ? size : 0);
  Buffer<Scalars> scalars = first_scalars(device, goal);
  SumSpace space(device);
  const Vectors<T> vectors{size,     x.data(), r.data(), shadow.data(),
                           p.data(), v.data(), t.data(), scalars.data()};
  start(device, space, vectors);
  const auto iterate = [&](std::int64_t number) {
    if (number > 0) {
      turn_direction(device, vectors);
    }
    const T* const y = precondition(device, system, p.data(), y_room.view());
    take_first_half(device, space, system, vectors, y);
    take_second_half(device, space, system, vectors, y,
                     precondition(device, system, r.data(), z_room.view()));
  };
  return run_in_batches(device, scalars, goal, goal.iterations, iterate).ending;
}

template Ending run_bicgstab(ThisExecutor&, const System<float>&, View<float>, View<float>, const Goal&);
template Ending run_bicgstab(ThisExecutor&, const System<double>&, View<double>, View<double>, const Goal&);

}  // namespace headrace::linalg
