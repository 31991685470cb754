#include "linalg/dense/checks.hpp"

#include <fmt/core.h>

#include "headrace/kernel/dispatch.hpp"
#include "linalg/dense/batches.hpp"
#include "linalg/dense/passes.hpp"

namespace headrace::linalg {

template <Real T>
void check_sizes(const SquareMatrices<T>& matrices) {
  const auto [values, size, count, memory] = matrices;
  const bool fits = size == 0 || count == 0 ? values.empty()
                                            : values.size() % size == 0 && values.size() / size % size == 0 &&
                                                  values.size() / size / size == count;
  if (size < 0 || size > most_rows || count < 0 || !fits) {
    throw InputError(fmt::format("an array of {0} elements is not {1} matrices of {2} by {2}", values.size(),
                                 count, size));
  }
}

template <Real T>
void keep_lower_triangles(Executor& executor, const SquareMatrices<T>& matrices, const std::string& name) {
  if (const std::optional<Flaw> flaw = kernel::dispatch(executor, [&](auto& device) {
        return fold_to_lower(device, matrix_of(matrices, 0), matrices.count);
      })) {
    const std::string which = name_in_batch(name, flaw->matrix, matrices.count);
    const auto [row, column] = flaw->place;
    throw InputError(
        row == column
            ? fmt::format("{0} is not finite at ({1}, {1}), counting from 1", which, row + 1)
            : fmt::format("{0} must be symmetric and finite, and is not at ({1}, {2}) and ({2}, {1}), "
                          "counting from 1",
                          which, row + 1, column + 1));
  }
}

std::string name_in_batch(const std::string& name, std::int64_t number, std::int64_t count) {
  return count == 1 ? name : fmt::format("matrix {} of {}", number + 1, count);
}

template void check_sizes(const SquareMatrices<float>&);
template void check_sizes(const SquareMatrices<double>&);
template void keep_lower_triangles(Executor&, const SquareMatrices<float>&, const std::string&);
template void keep_lower_triangles(Executor&, const SquareMatrices<double>&, const std::string&);

}  // namespace headrace::linalg
