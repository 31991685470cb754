// Conjugate gradients (Hestenes and Stiefel). The inner products come with the passes that make their
// vectors, and x takes each step in the next iteration's pass over p, which saves reading p again.
#include "linalg/krylov/recurrence.hpp"

namespace headrace::linalg {
namespace {

template <Real T>
struct Vectors {
  std::int64_t size;
  T* x;
  T* r;
  T* p;
  T* q;  ///< A p, and before that the result of the triangular solves.
  const T* reciprocals;
  Scalars* scalars;

  HEADRACE_HOST_DEVICE T scaled(std::int64_t row, T residual) const {
    return reciprocals == nullptr ? residual : reciprocals[row] * residual;
  }
};

HEADRACE_KERNEL void set_rho(Scalars& scalars, double rho) {
  scalars.beta = scalars.iterations == 0 ? 0 : rho / scalars.rho;
  scalars.rho = rho;
}

/// x += alpha p, then p = z + beta p.
template <Real T>
void turn_direction(ThisExecutor& device, Vectors<T> v, bool has_factors) {
  for_each(device, v.size, [=] HEADRACE_KERNEL(std::int64_t row) {
    const auto alpha = static_cast<T>(v.scalars->alpha);
    const auto beta = static_cast<T>(v.scalars->beta);
    const T p = v.p[row];
    const T z = has_factors ? v.q[row] : v.scaled(row, v.r[row]);
    if (alpha != 0) {
      v.x[row] += alpha * p;
    }
    v.p[row] = z + beta * p;
  });
}

/// r -= alpha q.
template <Real T>
void lower_residual(ThisExecutor& device, SumSpace& space, Vectors<T> v, bool has_factors) {
  sum_each<2>(
      device, space, v.size,
      [=] HEADRACE_KERNEL(std::int64_t row, Sums<2>& sums) {
        const T r = v.r[row] - static_cast<T>(v.scalars->alpha) * v.q[row];
        sums[0] += double{r} * r;
        sums[1] += double{r} * v.scaled(row, r);
        v.r[row] = r;
      },
      [=] HEADRACE_KERNEL(const Sums<2>& totals) {
        if (v.scalars->is_open()) {
          v.scalars->end_iteration(std::sqrt(totals[0]));
          if (!has_factors) {
            set_rho(*v.scalars, totals[1]);
          }
        }
      });
}

template <Real T>
void iterate(ThisExecutor& device, SumSpace& space, const System<T>& system, Vectors<T> v, bool is_first) {
  const bool has_factors = system.factors != nullptr;
  const int sign = system.sign;
  if (has_factors) {
    with_dots(device, space, system.factors->apply(v.r, v.q, v.r),
              [=] HEADRACE_KERNEL(const Sums<2>& dots) { set_rho(*v.scalars, dots[0]); });
  } else if (is_first) {
    sum_each<1>(
        device, space, v.size,
        [=] HEADRACE_KERNEL(std::int64_t row, Sums<1>& sums) {
          sums[0] += double{v.r[row]} * v.scaled(row, v.r[row]);
        },
        [=] HEADRACE_KERNEL(const Sums<1>& totals) { set_rho(*v.scalars, totals[0]); });
  }
  turn_direction(device, v, has_factors);
  with_dots(device, space, system.matrix->multiply(v.p, v.q, v.p), [=] HEADRACE_KERNEL(const Sums<2>& dots) {
    Scalars& scalars = *v.scalars;
    if (scalars.is_open() && !(std::isfinite(dots[0]) && sign * dots[0] > 0)) {
      scalars.ending = std::isfinite(dots[0]) ? Ending::indefinite : Ending::not_finite;
    }
    scalars.alpha = scalars.is_open() ? scalars.rho / dots[0] : 0;
  });
  lower_residual(device, space, v, has_factors);
}

}  // namespace

template <Real T>
Ending run_cg(ThisExecutor& device, const System<T>& system, View<T> r, View<T> x, const Goal& goal) {
  Buffer<T> p(device, r.size());
  Buffer<T> q(device, r.size());
  Buffer<Scalars> scalars = first_scalars(device, goal);
  SumSpace space(device);
  p.fill_bytes(0);
  device.fill(x.data(), 0, bytes_of(x).size());
  const Vectors<T> vectors{r.size(), x.data(),           r.data(),      p.data(),
                           q.data(), system.reciprocals, scalars.data()};
  const Scalars last = run_in_batches(device, scalars, goal, goal.iterations, [&](std::int64_t number) {
    iterate(device, space, system, vectors, number == 0);
  });
  turn_direction(device, vectors, false);
  return last.ending;
}

template Ending run_cg(ThisExecutor&, const System<float>&, View<float>, View<float>, const Goal&);
template Ending run_cg(ThisExecutor&, const System<double>&, View<double>, View<double>, const Goal&);

}  // namespace headrace::linalg
