#include "headrace/linalg/eig.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "headrace/kernel/dispatch.hpp"
#include "linalg/dense/checks.hpp"
#include "linalg/dense/passes.hpp"
#include "linalg/eig/methods.hpp"
#include "linalg/sparse/costs.hpp"
#include "linalg/sparse/resident.hpp"
#include "linalg/vendor/blas.hpp"

namespace headrace::linalg {
namespace {

/// Up to here the dense algorithm takes a fraction of a second, however many eigenvalues are wanted.
constexpr std::int64_t always_dense_rows = 800;
/// Above this a sparse matrix is made dense only on request.
constexpr std::int64_t most_dense_rows = 5000;

Wanted checked_wishes(const EigOptions& options, std::int64_t rows, std::optional<std::int64_t> b_rows) {
  if (rows == 0) {
    throw InputError("the matrix has no rows");
  }
  if (b_rows.value_or(rows) != rows) {
    throw InputError(fmt::format("A has {} rows and B has {}", rows, *b_rows));
  }
  if (options.lowest != 0 && options.largest != 0) {
    throw InputError("ask for the lowest eigenvalues or for the largest, not for both");
  }
  const std::int64_t count = options.lowest + options.largest;
  if (count < 0 || count > rows) {
    throw InputError(fmt::format("{} eigenvalues are asked for, and the matrix has {}", count, rows));
  }
  return {count > 0 ? count : rows, options.largest > 0, options.vectors};
}

Executor& dense_executor(Context& context, Memory memory, std::int64_t rows) {
  const auto size = static_cast<double>(rows);
  // Half of the reduction to a tridiagonal matrix is bound by memory, and loading cuSOLVER takes a second.
  Executor& executor = choose(context, memory, {size * size * size / 4e9, 1 + size * size * size / 1e12});
#ifdef HEADRACE_WITH_CUDA
  if (executor.on_gpu() && memory == Memory::host && !context.options().device.needs_gpu() &&
      !has_blas(context.gpu())) {
    return context.cpu();
  }
#endif
  return executor;
}

/// An eigenvector's sign is free, so it is chosen to be the same on every device.
template <Real T>
Eigenpairs<T> with_fixed_signs(Eigenpairs<T> pairs, std::int64_t rows) {
  for (std::int64_t first = 0; first < std::ssize(pairs.vectors); first += rows) {
    const View<T> vector = view_of(pairs.vectors).subview(first, rows);
    const T largest = std::abs(std::ranges::max(vector, {}, [](T element) { return std::abs(element); }));
    // In a symmetric structure several elements are as large, but for rounding.
    if (*std::ranges::find_if(vector, [&](T element) { return !(std::abs(element) < T{0.999} * largest); }) <
        0) {
      std::ranges::transform(vector, vector.begin(), std::negate());
    }
  }
  return pairs;
}

template <Real T>
ResidentMatrix<T> symmetric_copy(Context& context, Executor& executor, const SparseView<T>& given,
                                 std::string_view name) {
  ResidentMatrix<T> copy(context, executor, given);
  if (const auto unlike =
          kernel::dispatch(executor, [&](auto& device) { return symmetry_of(device, copy.view()); }).unlike) {
    throw InputError(fmt::format(
        "{0} must be symmetric, and its entries ({1}, {2}) and ({2}, {1}) differ, counting from 1", name,
        unlike->row + 1, unlike->column + 1));
  }
  return copy;
}

template <Real T>
Eigenpairs<T> made_dense(Context& context, Executor& executor, const ResidentMatrix<T>& a,
                         const std::optional<ResidentMatrix<T>>& b, Wanted wanted) {
  const std::int64_t rows = a.pattern.rows;
  Buffer<T> room(executor, rows * rows * (b ? 2 : 1));
  const auto densified = [&](const ResidentMatrix<T>& matrix, std::int64_t place) {
    const Block<T> block =
        block_of(room.data() + place * rows * rows, static_cast<int>(rows), static_cast<int>(rows));
    kernel::dispatch(executor, [&](auto& device) { make_dense(device, matrix.view(), block); });
    return block;
  };
  return dense_eigenpairs(context, executor, densified(a, 0),
                          b ? std::optional(densified(*b, 1)) : std::nullopt, wanted);
}

/// The dense algorithm's error is relative to the largest eigenvalue, and that of Lanczos on the inverse is
/// not. It is worth a second run for a modest number.
template <Real T>
bool has_few_digits(const Eigenpairs<T>& pairs) {
  constexpr std::size_t most_values = 200;
  const double least = std::sqrt(std::numeric_limits<T>::epsilon()) * *pairs.frobenius_norm;
  return pairs.values.size() <= most_values &&
         std::ranges::any_of(pairs.values, [&](T value) { return std::abs(value) < least; });
}

bool goes_dense(const EigOptions& options, std::int64_t rows, std::int64_t entries, Wanted wanted) {
  const bool wants_all = options.lowest + options.largest == 0;
  if (options.algorithm != EigAlgorithm::automatic) {
    if (options.algorithm == EigAlgorithm::lanczos && wants_all) {
      throw InputError("the algorithm lanczos needs a number of lowest or largest eigenvalues");
    }
    return options.algorithm == EigAlgorithm::dense;
  }
  const bool is_dense = entries / rows > rows / 8;
  if (wants_all && rows > most_dense_rows && !is_dense) {
    throw InputError(
        fmt::format("all eigenvalues of a sparse matrix of {} rows would need it dense; ask for a number of "
                    "lowest or largest ones, or force the algorithm dense",
                    rows));
  }
  return rows <= always_dense_rows || is_dense || (rows <= most_dense_rows && wanted.count > rows / 10);
}

}  // namespace

std::string_view to_string(EigAlgorithm algorithm) {
  constexpr std::array<std::string_view, 3> names{"auto", "dense", "lanczos"};
  return names.at(static_cast<std::size_t>(algorithm));
}

template <Real T>
Eigenpairs<T> eig(Context& context, const SparseView<T>& a, const std::optional<SparseView<T>>& b,
                  const EigOptions& options) {
  for (const SparseView<T>& matrix : {a, b.value_or(a)}) {
    check_shape(matrix);
    check_square(matrix.pattern, "an eigenproblem");
  }
  const std::int64_t rows = a.pattern.rows;
  const Wanted wanted = checked_wishes(options, rows, b ? std::optional(b->pattern.rows) : std::nullopt);
  const bool dense = goes_dense(options, rows, a.pattern.entries(), wanted);
  Executor& executor = dense ? dense_executor(context, a.memory, rows) : context.cpu();
  const ResidentMatrix<T> a_copy = symmetric_copy(context, executor, a, b ? "A" : "the matrix");
  const auto b_copy = b ? std::optional(symmetric_copy(context, executor, *b, "B")) : std::nullopt;
  if (dense) {
    Eigenpairs<T> pairs = made_dense(context, executor, a_copy, b_copy, wanted);
    if (options.algorithm == EigAlgorithm::dense || options.lowest + options.largest == 0 ||
        !has_few_digits(pairs)) {
      return with_fixed_signs(std::move(pairs), rows);
    }
    if (executor.on_gpu()) {
      return eig(context, a, b, {options.lowest, options.largest, options.vectors, EigAlgorithm::lanczos});
    }
  }
  return with_fixed_signs(
      lanczos_eigenpairs(context, a_copy.view(), b ? std::optional(b_copy->view()) : std::nullopt, wanted),
      rows);
}

template <Real T>
Eigenpairs<T> eig(Context& context, const SquareMatrices<T>& a, const std::optional<SquareMatrices<T>>& b,
                  const EigOptions& options) {
  for (const SquareMatrices<T>& matrix : {a, b.value_or(a)}) {
    check_sizes(matrix);
    if (matrix.count != 1) {
      throw InputError(fmt::format("an eigenproblem takes one matrix, not a batch of {}", matrix.count));
    }
  }
  if (options.algorithm == EigAlgorithm::lanczos) {
    throw InputError("the algorithm lanczos takes sparse matrices");
  }
  const Wanted wanted = checked_wishes(options, a.size, b ? std::optional(b->size) : std::nullopt);
  Executor& executor =
      dense_executor(context, b && b->memory == Memory::gpu ? Memory::gpu : a.memory, a.size);
  std::array<Buffer<T>, 2> copies;
  const auto resident = [&](const SquareMatrices<T>& given, Buffer<T>& copy, const char* name) {
    if (given.memory != memory_of(executor)) {
      copy = copy_to<T>(context, executor, given.values, given.memory);
    }
    const View<T> values = copy.size() > 0 ? copy.view() : given.values;
    keep_lower_triangles<T>(executor, {values, given.size}, name);
    return block_of(values.data(), static_cast<int>(given.size), static_cast<int>(given.size));
  };
  const Block<T> a_block = resident(a, copies[0], b ? "A" : "the matrix");
  const auto b_block = b ? std::optional(resident(*b, copies[1], "B")) : std::nullopt;
  return with_fixed_signs(dense_eigenpairs(context, executor, a_block, b_block, wanted), a.size);
}

template Eigenpairs<float> eig(Context&, const SparseView<float>&, const std::optional<SparseView<float>>&,
                               const EigOptions&);
template Eigenpairs<double> eig(Context&, const SparseView<double>&, const std::optional<SparseView<double>>&,
                                const EigOptions&);
template Eigenpairs<float> eig(Context&, const SquareMatrices<float>&,
                               const std::optional<SquareMatrices<float>>&, const EigOptions&);
template Eigenpairs<double> eig(Context&, const SquareMatrices<double>&,
                                const std::optional<SquareMatrices<double>>&, const EigOptions&);

}  // namespace headrace::linalg
