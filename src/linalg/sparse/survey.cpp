#include "linalg/sparse/survey.hpp"

#include <cmath>
#include <string>

#include "linalg/sparse/first_found.hpp"
#include "linalg/sparse/loops.hpp"

namespace headrace::linalg {
namespace {

template <Real T>
HEADRACE_KERNEL T value_at(const SparseView<T>& matrix, std::int64_t row, std::int64_t column) {
  const Offset place = find_entry(matrix.pattern, row, column);
  return place < 0 ? 0 : matrix.values[place];
}

}  // namespace

void check_pattern(ThisExecutor& device, const Pattern& pattern) {
  FirstFound found(device);
  const FirstFound::Link flaw = found.link();
  for_each(device, pattern.rows + 1, [=] HEADRACE_KERNEL(std::int64_t row) {
    const Offset offset = pattern.offsets[row];
    if ((row == 0 ? offset != 0 : offset < pattern.offsets[row - 1]) ||
        (row == pattern.rows && offset != pattern.entries())) {
      flaw.note(row);
    }
  });
  if (const std::optional<std::int64_t> row = found.place()) {
    throw InputError("the matrix's offsets must rise from 0 to its number of entries, and offset " +
                     std::to_string(*row) + " does not");
  }
  // The last bit tells the two flaws apart.
  for_each_entry(device, pattern, [=] HEADRACE_KERNEL(Index row, Offset entry) {
    const Index column = pattern.indices[entry];
    const bool outside = column < 0 || column >= pattern.columns;
    if (outside || (entry > pattern.offsets[row] && column <= pattern.indices[entry - 1])) {
      flaw.note(2 * std::int64_t{row} + (outside ? 0 : 1));
    }
  });
  if (const std::optional<std::int64_t> place = found.place()) {
    const std::string row = "the row of index " + std::to_string(*place / 2);
    throw InputError(
        *place % 2 == 0
            ? row + " has an entry outside the matrix's " + std::to_string(pattern.columns) + " columns"
            : "the columns in " + row + " do not rise strictly: sort them, and add up the duplicates");
  }
}

template <Real T>
std::optional<std::int64_t> find_not_finite(ThisExecutor& device, View<const T> values) {
  FirstFound found(device);
  const FirstFound::Link flaw = found.link();
  for_each(device, values.size(), [=] HEADRACE_KERNEL(std::int64_t index) {
    if (!std::isfinite(values[index])) {
      flaw.note(index);
    }
  });
  return found.place();
}

template <Real T>
Symmetry symmetry_of(ThisExecutor& device, const SparseView<T>& square) {
  FirstFound first_alone(device);
  FirstFound first_unlike(device);
  const FirstFound::Link alone = first_alone.link();
  const FirstFound::Link unlike = first_unlike.link();
  for_each_entry(device, square.pattern, [=] HEADRACE_KERNEL(Index row, Offset entry) {
    const Index column = square.pattern.indices[entry];
    const Offset mirror = find_entry(square.pattern, column, row);
    if (mirror < 0) {
      alone.note(0);
    }
    const T value = square.values[entry];
    const T other = mirror < 0 ? 0 : square.values[mirror];
    if (value != other &&
        !is_rounding(value, other, value_at(square, row, row), value_at(square, column, column))) {
      unlike.note(key_of(row, column));
    }
  });
  const std::optional<std::int64_t> key = first_unlike.place();
  return {!first_alone.place(), key ? std::optional(Place{*key >> 32, *key & INT32_MAX}) : std::nullopt};
}

template <Real T>
Diagonal diagonal_of(ThisExecutor& device, const SparseView<T>& square) {
  SumSpace space(device);
  const Sums<2> counts =
      total_of<2>(device, space, square.pattern.rows, [=] HEADRACE_KERNEL(std::int64_t row, Sums<2>& sums) {
        const T value = value_at(square, row, row);
        sums[0] += value > 0 ? 1 : 0;
        sums[1] += value < 0 ? 1 : 0;
      });
  const auto positive = static_cast<std::int64_t>(counts[0]);
  const auto negative = static_cast<std::int64_t>(counts[1]);
  return {positive, negative, square.pattern.rows - positive - negative};
}

template std::optional<std::int64_t> find_not_finite(ThisExecutor&, View<const float>);
template std::optional<std::int64_t> find_not_finite(ThisExecutor&, View<const double>);
template Symmetry symmetry_of(ThisExecutor&, const SparseView<float>&);
template Symmetry symmetry_of(ThisExecutor&, const SparseView<double>&);
template Diagonal diagonal_of(ThisExecutor&, const SparseView<float>&);
template Diagonal diagonal_of(ThisExecutor&, const SparseView<double>&);

}  // namespace headrace::linalg
