// Chooses among the GPU's ways to a Cholesky factor, and brings it matrices from the host.
#include <algorithm>

#include "linalg/dense/batches.hpp"
#include "linalg/dense/gpu.hpp"
#include "linalg/dense/hybrid.hpp"
#include "linalg/dense/staging.hpp"

#include "linalg/vendor/blas.hpp"

namespace headrace::linalg {
namespace {

/// Up to here one launch of tiles is faster than strips of them, and than cuSOLVER.
constexpr int most_rows_at_once = 4096;

/// How many of the host's matrices the GPU has room for, with the workspace.
template <Real T>
std::int64_t fitting(const GpuExecutor& gpu, std::int64_t size) {
  return gpu.available_memory() / 8 * 7 / (std::int64_t{sizeof(T)} * (size + 33) * size);
}

template <Real T>
CholAlgorithm best_algorithm(GpuExecutor& gpu, const SquareMatrices<T>& matrices) {
  if (matrices.memory == Memory::host && fitting<T>(gpu, matrices.size) == 0) {
    return CholAlgorithm::hybrid;
  }
  return matrices.size > most_rows_at_once && has_blas(gpu) ? CholAlgorithm::cusolver : CholAlgorithm::tiles;
}

/// Calls `factor` on each matrix until one fails.
template <Real T, class Factor>
std::optional<std::int64_t> factor_in_turn(const SquareMatrices<T>& matrices, const Factor& factor) {
  for (std::int64_t number = 0; number < matrices.count; ++number) {
    if (const auto failed = factor(matrix_of(matrices, number))) {
      return number * matrices.size + *failed;
    }
  }
  return std::nullopt;
}

template <Real T>
std::optional<std::int64_t> factor_resident(GpuExecutor& gpu, const SquareMatrices<T>& matrices,
                                            CholAlgorithm algorithm) {
  if (algorithm == CholAlgorithm::cusolver) {
    return factor_in_turn(matrices,
                          [blas = open_blas<T>(gpu)](Block<T> matrix) { return blas->cholesky(matrix); });
  }
  FailedPivot failed(gpu);
  const auto first_failed = [&] {
    const std::int64_t place = failed.download();
    return place < 0 ? std::nullopt : std::optional(place);
  };
  if (matrices.size <= most_rows_at_once) {
    factor_batch(gpu, matrix_of(matrices, 0), matrices.count, failed);
    return first_failed();
  }
  return factor_in_turn(matrices, [&](Block<T> matrix) {
    factor_trapezoids<T>(gpu, {matrix}, 0, failed);
    return first_failed();
  });
}

}  // namespace

template <Real T>
std::optional<std::int64_t> factor_all(GpuExecutor& gpu, Context& context, const SquareMatrices<T>& matrices,
                                       CholAlgorithm& algorithm) {
  algorithm = algorithm == CholAlgorithm::automatic ? best_algorithm(gpu, matrices) : algorithm;
  if (algorithm == CholAlgorithm::hybrid) {
    return factor_in_turn(matrices,
                          [&](Block<T> matrix) { return factor_hybrid(context, matrix, matrices.memory); });
  }
  if (matrices.memory == Memory::gpu) {
    return factor_resident(gpu, matrices, algorithm);
  }
  const std::int64_t elements = matrices.size * matrices.size;
  const std::int64_t at_once = std::clamp<std::int64_t>(fitting<T>(gpu, matrices.size), 1, matrices.count);
  Buffer<T> room(gpu, at_once * elements);
  for (std::int64_t first = 0; first < matrices.count; first += at_once) {
    const std::int64_t count = std::min(at_once, matrices.count - first);
    const View<T> on_host = matrices.values.subview(first * elements, count * elements);
    const View<T> on_gpu = room.view().subview(0, on_host.size());
    // Of a large matrix only half needs to travel.
    std::optional<Staging<T>> staging;
    if (count == 1 && matrices.size > most_rows_at_once / 2) {
      staging.emplace(context, static_cast<int>(matrices.size))
          .upload(matrix_of(matrices, first), on_gpu.data());
    } else {
      upload_bytes(context, gpu, bytes_of(on_gpu), bytes_of(on_host));
    }
    if (const auto failed = factor_resident<T>(gpu, {on_gpu, matrices.size, count}, algorithm)) {
      return first * matrices.size + *failed;
    }
    if (staging) {
      staging->download(on_gpu.data(), matrix_of(matrices, first));
    } else {
      download_bytes(context, gpu, bytes_of(on_host), bytes_of(on_gpu));
    }
  }
  return std::nullopt;
}

template <Real T>
void solve_all(GpuExecutor& gpu, const SquareMatrices<T>& factors, View<T> b) {
  const std::int64_t columns = b.size() / factors.size;
  std::vector<TriangularSystem<T>> listed;
  listed.reserve(columns);
  for (std::int64_t column = 0; column < columns; ++column) {
    listed.push_back(
        {matrix_of(factors, column / (columns / factors.count)), b.data() + column * factors.size});
  }
  TriangularSystems<T> systems(gpu, listed);
  systems.solve_forward();
  systems.solve_backward();
}

template std::optional<std::int64_t> factor_all(GpuExecutor&, Context&, const SquareMatrices<float>&,
                                                CholAlgorithm&);
template std::optional<std::int64_t> factor_all(GpuExecutor&, Context&, const SquareMatrices<double>&,
                                                CholAlgorithm&);
template void solve_all(GpuExecutor&, const SquareMatrices<float>&, View<float>);
template void solve_all(GpuExecutor&, const SquareMatrices<double>&, View<double>);

}  // namespace headrace::linalg
