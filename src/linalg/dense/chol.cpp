#include "headrace/linalg/chol.hpp"

#include <fmt/core.h>

#include <array>

#include "headrace/kernel/dispatch.hpp"
#include "linalg/dense/batches.hpp"
#include "linalg/dense/checks.hpp"
#include "linalg/dense/passes.hpp"
#include "linalg/sparse/costs.hpp"
#include "linalg/sparse/resident.hpp"

namespace headrace::linalg {
namespace {

template <Real T>
Executor& executor_for(Context& context, const SquareMatrices<T>& matrices, CholAlgorithm algorithm) {
  if (algorithm == CholAlgorithm::cusolver || algorithm == CholAlgorithm::hybrid) {
    if (context.options().device.kind == Device::Kind::cpu) {
      throw InputError(
          fmt::format("the algorithm {} needs a GPU, and the device is the CPU", to_string(algorithm)));
    }
    return context.gpu();
  }
  const auto elements = static_cast<double>(matrices.values.size());
  return choose(
      context, matrices.memory,
      cost_of_flops(elements * static_cast<double>(matrices.size) / 3, 2 * elements * sizeof(T), 1));
}

}  // namespace

std::string_view to_string(CholAlgorithm algorithm) {
  constexpr std::array<std::string_view, 4> names{"auto", "tiles", "cusolver", "hybrid"};
  return names.at(static_cast<std::size_t>(algorithm));
}

NotDefinite::NotDefinite(const std::string& name, std::int64_t matrix, std::int64_t pivot)
    : InputError(fmt::format(
          "{} is not positive definite: pivot {}, counting from 1, is negative or zero to working precision",
          name, pivot + 1)),
      matrix_(matrix),
      pivot_(pivot) {}

template <Real T>
CholReport chol(Context& context, const SquareMatrices<T>& matrices, const CholOptions& options) {
  check_sizes(matrices);
  Executor& executor = executor_for(context, matrices, options.algorithm);
  CholReport report{options.algorithm, executor.device()};
  if (matrices.values.empty()) {
    return report;
  }
  const std::string name = "the matrix";
  Executor& owner = matrices.memory == Memory::gpu ? executor : context.cpu();
  const Block<T> first = matrix_of(matrices, 0);
  Buffer<T> diagonals;
  if (!options.lower_only) {
    keep_lower_triangles(owner, matrices, name);
    diagonals =
        kernel::dispatch(owner, [&](auto& device) { return diagonals_of(device, first, matrices.count); });
  }
  std::optional<std::int64_t> failed = kernel::dispatch(
      executor, [&](auto& device) { return factor_all(device, context, matrices, report.algorithm); });
  if (!failed && !options.lower_only) {
    failed = kernel::dispatch(
        owner, [&](auto& device) { return find_rounded_pivot<T>(device, first, diagonals.view()); });
  }
  if (failed) {
    const std::int64_t number = *failed / matrices.size;
    throw NotDefinite(name_in_batch(name, number, matrices.count), number, *failed % matrices.size);
  }
  return report;
}

template <Real T>
void chol_solve(Context& context, const SquareMatrices<T>& factors, View<T> b) {
  check_sizes(factors);
  const std::int64_t rows = factors.size * factors.count;
  if (rows == 0 || b.size() % rows != 0) {
    check_length(b.size(), rows, "the right-hand side");
  }
  if (b.empty()) {
    return;
  }
  // Sending the factors to the GPU takes longer than the CPU needs for a few columns.
  const auto bytes = static_cast<double>(bytes_of(factors.values).size());
  const std::int64_t columns = b.size() / rows;
  Executor* executor = &choose(
      context, factors.memory,
      {bytes * static_cast<double>(columns) / 10e9, bytes * (1e-10 + 1e-12 * static_cast<double>(columns))});
  if (factors.memory == Memory::host &&
      executor->available_memory() < 2 * (bytes_of(factors.values).size() + bytes_of(b).size())) {
    executor = &context.cpu();
  }
  const InputArray<T> resident(context, *executor, factors.values, factors.memory);
  OutputArray<T> x(context, *executor, b, factors.memory);
  if (x.view().data() != b.data()) {
    upload_bytes(context, *executor, bytes_of(x.view()), bytes_of(b));
  }
  check_finite<T>(*executor, x.view(), "the right-hand side");
  // A solve only reads the factors.
  const View<T> values(const_cast<T*>(resident.view().data()), factors.values.size());
  kernel::dispatch(*executor, [&](auto& device) {
    solve_all<T>(device, {values, factors.size, factors.count}, x.view());
  });
  x.deliver();
}

template CholReport chol(Context&, const SquareMatrices<float>&, const CholOptions&);
template CholReport chol(Context&, const SquareMatrices<double>&, const CholOptions&);
template void chol_solve(Context&, const SquareMatrices<float>&, View<float>);
template void chol_solve(Context&, const SquareMatrices<double>&, View<double>);

}  // namespace headrace::linalg
