// Products and ICCG on the CPU, beside Eigen on one thread.
#include <fmt/core.h>

#include <algorithm>

#include "eigen_peer.hpp"
#include "headrace/linalg/solve.hpp"
#include "linalg/matrices.hpp"
#include "workloads.hpp"

namespace headrace::bench {
namespace {

void time_product(Trial& trial, const Workload& workload) {
  Context one = trial.cpu(1);
  Context all = trial.cpu();
  const Matrix& matrix = matrix_of(workload, all.cpu());
  const std::vector<double> x = linalg::random_vector(matrix.columns, 1);
  const std::vector<double> expected = linalg::times(matrix, x);
  std::vector<double> y(matrix.rows);
  const auto rounds = 1 + 30'000'000 / std::ssize(matrix.values);
  const auto milliseconds = [&](const auto& multiply) {
    std::ranges::fill(y, 0);
    const double seconds = trial.time([&] {
      for (int round = 0; round < rounds; ++round) {
        multiply();
      }
    });
    check_answer("the product", linalg::distance(y, expected) < 1e-14);
    return 1e3 * seconds / static_cast<double>(rounds);
  };
  const EigenPeer peer(matrix);
  const double eigen = milliseconds([&] { peer.multiply(x, y); });
  for (Context* context : {&one, &all}) {
    linalg::Product<double> product(*context, matrix.view());
    const double ours = milliseconds([&] { product.multiply(view_of(x), view_of(y)); });
    trial.report(
        {.name = fmt::format("{}, {} threads", to_string(product.storage()), context->cpu().threads()),
         .value = ours,
         .unit = "ms",
         .lower_is_better = true,
         .peers = {{"Eigen, one thread", eigen}}});
  }
}

void time_iccg(Trial& trial, const Workload& workload) {
  Context one = trial.cpu(1);
  Context all = trial.cpu();
  const Matrix& matrix = matrix_of(workload, all.cpu());
  const std::vector<double> b = right_hand_side(matrix);
  std::vector<double> x(matrix.rows);
  const Repetitions repetitions{matrix.values.size() > 2'000'000 ? 1 : 3, false};
  const EigenPeer peer(matrix);
  std::vector<Peer> peers;
  for (const bool amd : {false, true}) {
    int iterations = 0;
    const double seconds = trial.time([&] { iterations = peer.solve(b, x, amd); }, repetitions);
    check_solution("Eigen", matrix, b, x);
    peers.push_back(
        {fmt::format("Eigen, {} order, {} iterations", amd ? "AMD" : "natural", iterations), 1e3 * seconds});
  }
  for (Context* context : {&one, &all}) {
    linalg::SolveReport report;
    const double seconds = trial.time(
        [&] {
          report = linalg::solve(*context, matrix.view(), view_of(b), view_of(x), {{linalg::Method::cg}});
        },
        repetitions);
    check_solution("headrace", matrix, b, x);
    trial.report(
        {.name = fmt::format("{} iterations, {} threads", report.iterations, context->cpu().threads()),
         .value = 1e3 * seconds,
         .unit = "ms",
         .lower_is_better = true,
         .peers = peers});
  }
}

}  // namespace

std::vector<Benchmark> cpu_sparse_benchmarks() {
  std::vector<Benchmark> all;
  for (const Workload& workload : sparse_workloads(false)) {
    all.push_back({"linalg/cpu/spmv/" + workload.name, "A product, beside Eigen's",
                   [workload](Trial& trial) { time_product(trial, workload); }});
    if (workload.definite) {
      all.push_back({"linalg/cpu/iccg/" + workload.name, "ICCG with its set-up, beside Eigen's",
                     [workload](Trial& trial) { time_iccg(trial, workload); }});
    }
  }
  return all;
}

}  // namespace headrace::bench
