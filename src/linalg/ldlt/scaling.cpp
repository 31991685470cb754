#include "linalg/ldlt/scaling.hpp"

#include <cmath>

#include "linalg/sparse/loops.hpp"

namespace headrace::linalg {
namespace {

/// The power of two that is nearest to the reciprocal of the root: 1 for magnitudes from a half to two.
template <Real T>
HEADRACE_KERNEL T correction_for(T magnitude) {
  int exponent = 0;
  std::frexp(magnitude, &exponent);
  return magnitude > 0 ? std::ldexp(T{1}, -(exponent >> 1)) : 1;
}

/// Returns how many rows it changed.
template <Real T>
double balance_rows(ThisExecutor& device, SumSpace& space, const SparseView<T>& matrix, View<T> scales) {
  Buffer<T> maxima(device, scales.size());
  maxima.fill_bytes(0);
  const View<T> largest = maxima.view();
  for_each_entry(device, matrix.pattern, [=] HEADRACE_KERNEL(Index row, Offset entry) {
    kernel::atomic_max(largest[row],
                       std::abs(matrix.values[entry]) * scales[row] * scales[matrix.pattern.indices[entry]]);
  });
  return total_of<1>(device, space, scales.size(), [=] HEADRACE_KERNEL(std::int64_t row, Sums<1>& changed) {
    const T correction = correction_for(largest[row]);
    scales[row] *= correction;
    changed[0] += correction != 1 ? 1 : 0;
  })[0];
}

}  // namespace

template <Real T>
Buffer<T> scales_by_diagonal(ThisExecutor& device, const SparseView<T>& symmetric) {
  Buffer<T> result(device, symmetric.pattern.rows);
  const View<T> scales = result.view();
  for_each(device, scales.size(), [=] HEADRACE_KERNEL(std::int64_t row) {
    scales[row] = correction_for(symmetric.values[find_entry(symmetric.pattern, row, row)]);
  });
  return result;
}

template <Real T>
Buffer<T> scales_by_rows(ThisExecutor& device, const SparseView<T>& symmetric) {
  constexpr int most_rounds = 12;
  Buffer<T> result(device, symmetric.pattern.rows);
  const View<T> scales = result.view();
  SumSpace space(device);
  for_each(device, scales.size(), [=] HEADRACE_KERNEL(std::int64_t row) { scales[row] = 1; });
  for (int round = 0; round < most_rounds && balance_rows(device, space, symmetric, scales) > 0;) {
    ++round;
  }
  return result;
}

template <Real T>
Scaled<T> apply_scales(ThisExecutor& device, const SparseView<T>& symmetric, View<const T> scales) {
  Scaled<T> scaled{{device, symmetric.values.size()}};
  const View<T> values = scaled.values.view();
  for_each_entry(device, symmetric.pattern, [=] HEADRACE_KERNEL(Index row, Offset entry) {
    values[entry] = symmetric.values[entry] * scales[row] * scales[symmetric.pattern.indices[entry]];
  });
  SumSpace space(device);
  const Sums<1> exponents = total_of<1>(
      device, space, scales.size(),
      [=] HEADRACE_KERNEL(std::int64_t row, Sums<1>& sums) { sums[0] += std::ilogb(scales[row]); });
  scaled.log_det = exponents[0] * std::log(2.0);
  return scaled;
}

template <Real T>
void scale(ThisExecutor& device, const T* scales, View<const Index> order, T* vector) {
  for_each(device, order.size(),
           [=] HEADRACE_KERNEL(std::int64_t place) { vector[place] *= scales[order[place]]; });
}

template Buffer<float> scales_by_diagonal(ThisExecutor&, const SparseView<float>&);
template Buffer<float> scales_by_rows(ThisExecutor&, const SparseView<float>&);
template Scaled<float> apply_scales(ThisExecutor&, const SparseView<float>&, View<const float>);
template Buffer<double> scales_by_diagonal(ThisExecutor&, const SparseView<double>&);
template Buffer<double> scales_by_rows(ThisExecutor&, const SparseView<double>&);
template Scaled<double> apply_scales(ThisExecutor&, const SparseView<double>&, View<const double>);
template void scale(ThisExecutor&, const float*, View<const Index>, float*);
template void scale(ThisExecutor&, const double*, View<const Index>, double*);

}  // namespace headrace::linalg
