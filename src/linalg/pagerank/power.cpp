// The vertices are renumbered from the most edges to the fewest. That is the order in which HMEC gives rows
// their threads, and it puts the elements that are read most often side by side, where they stay in the
// caches. Equal weights are not stored, so an edge is four bytes.
#include "linalg/pagerank/power.hpp"

#include <cmath>

#include "headrace/core/sort.hpp"
#include "headrace/core/stopwatch.hpp"
#include "headrace/kernel/hash.hpp"
#include "linalg/product/multiplier.hpp"
#include "linalg/solve/vectors.hpp"
#include "linalg/sparse/loops.hpp"

namespace headrace::linalg {
namespace {

template <Real T>
struct Renumbered {
  Buffer<Index> order;
  Buffer<Index> places;
  OwnedPattern pattern;
  Buffer<T> values;
};

/// By the lengths of the rows, or of the columns.
Buffer<Index> order_by_degree(ThisExecutor& device, const Pattern& graph, bool transposed) {
  Buffer<Index> counts = transposed ? count_in_columns(device, graph) : Buffer<Index>(device, graph.rows);
  const View<Index> degrees = counts.view();
  for_each(device, transposed ? 0 : graph.rows, [=] HEADRACE_KERNEL(std::int64_t row) {
    degrees[row] = static_cast<Index>(graph.offsets[row + 1] - graph.offsets[row]);
  });
  return falling_order(device, degrees);
}

template <Real T>
Renumbered<T> renumber(ThisExecutor& device, const SparseView<T>& graph, bool transposed) {
  const Pattern pattern = graph.pattern;
  Renumbered<T> result{.order = order_by_degree(device, pattern, transposed),
                       .values = {device, graph.values.size()}};
  result.places = inverse_of(device, result.order.view());
  Buffer<std::int64_t> key_buffer(device, pattern.entries());
  const View<std::int64_t> keys = key_buffer.view();
  const View<const Index> places = result.places.view();
  for_each_entry(device, pattern, [=] HEADRACE_KERNEL(Index row, Offset entry) {
    const Index from = places[row];
    const Index to = places[pattern.indices[entry]];
    keys[entry] = transposed ? key_of(to, from) : key_of(from, to);
  });
  if (graph.values.empty()) {
    sort<std::int64_t>(device, keys, keys);
  } else {
    sort_pairs<std::int64_t, T>(device, keys, graph.values, keys, result.values.view());
  }
  result.pattern = from_keys(device, pattern.rows, keys);
  return result;
}

/// For each vertex in the new order, the reciprocal of its edges' weights, or 0 if it dangles.
template <Real T>
Buffer<T> reciprocal_weights(ThisExecutor& device, const SparseView<T>& graph, View<const Index> order) {
  const Pattern pattern = graph.pattern;
  Buffer<T> result(device, pattern.rows);
  Buffer<T> row_sums(device, graph.values.empty() ? 0 : pattern.rows);
  const View<T> reciprocals = result.view();
  const View<T> sums = row_sums.view();
  if (!sums.empty()) {
    for_each(device, pattern.rows, [=] HEADRACE_KERNEL(std::int64_t row) { reciprocals[row] = 1; });
    const Layout layout = lay_out(device, pattern, {Storage::csr});
    Multiplier<T>(device, layout, graph.values).multiply(reciprocals.data(), sums.data());
  }
  for_each(device, pattern.rows, [=] HEADRACE_KERNEL(std::int64_t place) {
    const Index row = order[place];
    const T sum = sums.empty() ? static_cast<T>(pattern.offsets[row + 1] - pattern.offsets[row]) : sums[row];
    reciprocals[place] = sum > 0 ? 1 / sum : 0;
  });
  return result;
}

bool goes_on(Context& context, const PagerankOptions& options, PagerankReport& report) {
  context.checkpoint("iterating",
                     std::clamp(std::log(report.residual) / std::log(*options.tolerance), 0.0, 1.0));
  report.converged = report.iterations > 0 && report.residual <= *options.tolerance;
  return !report.converged && report.iterations < options.max_iterations && std::isfinite(report.residual);
}

/// `x` has one more element, which is 0.
template <Real T>
void find_ranks(ThisExecutor& device, const PowerJob<T>& job, View<const Index> order, Multiplier<T>& matrix,
                View<T> x, PagerankReport& report) {
  const std::int64_t size = order.size();
  const Buffer<T> weight_buffer = reciprocal_weights(device, job.graph, order);
  Buffer<T> outflow_buffer(device, size + 1);
  Buffer<T> inflow_buffer(device, size);
  Buffer<T> share_buffer(device, job.shares.size());
  outflow_buffer.fill_bytes(0);
  inflow_buffer.fill_bytes(0);
  const T* const reciprocals = weight_buffer.data();
  T* const outflows = outflow_buffer.data();
  T* const inflows = inflow_buffer.data();
  T* const shares = share_buffer.data();
  const View<const double> given = job.shares;
  SumSpace space(device);
  report.dangling = static_cast<std::int64_t>(
      total_of<1>(device, space, size, [=] HEADRACE_KERNEL(std::int64_t place, Sums<1>& sums) {
        sums[0] += reciprocals[place] == 0 ? 1 : 0;
        if (shares != nullptr) {
          shares[place] = static_cast<T>(given[order[place]]);
        }
      })[0]);

  const Stopwatch stopwatch;
  const double damping = job.options.damping;
  const double even_share = 1 / static_cast<double>(size);
  // What does not follow an edge jumps. Taking it as the rest of 1 keeps rounding from changing the total.
  for (double jumping = 1;; ++report.iterations) {
    const auto [change, following] =
        total_of<2>(device, space, size, [=] HEADRACE_KERNEL(std::int64_t place, Sums<2>& sums) {
          const T reciprocal = reciprocals[place];
          const auto rank = static_cast<T>(damping * inflows[place] +
                                           jumping * (shares == nullptr ? even_share : shares[place]));
          sums[0] += std::abs(rank - x[place]);
          sums[1] += reciprocal == 0 ? 0 : rank;
          x[place] = rank;
          outflows[place] = rank * reciprocal;
        });
    report.residual = change;
    if (!goes_on(*job.context, job.options, report)) {
      break;
    }
    jumping = std::max(0.0, 1 - damping * following);
    matrix.multiply(outflows, inflows);
  }
  report.iteration_seconds = stopwatch.seconds();
}

/// Every other step multiplies by A + |A x| I. That leaves the eigenvectors as they are, and damps the
/// eigenvalues that are as large as the principal one in a graph whose cycles have a common period. With
/// negative weights it could favour the wrong one, and is left out.
template <Real T>
void find_eigenvector(ThisExecutor& device, const PowerJob<T>& job, View<const Index> order,
                      Multiplier<T>& matrix, View<T> x, PagerankReport& report) {
  const std::int64_t size = order.size();
  const bool has_signs = job.has_negative_weights;
  Buffer<T> product_buffer(device, size);
  T* const y = product_buffer.data();
  SumSpace space(device);
  // With signs, a vector of ones is often another eigenvector.
  for_each(device, size, [=] HEADRACE_KERNEL(std::int64_t place) {
    x[place] = has_signs ? static_cast<T>(kernel::mix_bits(order[place] + 1) >> 40) / (1 << 24) - T{0.25} : 1;
  });
  const Stopwatch stopwatch;
  double sum = 0;
  do {
    matrix.multiply(x.data(), y);
    const Sums<3> dots =
        total_of<3>(device, space, size, [=] HEADRACE_KERNEL(std::int64_t place, Sums<3>& sums) {
          sums[0] += double{x[place]} * x[place];
          sums[1] += double{x[place]} * y[place];
          sums[2] += double{y[place]} * y[place];
        });
    const double value = dots[1] / dots[0];
    const double shift = dots[2] == 0                              ? 1
                         : has_signs || report.iterations % 2 == 0 ? 0
                                                                   : std::sqrt(dots[2] / dots[0]);
    const double scale = 1 / std::sqrt(dots[2] + 2 * shift * dots[1] + shift * shift * dots[0]);
    const Sums<2> totals =
        total_of<2>(device, space, size, [=] HEADRACE_KERNEL(std::int64_t place, Sums<2>& sums) {
          const double difference = y[place] - value * x[place];
          x[place] = static_cast<T>(scale * (y[place] + shift * x[place]));
          sums[0] += difference * difference;
          sums[1] += x[place];
        });
    ++report.iterations;
    report.eigenvalue = value;
    report.residual = dots[2] == 0 ? 0 : std::sqrt(totals[0] / dots[2]);
    sum = totals[1];
  } while (goes_on(*job.context, job.options, report));
  if (sum < 0) {
    for_each(device, size, [=] HEADRACE_KERNEL(std::int64_t place) { x[place] = -x[place]; });
  }
  report.iteration_seconds = stopwatch.seconds();
}

}  // namespace

template <Real T>
PagerankReport iterate_power(ThisExecutor& device, const PowerJob<T>& job) {
  const Stopwatch stopwatch;
  const Renumbered<T> graph = renumber(device, job.graph, !job.options.eigenvector);
  const Layout layout = lay_out(device, graph.pattern.view(), {Storage::hmec}, graph.values.size() == 0);
  Multiplier<T> matrix(device, layout, graph.values.view());
  Buffer<T> x(device, graph.order.size() + 1);
  x.fill_bytes(0);
  PagerankReport report{.device = device.device()};
  if (job.options.eigenvector) {
    find_eigenvector(device, job, graph.order.view(), matrix, x.view(), report);
  } else {
    find_ranks(device, job, graph.order.view(), matrix, x.view(), report);
  }
  report.setup_seconds = stopwatch.seconds() - report.iteration_seconds;
  permute<T>(device, x.data(), {graph.places.view()}, job.ranks, {});
  return report;
}

template PagerankReport iterate_power(ThisExecutor&, const PowerJob<float>&);
template PagerankReport iterate_power(ThisExecutor&, const PowerJob<double>&);

}  // namespace headrace::linalg
