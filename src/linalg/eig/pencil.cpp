#include "linalg/eig/pencil.hpp"

#include <algorithm>

#include "linalg/sparse/pattern.hpp"

namespace headrace::linalg {
namespace {

/// That of the row a tenth of the way up, by their largest entries. Penalties may be on more than half of
/// them.
template <Real T>
double unit_of(const SparseView<T>& matrix) {
  std::vector<int> exponents;
  for (Index row = 0; row < matrix.pattern.rows; ++row) {
    T largest = 0;
    for (Offset entry = matrix.pattern.offsets[row]; entry < matrix.pattern.offsets[row + 1]; ++entry) {
      largest = std::max(largest, std::abs(matrix.values[entry]));
    }
    if (largest > 0) {
      exponents.push_back(std::ilogb(largest));
    }
  }
  const auto tenth = exponents.begin() + std::ssize(exponents) / 10;
  std::ranges::nth_element(exponents, tenth);
  return exponents.empty() ? 1 : std::ldexp(1.0, *tenth);
}

}  // namespace

template <Real T>
Pencil<T>::Pencil(Context& context, const SparseView<T>& a, const std::optional<SparseView<T>>& b, int sign)
    : a_unit_(sign * unit_of(a)), b_unit_(b ? unit_of(*b) : 1), a_{a.pattern.rows, a.pattern.rows} {
  for (Index row = 0; row < a_.rows; ++row) {
    Offset in_a = a.pattern.offsets[row];
    Offset in_b = b ? b->pattern.offsets[row] : 0;
    const Offset a_end = a.pattern.offsets[row + 1];
    const Offset b_end = b ? b->pattern.offsets[row + 1] : 1;
    while (in_a < a_end || in_b < b_end) {
      const Index a_column = in_a < a_end ? a.pattern.indices[in_a] : INT32_MAX;
      const Index b_column = in_b == b_end ? INT32_MAX : b ? b->pattern.indices[in_b] : row;
      a_.indices.push_back(std::min(a_column, b_column));
      a_.values.push_back(a_column <= b_column ? static_cast<T>(a.values[in_a] / a_unit_) : 0);
      b_.push_back(b_column > a_column ? 0 : b ? static_cast<T>(b->values[in_b] / b_unit_) : 1);
      in_a += a_column <= b_column ? 1 : 0;
      in_b += b_column <= a_column ? 1 : 0;
    }
    a_.offsets.push_back(std::ssize(a_.indices));
  }
  // Each entry takes the value of its mirror in the lower triangle, as it does in the dense algorithm.
  // Otherwise a shift that cancels the diagonal would make rounding look like a lack of symmetry.
  for (Index row = 0; row < a_.rows; ++row) {
    for (Offset entry = a_.offsets[row]; entry < a_.offsets[row + 1]; ++entry) {
      const Offset mirror = find_entry(a_.pattern(), a_.indices[entry], row);
      if (mirror < 0 || mirror > entry) {
        a_.values[entry] = mirror < 0 ? 0 : a_.values[mirror];
        b_[entry] = mirror < 0 ? 0 : b_[mirror];
      }
    }
  }
  analysis_.emplace(context, a_.view(), AnalysisOptions{.method = Method::ldlt});
}

template <Real T>
Factorization<T> Pencil<T>::factor(double shift) const {
  std::vector<T> values(b_.size());
  std::ranges::transform(a_.values, b_, values.begin(),
                         [shift](T a, T b) { return static_cast<T>(a - shift * b); });
  return {*analysis_, view_of(values)};
}

template class Pencil<float>;
template class Pencil<double>;

}  // namespace headrace::linalg
