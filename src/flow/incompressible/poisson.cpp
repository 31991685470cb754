#include "flow/incompressible/poisson.hpp"

#include <complex>
#include <numbers>

#include "headrace/kernel/dispatch.hpp"

namespace headrace::flow {
namespace {

using Number = std::complex<double>;
using std::numbers::pi;

/// A wave of the transform is the real part of this times the FFT's.
Number phase_of(int wave, int length, bool is_periodic) {
  return is_periodic ? Number(1, 1) : std::polar(1.0, -pi * wave / (2.0 * length));
}

/// The roots, the forward factors and the backward. Going back takes the forward FFT too, of the mirrored
/// waves.
template <class T>
std::vector<Complex<T>> factors_for(int length, bool is_periodic) {
  std::vector<Complex<T>> factors(5 * static_cast<std::size_t>(length));
  const auto set = [&](int place, Number value) {
    factors[place] = {static_cast<T>(value.real()), static_cast<T>(value.imag())};
  };
  for (int wave = 0; wave < length; ++wave) {
    set(wave, std::polar(1.0, -2 * pi * wave / length));
    set(length + 2 * wave, phase_of(wave, length, is_periodic) / 2.0);
    set(length + 2 * wave + 1, std::conj(phase_of(wave, length, is_periodic)) / 2.0);
    const int mirror = (length - wave) % length;
    const Number own = 1.0 / (phase_of(mirror, length, is_periodic) * static_cast<double>(length));
    set(3 * length + 2 * wave, is_periodic ? std::conj(own) : wave == 0 ? 0 : own * Number(0, -1));
    set(3 * length + 2 * wave + 1, own);
  }
  return factors;
}

}  // namespace

template <class T>
Poisson<T>::Poisson(const Domain& domain, const std::array<double, 3>& spacing,
                    const std::array<bool, 3>& periodic)
    : domain_(&domain),
      transform_(std::get<Transform<T>>(
          kernel::dispatch(domain.executor(), [](auto& device) { return transforms(device); }))) {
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
    const std::vector<Complex<T>> factors = factors_for<T>(length, periodic[axis]);
    const Complex<T>* const roots = factors_.emplace_back(domain.executor(), view_of(factors)).data();
    tables_.push_back({length, periodic[axis], roots, roots + length, roots + 3 * length,
                       eigenvalues_.emplace_back(domain.executor(), view_of(eigenvalues)).data()});
  }
  shifts_ = Buffer<T>(domain.executor(), view_of(shifts));
}

template <class T>
Lines<T> Poisson<T>::lines_along(int axis, T* field) const {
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
