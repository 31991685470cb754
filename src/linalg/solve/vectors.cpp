#include "linalg/solve/vectors.hpp"

#include <cmath>

#include "linalg/sparse/loops.hpp"

namespace headrace::linalg {

template <Real T>
double find_residual(ThisExecutor& device, SumSpace& space, const Residual<T>& residual) {
  const Pattern pattern = residual.matrix.pattern;
  // Short rows are best left to one thread each.
  const int parts = residual.x != nullptr && pattern.entries() > 2 * row_parts * pattern.rows ? row_parts : 1;
  const Sums<1> square = total_of<1>(
      device, space, pattern.rows * parts, [=] HEADRACE_KERNEL(std::int64_t index, Sums<1>& sums) {
        const std::int64_t row = parts == 1 ? index : index / row_parts;
        const Offset end = residual.x == nullptr ? 0 : pattern.offsets[row + 1];
        double product = 0;
        for (Offset entry = pattern.offsets[row] + index - row * parts; entry < end; entry += parts) {
          product += double{residual.matrix.values[entry]} * residual.x[pattern.indices[entry]];
        }
        const double difference =
            (residual.b[row] - (parts == 1 ? product : add_parts(product))) / residual.unit;
        if (index == row * parts) {
          residual.r[residual.places(row)] = static_cast<T>(difference);
          sums[0] += difference * difference;
        }
      });
  return std::sqrt(square[0]);
}

template <Real T>
bool add_correction(ThisExecutor& device, SumSpace& space, const T* d, double unit, Mapping places,
                    View<T> x) {
  const Sums<1> faults =
      total_of<1>(device, space, x.size(), [=] HEADRACE_KERNEL(std::int64_t row, Sums<1>& sums) {
        sums[0] += std::isfinite(static_cast<T>(x[row] + unit * d[places(row)])) ? 0 : 1;
      });
  if (faults[0] == 0) {
    for_each(device, x.size(), [=] HEADRACE_KERNEL(std::int64_t row) {
      x[row] = static_cast<T>(x[row] + unit * d[places(row)]);
    });
  }
  return faults[0] == 0;
}

template <Real T>
void permute(ThisExecutor& device, const T* from, Mapping from_places, View<T> to, Mapping to_places) {
  for_each(device, to.size(),
           [=] HEADRACE_KERNEL(std::int64_t row) { to[to_places(row)] = from[from_places(row)]; });
}

template <Real T>
Buffer<T> reciprocals_of_diagonal(ThisExecutor& device, const SparseView<T>& square) {
  Buffer<T> result(device, square.pattern.rows);
  const View<T> reciprocals = result.view();
  for_each(device, reciprocals.size(), [=] HEADRACE_KERNEL(std::int64_t row) {
    const Offset place = find_entry(square.pattern, row, row);
    reciprocals[row] = place < 0 || square.values[place] == 0 ? 1 : 1 / square.values[place];
  });
  return result;
}

template <Real T>
void weigh(ThisExecutor& device, const T* weights, View<const T> r, View<T> z) {
  for_each(device, z.size(), [=] HEADRACE_KERNEL(std::int64_t row) {
    z[row] = weights == nullptr ? r[row] : weights[row] * r[row];
  });
}

template double find_residual(ThisExecutor&, SumSpace&, const Residual<float>&);
template double find_residual(ThisExecutor&, SumSpace&, const Residual<double>&);
template bool add_correction(ThisExecutor&, SumSpace&, const float*, double, Mapping, View<float>);
template bool add_correction(ThisExecutor&, SumSpace&, const double*, double, Mapping, View<double>);
template void permute(ThisExecutor&, const float*, Mapping, View<float>, Mapping);
template void permute(ThisExecutor&, const double*, Mapping, View<double>, Mapping);
template Buffer<float> reciprocals_of_diagonal(ThisExecutor&, const SparseView<float>&);
template Buffer<double> reciprocals_of_diagonal(ThisExecutor&, const SparseView<double>&);
template void weigh(ThisExecutor&, const float*, View<const float>, View<float>);
template void weigh(ThisExecutor&, const double*, View<const double>, View<double>);

}  // namespace headrace::linalg
