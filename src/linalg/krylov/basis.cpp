#include "linalg/krylov/basis.hpp"

#include <cmath>

#include "headrace/kernel/hash.hpp"
#include "linalg/sparse/loops.hpp"

namespace headrace::linalg {
namespace {

/// A pass takes so many vectors: about as many streams as a processor follows.
constexpr int at_once = SumSpace::most_sums;

}  // namespace

template <Real T>
void project(ThisExecutor& device, SumSpace& space, const T* basis, View<const T> vector,
             View<double> coefficients) {
  for (std::int64_t first = 0; first < coefficients.size(); first += at_once) {
    const int count = static_cast<int>(std::min<std::int64_t>(at_once, coefficients.size() - first));
    const T* const group = basis + first * vector.size();
    sum_each<at_once>(
        device, space, vector.size(),
        [=] HEADRACE_KERNEL(std::int64_t row, Sums<at_once>& sums) {
          const double element = vector[row];
          for (int which = 0; which < at_once; ++which) {
            sums[which] += which < count ? element * group[which * vector.size() + row] : 0;
          }
        },
        StoreSums{coefficients.subview(first, count)});
  }
}

template <Real T>
void add_combination(ThisExecutor& device, const T* basis, View<const double> coefficients, double factor,
                     View<T> vector) {
  for (std::int64_t first = 0; first < coefficients.size(); first += at_once) {
    const int count = static_cast<int>(std::min<std::int64_t>(at_once, coefficients.size() - first));
    const T* const group = basis + first * vector.size();
    for_each(device, vector.size(), [=] HEADRACE_KERNEL(std::int64_t row) {
      double sum = 0;
      for (int which = 0; which < at_once; ++which) {
        sum += which < count ? coefficients[first + which] * group[which * vector.size() + row] : 0;
      }
      vector[row] += static_cast<T>(factor * sum);
    });
  }
}

template <Real T>
void fill_randomly(ThisExecutor& device, std::uint64_t seed, View<T> vector) {
  for_each(device, vector.size(), [=] HEADRACE_KERNEL(std::int64_t row) {
    vector[row] =
        static_cast<T>(static_cast<double>(kernel::mix_bits((seed << 32) + row + 1)) * 0x1p-64 - 0.5);
  });
}

template <Real T>
void normalize(ThisExecutor& device, const double* square, View<T> vector) {
  for_each(device, vector.size(), [=] HEADRACE_KERNEL(std::int64_t row) {
    vector[row] = *square > 0 ? static_cast<T>(vector[row] / std::sqrt(*square)) : 0;
  });
}

template void project(ThisExecutor&, SumSpace&, const float*, View<const float>, View<double>);
template void project(ThisExecutor&, SumSpace&, const double*, View<const double>, View<double>);
template void add_combination(ThisExecutor&, const float*, View<const double>, double, View<float>);
template void add_combination(ThisExecutor&, const double*, View<const double>, double, View<double>);
template void fill_randomly(ThisExecutor&, std::uint64_t, View<float>);
template void fill_randomly(ThisExecutor&, std::uint64_t, View<double>);
template void normalize(ThisExecutor&, const double*, View<float>);
template void normalize(ThisExecutor&, const double*, View<double>);

}  // namespace headrace::linalg
