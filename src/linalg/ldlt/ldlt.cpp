// No fixed bound tells a small pivot from the rounding of a zero, which grows with the matrix and with L. So
// where there is a small one, the factors' least eigenvalue is put to the test against the matrix itself.
#include "linalg/ldlt/ldlt.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "headrace/kernel/dispatch.hpp"
#include "linalg/krylov/basis.hpp"
#include "linalg/order/matching.hpp"
#include "linalg/solve/vectors.hpp"
#include "linalg/sparse/resident.hpp"

namespace headrace::linalg {
namespace {

template <Real T>
constexpr T epsilon = std::numeric_limits<T>::epsilon();

/// Whether that eigenvalue is the matrix's, and not rounding. Inverse iteration finds its vector z. If the
/// matrix is singular there, then A inv(L D L') z has nothing along z, where it should be z.
template <Real T, class Device>
bool is_resolved(Device& device, Factors<T>& factors, const SparseView<T>& scaled, View<const Index> order) {
  constexpr int steps = 3;
  const std::int64_t rows = order.size();
  SumSpace space(device);
  Buffer<T> room(device, 3 * rows);
  const View<T> y = room.view().subview(0, rows);
  const View<T> z = room.view().subview(rows, rows);
  const View<T> x = room.view().subview(2 * rows, rows);
  const View<double> product = space.totals.view().subview(0, 1);
  fill_randomly(device, 0, y);
  for (int step = 0; step < steps; ++step) {
    project<T>(device, space, y.data(), y, product);
    normalize(device, product.data(), y);
    permute<T>(device, y.data(), {}, z, {order});
    factors.solve(y.data());
  }
  project<T>(device, space, y.data(), y, product);
  const double eigenvalue = 1 / std::sqrt(space.totals.download()[0]);
  permute<T>(device, y.data(), {}, x, {order});
  find_residual<T>(device, space, {scaled, z.data(), x.data(), 1, {}, y.data()});
  project<T>(device, space, z.data(), y, product);
  return eigenvalue > 8 * epsilon<T> && std::abs(space.totals.download()[0]) < 0.5;
}

/// Takes more and more of the small pivots for zeros, until what is left is resolved. Without factors if the
/// matrix was to be definite and is not.
template <Real T, class Device>
Ldlt<T> factor_scaled(Device& device, const LdltPlan& plan, const SparseView<T>& matrix, Buffer<T> scales,
                      bool definite) {
  const T doubtful = std::cbrt(epsilon<T>);
  const Scaled<T> scaled = apply_scales<T>(device, matrix, scales.view());
  FrontJob<T> job{plan.context, plan.tree, plan.view, scaled.values.data(), definite, 16 * epsilon<T>};
  std::unique_ptr<Factors<T>> factors = factor_fronts(device, job);
  while (factors != nullptr && factors->totals.smallest < doubtful &&
         !is_resolved<T>(device, *factors, {matrix.pattern, scaled.values.view()}, plan.order)) {
    job.tiny = 4 * std::max(job.tiny, static_cast<T>(factors->totals.smallest));
    factors = nullptr;
    factors = definite ? nullptr : factor_fronts(device, job);
  }
  if (factors == nullptr) {
    return {};
  }
  const PivotTotals totals = factors->totals;
  const std::int64_t zero = matrix.pattern.rows - totals.positive - totals.negative;
  const double log_abs_det =
      zero > 0 ? -std::numeric_limits<double>::infinity() : totals.log_abs_det - 2 * scaled.log_det;
  return {std::move(scales),
          std::move(factors),
          {0, Inertia{totals.positive, totals.negative, zero}, log_abs_det, totals.delayed}};
}

template <Real T>
std::optional<std::vector<T>> scales_by_matching(Context& context, const SparseView<T>& matrix) {
  const HostPattern pattern(context, matrix.pattern, matrix.memory);
  HostArray<const T> values(context, matrix.values, matrix.memory);
  const std::optional<Matching> matching =
      match_rows<T>({pattern.view(), values.fetched()}, context.options().cancellation);
  if (!matching) {
    return std::nullopt;
  }
  constexpr double widest = std::numeric_limits<T>::max_exponent / 2.0;
  std::vector<T> scales;
  scales.reserve(matching->log_scales.size());
  for (const double logarithm : matching->log_scales) {
    scales.push_back(std::ldexp(
        T{1}, static_cast<int>(std::clamp(std::round(logarithm / std::log(2.0)), -widest, widest))));
  }
  return scales;
}

}  // namespace

template <Real T>
Ldlt<T> factor_symmetric(const LdltPlan& plan, const SparseView<T>& matrix, bool may_be_definite) {
  return kernel::dispatch(*plan.executor, [&](auto& device) {
    Ldlt<T> found = may_be_definite
                        ? factor_scaled(device, plan, matrix, scales_by_diagonal(device, matrix), true)
                        : Ldlt<T>();
    if (found.factors == nullptr) {
      found = factor_scaled(device, plan, matrix, scales_by_rows(device, matrix), false);
    }
    // Rows that are balanced may still hide a whole block that is tiny, as a saddle point in unlike units
    // does. The scaling of a matching cannot, but it is the host's work, and slow.
    if (const Inertia& inertia = *found.report.inertia;
        inertia.zero > 0 && inertia.positive > 0 && inertia.negative > 0) {
      if (const std::optional<std::vector<T>> scales = scales_by_matching(*plan.context, matrix)) {
        found = {};
        found = factor_scaled(device, plan, matrix, Buffer<T>(device, view_of(*scales)), false);
      }
    }
    return found;
  });
}

template Ldlt<float> factor_symmetric(const LdltPlan&, const SparseView<float>&, bool);
template Ldlt<double> factor_symmetric(const LdltPlan&, const SparseView<double>&, bool);

}  // namespace headrace::linalg
