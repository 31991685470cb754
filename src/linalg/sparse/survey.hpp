// What a matrix is like, found on the device that has it.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>

#include "headrace/core/executor.hpp"
#include "headrace/linalg/sparse.hpp"

namespace headrace::linalg {

struct Place {
  std::int64_t row = 0;
  std::int64_t column = 0;
};

/// Whether an entry differs from its mirror by no more than the rounding of an assembly, given the two
/// elements of the diagonal that go with them.
template <Real T>
HEADRACE_HOST_DEVICE bool is_rounding(T value, T mirror, T one_diagonal, T other_diagonal) {
  const T scale = std::sqrt(std::abs(one_diagonal)) * std::sqrt(std::abs(other_diagonal));
  return std::abs(value - mirror) <=
         64 * std::numeric_limits<T>::epsilon() * std::fmax(scale, std::abs(value));
}

struct Symmetry {
  bool of_pattern = true;
  /// The first entry that differs from its mirror by more than rounding.
  std::optional<Place> unlike{};
};

struct Diagonal {
  std::int64_t positive = 0;
  std::int64_t negative = 0;
  std::int64_t zero = 0;  ///< Stored or not.
};

/// Throws InputError unless the arrays are as Pattern describes them.
void check_pattern(CpuExecutor& device, const Pattern& pattern);
void check_pattern(GpuExecutor& device, const Pattern& pattern);

/// The place of the first NaN or infinity.
template <Real T>
std::optional<std::int64_t> find_not_finite(CpuExecutor& device, View<const T> values);
template <Real T>
std::optional<std::int64_t> find_not_finite(GpuExecutor& device, View<const T> values);

template <Real T>
Symmetry symmetry_of(CpuExecutor& device, const SparseView<T>& square);
template <Real T>
Symmetry symmetry_of(GpuExecutor& device, const SparseView<T>& square);

template <Real T>
Diagonal diagonal_of(CpuExecutor& device, const SparseView<T>& square);
template <Real T>
Diagonal diagonal_of(GpuExecutor& device, const SparseView<T>& square);

}  // namespace headrace::linalg
