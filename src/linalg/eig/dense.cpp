#include <algorithm>
#include <cmath>
#include <numeric>

#include "headrace/kernel/dispatch.hpp"
#include "linalg/dense/passes.hpp"
#include "linalg/eig/methods.hpp"
#include "linalg/vendor/blas.hpp"

namespace headrace::linalg {
namespace {

template <Real T>
std::unique_ptr<Blas<T>> blas_of(Executor& executor) {
  return kernel::dispatch(executor, [](auto& device) { return open_blas<T>(device); });
}

}  // namespace

// One sweep does both. Each step factors a panel of B, and uses it on A at once, while it is in the cache.
// This is the variant of the two-sided solve that needs no later panel, and has most of its work in rank-k
// updates (variant 4 of Poulson, van de Geijn and Bennighof, FLAME Working Note 56).
template <Real T>
void reduce_to_standard(Executor& executor, Block<T> a, Block<T> b) {
  const std::unique_ptr<Blas<T>> blas = blas_of<T>(executor);
  const int panel = executor.on_gpu() && a.rows > 2048 ? 512 : 128;
  for (int first = 0; first < a.rows; first += panel) {
    const int width = std::min(panel, a.rows - first);
    const int next = first + width;
    const int below = a.rows - next;
    const Block<T> l11 = b.part(first, first, width, width);
    const Block<T> l21 = b.part(next, first, below, width);
    const Block<T> a10 = a.part(first, 0, width, first);
    const Block<T> a11 = a.part(first, first, width, width);
    const Block<T> a21 = a.part(next, first, below, width);

    if (const std::optional<int> failed = blas->cholesky(l11)) {
      throw NotDefinite("B", 0, first + *failed);
    }
    kernel::dispatch(executor, [&](auto& device) { copy_lower(device, a11, a11, true); });
    blas->divide(Division::left, l11, a.part(first, 0, width, next));
    blas->divide(Division::right_transposed, l11, a11);
    if (below == 0) {
      break;
    }
    blas->divide(Division::right_transposed, l11, l21);
    blas->subtract_square(l21, b.from(next));
    if (first > 0) {
      blas->subtract_product(l21, a10, false, a.part(next, 0, below, first));
    }
    blas->divide(Division::right_transposed, l11, a21);
    blas->subtract_half_product(l21, a11, a21);
    blas->subtract_both_products(l21, a21, a.from(next));
    blas->subtract_half_product(l21, a11, a21);
  }
}

template <Real T>
Eigenpairs<T> dense_eigenpairs(Context& context, Executor& executor, Block<T> a, std::optional<Block<T>> b,
                               Wanted wanted) {
  if (b) {
    context.checkpoint("reducing", 0);
    reduce_to_standard(executor, a, *b);
  }
  const double trace = kernel::dispatch(executor, [&](auto& device) { return trace_of(device, a); });
  if (!std::isfinite(trace)) {
    throw InputError("the standard form of the problem overflows; try scaling the matrices");
  }
  context.checkpoint("diagonalising", 0);
  const std::unique_ptr<Blas<T>> blas = blas_of<T>(executor);
  Buffer<T> values(executor, a.rows);
  blas->diagonalize(a, wanted.vectors, values.data());

  const auto count = static_cast<int>(wanted.count);
  const int first = wanted.largest ? a.rows - count : 0;
  const std::vector<T> all = values.download();
  Eigenpairs<T> pairs{
      .values = {all.begin() + first, all.begin() + first + count},
      .device = executor.device(),
      .trace = trace,
      .frobenius_norm = std::accumulate(all.begin(), all.end(), 0.0,
                                        [](double norm, double value) { return std::hypot(norm, value); })};
  if (wanted.vectors) {
    const Block<T> vectors = a.part(0, first, a.rows, count);
    if (b) {
      blas->divide(Division::left_transposed, *b, vectors);
    }
    pairs.vectors.resize(wanted.count * a.rows);
    download_bytes(context, executor, bytes_of(view_of(pairs.vectors)),
                   bytes_of(View<T>(vectors.values, std::ssize(pairs.vectors))));
  }
  return pairs;
}

template void reduce_to_standard(Executor&, Block<float>, Block<float>);
template void reduce_to_standard(Executor&, Block<double>, Block<double>);
template Eigenpairs<float> dense_eigenpairs(Context&, Executor&, Block<float>, std::optional<Block<float>>,
                                            Wanted);
template Eigenpairs<double> dense_eigenpairs(Context&, Executor&, Block<double>, std::optional<Block<double>>,
                                             Wanted);

}  // namespace headrace::linalg
