// PageRank beside power iteration on cuSPARSE's product, with one fused kernel for the rest of an iteration.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cusparse_peer.hpp"

#include "headrace/core/stopwatch.hpp"
#include "headrace/linalg/pagerank.hpp"
#include "linalg/matrices.hpp"
#include "linalg/sparse/loops.hpp"

namespace headrace::bench {
namespace {

using linalg::Index;
using linalg::Sums;

constexpr double damping = 0.85;
constexpr double goal = 1e-12;

/// Each edge has the reciprocal of its source's degree, so the vector needs no scaling.
PeerMatrix transitions(GpuExecutor& gpu, const linalg::Pattern& graph) {
  PeerMatrix matrix{
      static_cast<int>(graph.rows), 1, {gpu, graph.rows + 1}, {gpu, graph.entries()}, {gpu, graph.entries()}};
  int* const offsets = matrix.offsets.data();
  int* const indices = matrix.indices.data();
  double* const values = matrix.values.data();
  kernel::for_each(gpu, graph.rows + 1,
                   [=] __device__(std::int64_t row) { offsets[row] = static_cast<int>(graph.offsets[row]); });
  linalg::for_each_entry(gpu, graph, [=] __device__(Index row, linalg::Offset entry) {
    indices[entry] = graph.indices[entry];
    values[entry] = 1 / static_cast<double>(graph.offsets[row + 1] - graph.offsets[row]);
  });
  return matrix;
}

/// Returns the iterations.
int iterate(GpuExecutor& gpu, const PeerStep& multiply, const int* offsets, View<double> ranks) {
  Buffer<double> products(gpu, ranks.size());
  products.fill_bytes(0);
  gpu.fill(ranks.data(), 0, sizeof(double) * ranks.size());
  double* const inflows = products.data();
  linalg::SumSpace space(gpu);
  double jumping = 1;
  for (int iterations = 0;; ++iterations) {
    const double share = jumping / static_cast<double>(ranks.size());
    const Sums<2> totals =
        linalg::total_of<2>(gpu, space, ranks.size(), [=] __device__(std::int64_t vertex, Sums<2>& sums) {
          const double rank = damping * inflows[vertex] + share;
          sums[0] += std::abs(rank - ranks[vertex]);
          sums[1] += offsets[vertex + 1] > offsets[vertex] ? rank : 0;
          ranks[vertex] = rank;
        });
    if (totals[0] <= goal) {
      return iterations;
    }
    jumping = 1 - damping * totals[1];
    multiply(ranks.data(), inflows);
  }
}

struct PeerTimes {
  double setup = 0;
  double iteration = HUGE_VAL;
  int iterations = 0;
};

PeerTimes run_peer(Trial& trial, GpuExecutor& gpu, const linalg::Pattern& graph, View<double> ranks) {
  Cusparse cusparse(gpu);
  PeerMatrix forward;
  PeerMatrix backward;
  PeerTimes times;
  times.setup = trial.time(
      [&] {
        forward = transitions(gpu, graph);
        backward = cusparse.transposed(forward);
        gpu.synchronize();
      },
      {3});
  for (const NamedStep& product : cusparse.products(backward)) {
    const double seconds = trial.time(
        [&] { times.iterations = iterate(gpu, product.step, forward.offsets.data(), ranks); }, {3});
    times.iteration = std::min(times.iteration, seconds / times.iterations);
  }
  return times;
}

linalg::OwnedPattern sorted_by_degree(GpuExecutor& gpu, const linalg::Pattern& graph) {
  Buffer<Index> counts(gpu, graph.rows);
  const View<Index> degrees = counts.view();
  kernel::for_each(gpu, graph.rows, [=] __device__(std::int64_t row) {
    degrees[row] = static_cast<Index>(graph.offsets[row + 1] - graph.offsets[row]);
  });
  const Buffer<Index> order = linalg::falling_order(gpu, degrees);
  return linalg::rearranged(gpu, graph, order.view(), {linalg::inverse_of(gpu, order.view()).view()});
}

void time_pagerank(Trial& trial, int scale) {
  Context context = trial.gpu();
  GpuExecutor& gpu = context.gpu();
  const Matrix host = linalg::rmat(context.cpu(), scale);
  const Buffer<linalg::Offset> offsets(gpu, view_of(host.offsets));
  const Buffer<Index> indices(gpu, view_of(host.indices));
  const linalg::Pattern graph{host.rows, host.rows, offsets.view(), indices.view()};
  Buffer<double> ranks(gpu, host.rows);

  const PeerTimes sorted = run_peer(trial, gpu, sorted_by_degree(gpu, graph).view(), ranks.view());
  const PeerTimes given = run_peer(trial, gpu, graph, ranks.view());
  const std::vector<double> expected = ranks.download();
  linalg::PagerankReport report;

  const double seconds = trial.time(
      [&] { report = linalg::pagerank<double>(context, {graph, {}, Memory::gpu}, ranks.view()); }, {3});
  check_answer("the ranks", linalg::distance(ranks.download(), expected) < 1e-9);
  trial.report({.name = fmt::format("one of {} iterations", report.iterations),
                .value = 1e3 * report.iteration_seconds / static_cast<double>(report.iterations),
                .unit = "ms",
                .lower_is_better = true,
                .peers = {{"cuSPARSE", 1e3 * given.iteration},
                          {"cuSPARSE, sorted by degree", 1e3 * sorted.iteration}}});
  trial.report({.name = "with the set-up",
                .value = 1e3 * seconds,
                .unit = "ms",
                .lower_is_better = true,
                .peers = {{"cuSPARSE", 1e3 * (given.setup + given.iteration * given.iterations)}}});
}

}  // namespace

std::vector<Benchmark> gpu_pagerank_benchmarks() {
  return {{"linalg/gpu/pagerank/rmat-24", "PageRank to a change of 1e-12, beside power iteration on cuSPARSE",
           [](Trial& trial) { time_pagerank(trial, 24); }}};
}

}  // namespace headrace::bench
