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
Scaled<T> equilibrate(ThisExecutor& device, const SparseView<T>& symmetric, bool definite) {
  constexpr int most_rounds = 12;
  const Pattern pattern = symmetric.pattern;
  Scaled<T> scaled{{device, pattern.rows}, {device, pattern.entries()}};
  const View<T> scales = scaled.scales.view();
  const View<T> values = scaled.values.view();
  SumSpace space(device);
  for_each(device, pattern.rows, [=] HEADRACE_KERNEL(std::int64_t row) {
    scales[row] = definite ? correction_for(symmetric.values[find_entry(pattern, row, row)]) : 1;
  });
  for (int round = 0;
       round < most_rounds && !definite && balance_rows(device, space, symmetric, scales) > 0;) {
    ++round;
  }
  for_each_entry(device, pattern, [=] HEADRACE_KERNEL(Index row, Offset entry) {
    values[entry] = symmetric.values[entry] * scales[row] * scales[pattern.indices[entry]];
  });
  scaled.log_det = total_of<1>(device, space, pattern.rows,
                               [=] HEADRACE_KERNEL(std::int64_t row, Sums<1>& sums) {
                                 sums[0] += std::ilogb(scales[row]);
                               })[0] *
                   std::log(2.0);
  return scaled;
}

template <Real T>
void scale(ThisExecutor& device, const T* scales, View<const Index> order, T* vector) {
  for_each(device, order.size(),
           [=] HEADRACE_KERNEL(std::int64_t place) { vector[place] *= scales[order[place]]; });
}

template Scaled<float> equilibrate(ThisExecutor&, const SparseView<float>&, bool);
template Scaled<double> equilibrate(ThisExecutor&, const SparseView<double>&, bool);
template void scale(ThisExecutor&, const float*, View<const Index>, float*);
template void scale(ThisExecutor&, const double*, View<const Index>, double*);

}  // namespace headrace::linalg
