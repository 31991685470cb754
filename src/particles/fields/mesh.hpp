#pragma once

#include "core/fourier/transform.hpp"
#include "particles/fields/fields.hpp"
#include "particles/fields/mesh_kernels.hpp"

namespace headrace::particles {

/// OpenMM's rule, by which erfc(alpha cutoff) is near the tolerance.
double ewald_alpha(double cutoff, double tolerance);

/// The part of Ewald's sum that is in reciprocal space. Its number of points stays as the cell changes.
template <class T>
class Mesh {
 public:
  Mesh(Executor& executor, const Cell& cell, const double* charges, double alpha, double tolerance);
  /// The executor may be another stream of the same GPU.
  void add_forces(Executor& executor, const Pass& pass, const Cell& cell);

 private:
  void take(typename MeshJob<T>::Step step);
  void transform(int axis, fourier::Direction direction);

  Executor* executor_ = nullptr;
  Kernels<MeshJob> kernels_;
  fourier::Transform<T> transform_;
  MeshJob<T> job_{};
  std::array<Buffer<fourier::Complex<T>>, 3> factors_;
  std::array<Buffer<double>, 3> moduli_;
  Buffer<T> mesh_;
  Buffer<typename MeshJob<T>::Count> counts_;
  Buffer<std::array<T, 4>> weights_;
};

}  // namespace headrace::particles
