#include "linalg/sparse/survey.hpp"

#include <cmath>
#include <string>

#include "linalg/sparse/loops.hpp"

namespace headrace::linalg {
namespace {

constexpr std::int64_t nowhere = INT64_MAX;

/// The least place at which each of some things is found.
Buffer<std::int64_t> no_findings(Executor& executor, int kinds) {
  const std::vector<std::int64_t> none(kinds, nowhere);
  return {executor, view_of(none)};
}

/// It reads first, because millions of entries may have the same finding.
HEADRACE_KERNEL void note(std::int64_t& first, std::int64_t place) {
  if (place < kernel::atomic_load(first)) {
    kernel::atomic_min(first, place);
  }
}

template <Real T>
HEADRACE_KERNEL T value_at(const SparseView<T>& matrix, std::int64_t row, std::int64_t column) {
  const Offset place = find_entry(matrix.pattern, row, column);
  return place < 0 ? 0 : matrix.values[place];
}

}  // namespace

void check_pattern(ThisExecutor& device, const Pattern& pattern) {
  Buffer<std::int64_t> findings = no_findings(device, 2);
  const View<std::int64_t> first = findings.view();
  for_each(device, pattern.rows + 1, [=] HEADRACE_KERNEL(std::int64_t row) {
    const Offset offset = pattern.offsets[row];
    if ((row == 0 ? offset != 0 : offset < pattern.offsets[row - 1]) ||
        (row == pattern.rows && offset != pattern.entries())) {
      note(first[0], row);
    }
  });
  if (const std::int64_t row = element_of(device, findings, 0); row != nowhere) {
    throw InputError("the matrix's offsets must rise from 0 to its number of entries, and offset " +
                     std::to_string(row) + " does not");
  }
  for_each_entry(device, pattern, [=] HEADRACE_KERNEL(Index row, Offset entry) {
    const Index column = pattern.indices[entry];
    if (column < 0 || column >= pattern.columns) {
      note(first[0], row);
    } else if (entry > pattern.offsets[row] && column <= pattern.indices[entry - 1]) {
      note(first[1], row);
    }
  });
  const std::vector<std::int64_t> rows = findings.download();
  if (rows[0] != nowhere) {
    throw InputError("the row of index " + std::to_string(rows[0]) + " has an entry outside the matrix's " +
                     std::to_string(pattern.columns) + " columns");
  }
  if (rows[1] != nowhere) {
    throw InputError("the columns in the row of index " + std::to_string(rows[1]) +
                     " do not rise strictly: sort them, and add up the duplicates");
  }
}

template <Real T>
std::optional<std::int64_t> find_not_finite(ThisExecutor& device, View<const T> values) {
  Buffer<std::int64_t> findings = no_findings(device, 1);
  std::int64_t* const first = findings.data();
  for_each(device, values.size(), [=] HEADRACE_KERNEL(std::int64_t index) {
    if (!std::isfinite(values[index])) {
      note(*first, index);
    }
  });
  const std::int64_t place = element_of(device, findings, 0);
  return place == nowhere ? std::nullopt : std::optional(place);
}

template <Real T>
Symmetry symmetry_of(ThisExecutor& device, const SparseView<T>& square) {
  Buffer<std::int64_t> findings = no_findings(device, 2);
  const View<std::int64_t> first = findings.view();
  for_each_entry(device, square.pattern, [=] HEADRACE_KERNEL(Index row, Offset entry) {
    const Index column = square.pattern.indices[entry];
    const Offset mirror = find_entry(square.pattern, column, row);
    if (mirror < 0) {
      note(first[0], 0);
    }
    if (square.values.empty()) {
      return;
    }
    const T value = square.values[entry];
    const T other = mirror < 0 ? 0 : square.values[mirror];
    if (value != other &&
        !is_rounding(value, other, value_at(square, row, row), value_at(square, column, column))) {
      note(first[1], key_of(row, column));
    }
  });
  const std::vector<std::int64_t> found = findings.download();
  Symmetry symmetry{.of_pattern = found[0] == nowhere};
  if (found[1] != nowhere) {
    symmetry.unlike = Place{found[1] >> 32, found[1] & INT32_MAX};
  }
  return symmetry;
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
