#include "particles/fields/mesh.hpp"

#include <fmt/core.h>

#include <complex>
#include <numbers>

#include "headrace/kernel/dispatch.hpp"

namespace headrace::particles {
namespace {

/// The least even number from here on that has no factor above 5.
int smooth_from(int least) {
  for (int number = least + least % 2;; number += 2) {
    int rest = number;
    for (const int factor : {2, 3, 5}) {
      while (rest % factor == 0) {
        rest /= factor;
      }
    }
    if (rest == 1) {
      return number;
    }
  }
}

double cardinal_spline(int order, int place) {
  if (order == 2) {
    return place == 1 ? 1 : 0;
  }
  return (place * cardinal_spline(order - 1, place) +
          (order - place) * cardinal_spline(order - 1, place - 1)) /
         (order - 1);
}

/// The shortest wave is left out: it is its own mirror image, and has no weight to speak of.
std::vector<double> moduli_of(int points, int order) {
  std::vector<double> moduli(points / 2 + 1);
  for (int wave = 0; wave < points / 2; ++wave) {
    std::complex<double> sum;
    for (int place = 1; place < order; ++place) {
      sum += std::polar(cardinal_spline(order, place), 2 * std::numbers::pi * wave * place / points);
    }
    moduli[wave] = 1 / std::norm(sum);
  }
  return moduli;
}

}  // namespace

double ewald_alpha(double cutoff, double tolerance) {
  return std::sqrt(-std::log(2 * tolerance)) / cutoff;
}

template <class T>
Mesh<T>::Mesh(Executor& executor, const Cell& cell, const double* charges, double alpha, double tolerance)
    : kernels_(kernel::dispatch(executor, [](auto& device) { return mesh_kernels(device); })),
      transform_(std::get<fourier::Transform<T>>(
          kernel::dispatch(executor, [](auto& device) { return fourier::transforms(device); }))) {
  // The first rule is OpenMM's. At tight tolerances higher splines give its error on far fewer points.
  job_.order = tolerance > 2e-5 ? usual_order : high_order;
  const double spacing =
      (job_.order == usual_order ? 1.5 : 1.2) * std::pow(tolerance, 1.0 / job_.order) / alpha;
  const Vector wanted = (1 / spacing) * shape_of(cell).lengths + Vector{1e-6, 1e-6, 1e-6};
  if (std::max(wanted.x, 8.0) * std::max(wanted.y, 8.0) * std::max(wanted.z, 8.0) > 1e9) {
    throw InputError(
        fmt::format("PME would need {:.0f} x {:.0f} x {:.0f} points, and can have 1e9; is the box right?",
                    wanted.x, wanted.y, wanted.z));
  }
  for (int axis = 0; axis < 3; ++axis) {
    const int points = job_.points[axis] =
        smooth_from(std::max(static_cast<int>(std::ceil(wanted[axis])), high_order));
    const std::vector<fourier::Complex<T>> factors = fourier::factors_for<T>(points, true);
    factors_[axis] = {executor, view_of(factors)};
    moduli_[axis] = upload_as<double>(executor, moduli_of(points, job_.order));
    job_.moduli[axis] = moduli_[axis].data();
  }
  // Vectors read a line before the first, and past the last.
  const int margin = (job_.points[0] / 64 + 1) * 64;
  mesh_ = {executor, job_.size() + 2 * margin};
  mesh_.fill_bytes(0);
  counts_ = {executor, executor.on_gpu() ? job_.size() : 0};
  counts_.fill_bytes(0);
  weights_ = {executor, job_.waves()};
  job_.charges = charges;
  job_.alpha = alpha;
  job_.mesh = mesh_.data() + margin;
  job_.counts = counts_.data();
  job_.weights = weights_.data();
}

template <class T>
void Mesh<T>::take(typename MeshJob<T>::Step step) {
  job_.step = step;
  run(kernels_, *executor_, job_);
}

template <class T>
void Mesh<T>::transform(int axis, fourier::Direction direction) {
  const std::array<std::int64_t, 3> strides{1, job_.points[0], job_.points[0] * job_.points[1]};
  const int inner = axis == 0 ? 1 : 0;
  const int outer = axis == 2 ? 1 : 2;
  transform_(*executor_, fourier::tables_of(job_.points[axis], true, factors_[axis].data()),
             {job_.mesh, strides[axis], job_.size() / job_.points[axis], job_.points[inner], strides[inner],
              strides[outer]},
             direction, nullptr);
}

template <class T>
void Mesh<T>::add_forces(Executor& executor, const Pass& pass, const Cell& cell) {
  using Step = typename MeshJob<T>::Step;
  executor_ = &executor;
  job_.pass = pass;
  if (const Basis duals = duals_of(cell); duals != job_.duals) {
    job_.duals = duals;
    job_.volume = cell.volume();
    take(Step::weigh);
  }
  take(Step::spread);
  for (int axis = 0; axis < 3; ++axis) {
    transform(axis, fourier::Direction::forward);
  }
  take(Step::convolve);
  for (int axis = 2; axis >= 0; --axis) {
    transform(axis, fourier::Direction::backward);
  }
  take(Step::gather);
}

template class Mesh<float>;
template class Mesh<double>;

}  // namespace headrace::particles
