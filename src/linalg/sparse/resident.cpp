#include "linalg/sparse/resident.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "headrace/kernel/dispatch.hpp"
#include "linalg/sparse/survey.hpp"

namespace headrace::linalg {

template <Real T>
void check_shape(const SparseView<T>& matrix) {
  const Pattern& pattern = matrix.pattern;
  if (pattern.rows < 0 || pattern.columns < 0 || pattern.rows > most_rows || pattern.columns > most_rows) {
    throw InputError(fmt::format("a matrix may have up to {} rows and columns, and this one is {} by {}",
                                 most_rows, pattern.rows, pattern.columns));
  }
  check_length(pattern.offsets.size(), pattern.rows + 1, "the array of offsets");
  check_length(matrix.values.size(), pattern.entries(), "the array of values");
}

void check_square(const Pattern& pattern, std::string_view job) {
  if (pattern.rows != pattern.columns) {
    throw InputError(fmt::format("{} needs a square matrix, and this one is {} by {}", job, pattern.rows,
                                 pattern.columns));
  }
}

void check_length(std::int64_t length, std::int64_t wanted, std::string_view name) {
  if (length != wanted) {
    throw InputError(fmt::format("{} has {} elements, and the matrix needs {}", name, length, wanted));
  }
}

void check_block(int block, const Pattern& pattern) {
  // So that the elements of a block can be counted in 32 bits.
  constexpr std::int64_t largest = 32768;
  const std::int64_t most = std::clamp<std::int64_t>(std::max(pattern.rows, pattern.columns), 1, largest);
  if (block < 0 || block > most) {
    throw InputError(
        fmt::format("the size of this matrix's blocks must be from 1 to {}, not {}", most, block));
  }
}

void check_reach(const Executor& executor, Memory memory) {
  if (memory == Memory::gpu && !executor.on_gpu()) {
    throw InputError("the matrix is on the CPU, and cannot take an array on a GPU");
  }
}

template <Real T>
void check_finite(Executor& executor, View<const T> values, std::string_view name) {
  if (const auto place =
          kernel::dispatch(executor, [&](auto& device) { return find_not_finite(device, values); })) {
    throw InputError(fmt::format("{} has a NaN or an infinity, at index {} of its values", name, *place));
  }
}

OwnedPattern checked_copy(Context& context, Executor& executor, const Pattern& pattern, Memory memory) {
  OwnedPattern copy{pattern.rows, pattern.columns, copy_to(context, executor, pattern.offsets, memory),
                    copy_to(context, executor, pattern.indices, memory)};
  kernel::dispatch(executor, [&](auto& device) { check_pattern(device, copy.view()); });
  return copy;
}

template void check_shape(const SparseView<float>&);
template void check_shape(const SparseView<double>&);
template void check_finite(Executor&, View<const float>, std::string_view);
template void check_finite(Executor&, View<const double>, std::string_view);

}  // namespace headrace::linalg
