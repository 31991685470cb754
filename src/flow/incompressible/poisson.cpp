#include "flow/incompressible/poisson.hpp"

#include <cmath>
#include <numbers>

#include "headrace/kernel/dispatch.hpp"

namespace headrace::flow {

using fourier::Direction;
using std::numbers::pi;

template <class T>
Poisson<T>::Poisson(const Domain& domain, const std::array<double, 3>& spacing,
                    const std::array<bool, 3>& periodic)
    : domain_(&domain),
      transform_(std::get<fourier::Transform<T>>(
          kernel::dispatch(domain.executor(), [](auto& device) { return fourier::transforms(device); }))) {
  const Shape& shape = domain.shape();
  std::vector<T> shifts{0};
  for (int axis = 0; axis <= shape.cut; ++axis) {
    const int length = shape.cells[axis];
    std::vector<T> eigenvalues;
    std::vector<T> sums;
    for (int wave = 0; wave < length; ++wave) {
      eigenvalues.push_back(static_cast<T>(
          -std::pow(2 * std::sin(pi * wave / (periodic[axis] ? length : 2 * length)) / spacing[axis], 2)));
      for (std::size_t earlier = 0; axis < shape.cut && earlier < shifts.size(); ++earlier) {
        sums.push_back(shifts[earlier] + eigenvalues.back());
      }
    }
    shifts = axis < shape.cut ? sums : shifts;
    const std::vector<fourier::Complex<T>> factors = fourier::factors_for<T>(length, periodic[axis]);
    tables_.push_back(fourier::tables_of(
        length, periodic[axis], factors_.emplace_back(domain.executor(), view_of(factors)).data(),
        eigenvalues_.emplace_back(domain.executor(), view_of(eigenvalues)).data()));
  }
  shifts_ = Buffer<T>(domain.executor(), view_of(shifts));
}

template <class T>
fourier::Lines<T> Poisson<T>::lines_along(int axis, T* field) const {
  const Grid& grid = domain_->grid();
  const int inner = axis == 0 ? 1 : 0;
  const int outer = axis == 2 ? 1 : 2;
  return {field,
          grid.stride[axis],
          std::int64_t{grid.cells[inner]} * grid.cells[outer],
          grid.cells[inner],
          grid.stride[inner],
          grid.stride[outer]};
}

template <class T>
void Poisson<T>::solve(T* field) const {
  Executor& executor = domain_->executor();
  const int cut = domain_->grid().cut;
  for (int axis = 0; axis < cut; ++axis) {
    transform_(executor, tables_[axis], lines_along(axis, field), Direction::forward, nullptr);
  }
  if (domain_->team().size() == 1) {
    transform_(executor, tables_[cut], lines_along(cut, field), Direction::solve, shifts_.data());
  } else {
    domain_->across_planes<T>(field, [&](T* lines, std::int64_t first, std::int64_t count) {
      transform_(executor, tables_[cut], {lines, count, count, count, 1, 0}, Direction::solve,
                 shifts_.data() + first);
    });
  }
  for (int axis = cut - 1; axis >= 0; --axis) {
    transform_(executor, tables_[axis], lines_along(axis, field), Direction::backward, nullptr);
  }
}

int largest_prime_factor(int number) {
  for (int factor = 2; factor * factor <= number;) {
    number % factor == 0 ? number /= factor : ++factor;
  }
  return number;
}

template class Poisson<float>;
template class Poisson<double>;

}  // namespace headrace::flow
