// One cycle of GMRES (Saad and Schultz, SIAM J. Sci. Stat. Comput. 7, 1986). Classical Gram-Schmidt, done
// twice, is as stable as the modified kind and takes many inner products in a pass.
#include "linalg/krylov/basis.hpp"
#include "linalg/krylov/recurrence.hpp"

namespace headrace::linalg {
namespace {

/// The small problem, which Givens rotations keep triangular.
struct LeastSquares {
  static std::int64_t room(std::int64_t most) { return most * (most + 1) / 2 + 4 * most + 2; }

  LeastSquares(double* memory, std::int64_t most)
      : square(memory),
        target(square + 1),
        cosines(target + most + 1),
        sines(cosines + most),
        second_pass(sines + most),
        triangle(second_pass + most) {}

  HEADRACE_HOST_DEVICE double* column(std::int64_t number) const {
    return triangle + number * (number + 1) / 2;
  }

  double* square;  ///< Of the newest vector's norm.
  double* target;
  double* cosines;
  double* sines;
  double* second_pass;
  double* triangle;
};

void add_column(ThisExecutor& device, LeastSquares small, std::int64_t number, Scalars* scalars) {
  for_each(device, 1, [=] HEADRACE_KERNEL(std::int64_t) {
    if (!scalars->is_open()) {
      return;
    }
    double* const column = small.column(number);
    double carried = column[0] + small.second_pass[0];
    for (std::int64_t row = 0; row < number; ++row) {
      const double below = column[row + 1] + small.second_pass[row + 1];
      column[row] = small.cosines[row] * carried + small.sines[row] * below;
      carried = small.cosines[row] * below - small.sines[row] * carried;
    }
    const double norm = std::sqrt(*small.square);
    column[number] = std::hypot(carried, norm);
    if (column[number] == 0) {
      scalars->ending = Ending::breakdown;
      return;
    }
    small.cosines[number] = carried / column[number];
    small.sines[number] = norm / column[number];
    small.target[number + 1] = -small.sines[number] * small.target[number];
    small.target[number] *= small.cosines[number];
    scalars->end_iteration(std::abs(small.target[number + 1]));
  });
}

void start(ThisExecutor& device, LeastSquares small) {
  for_each(device, 1, [=] HEADRACE_KERNEL(std::int64_t) { small.target[0] = std::sqrt(*small.square); });
}

/// Leaves the coefficients in `target`.
void substitute_back(ThisExecutor& device, LeastSquares small, std::int64_t count) {
  for_each(device, 1, [=] HEADRACE_KERNEL(std::int64_t) {
    for (std::int64_t number = count - 1; number >= 0; --number) {
      const double* const column = small.column(number);
      const double coefficient = small.target[number] /= column[number];
      for (std::int64_t row = 0; row < number; ++row) {
        small.target[row] -= column[row] * coefficient;
      }
    }
  });
}

}  // namespace

template <Real T>
Ending run_gmres(ThisExecutor& device, const System<T>& system, View<T> r, View<T> x, const Goal& goal) {
  const std::int64_t size = r.size();
  const std::int64_t most = std::min({goal.iterations, std::int64_t{goal.restart}, size});
  Buffer<T> basis(device, (most + 1) * size);
  Buffer<double> memory(device, LeastSquares::room(most));
  Buffer<Scalars> scalars = first_scalars(device, goal);
  SumSpace space(device);
  const LeastSquares small(memory.data(), most);
  const auto make_unit = [&](View<T> vector) {
    project<T>(device, space, vector.data(), vector, {small.square, 1});
    normalize(device, small.square, vector);
  };

  device.copy(basis.data(), r.data(), bytes_of(r).size());
  make_unit(basis.view().subview(0, size));
  start(device, small);
  const Scalars last = run_in_batches(device, scalars, goal, most, [&](std::int64_t number) {
    const View<T> next = basis.view().subview((number + 1) * size, size);
    system.matrix->multiply(precondition(device, system, next.data() - size, x), next.data());
    for (double* const coefficients : {small.column(number), small.second_pass}) {
      project<T>(device, space, basis.data(), next, {coefficients, number + 1});
      add_combination<T>(device, basis.data(), {coefficients, number + 1}, -1, next);
    }
    make_unit(next);
    add_column(device, small, number, scalars.data());
  });

  substitute_back(device, small, last.iterations);
  device.fill(r.data(), 0, bytes_of(r).size());
  add_combination<T>(device, basis.data(), {small.target, last.iterations}, 1, r);
  if (precondition(device, system, r.data(), x) != x.data()) {
    device.copy(x.data(), r.data(), bytes_of(r).size());
  }
  return last.ending;
}

template Ending run_gmres(ThisExecutor&, const System<float>&, View<float>, View<float>, const Goal&);
template Ending run_gmres(ThisExecutor&, const System<double>&, View<double>, View<double>, const Goal&);

}  // namespace headrace::linalg
