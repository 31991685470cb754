// Sparse factorisations on both devices, beside CHOLMOD on all the CPU's threads.
#include <fmt/core.h>

#include <cmath>
#include <fstream>
#include <optional>
#include <sstream>

#include "harness/program.hpp"
#include "headrace/core/stopwatch.hpp"
#include "headrace/linalg/solve.hpp"
#include "linalg/matrices.hpp"
#include "workloads.hpp"

namespace headrace::bench {
namespace {

struct CholmodRun {
  double analysis = 0;
  double factorisation = 0;
  double entries = 0;
  double log_det = 0;
};

/// In a virtual machine OpenBLAS may not see that it can use AVX-512.
std::string best_kernels() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vl")) {
    return "OPENBLAS_CORETYPE=SkylakeX";
  }
#endif
  return "OPENBLAS_VERBOSE=0";
}

/// It is fastest without its own four threads, which get in the way of OpenBLAS's.
CholmodRun run_cholmod(const Matrix& matrix, int threads) {
  const ScratchFile file("matrix.bin");
  std::ofstream stream(file.path(), std::ios::binary);
  for (const View<const std::byte> bytes :
       {bytes_of(View(&matrix.rows, 1)), bytes_of(view_of(matrix.offsets)), bytes_of(view_of(matrix.indices)),
        bytes_of(view_of(matrix.values))}) {
    stream.write(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  }
  stream.close();
  const auto program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("cholmod-peer");
  std::istringstream output(
      run_program({"env", "OMP_THREAD_LIMIT=1", best_kernels(),
                   fmt::format("OPENBLAS_NUM_THREADS={}", threads), program.string(), file.path().string()})
          .output);
  CholmodRun run;
  output >> run.analysis >> run.factorisation >> run.entries >> run.log_det;
  return run;
}

void time_on(Trial& trial, Context& context, const Matrix& matrix, const CholmodRun* peer) {
  const auto beside = [&](double CholmodRun::* figure, double unit) {
    return peer != nullptr ? std::vector<Peer>{{"CHOLMOD", unit * (peer->*figure)}} : std::vector<Peer>();
  };
  const Stopwatch stopwatch;
  const linalg::Analysis<double> analysis(context, matrix.view(), {linalg::Method::ldlt});
  const std::string device = to_string(analysis.plan().device);
  trial.report({.name = device + " analysis",
                .value = 1e3 * stopwatch.seconds(),
                .unit = "ms",
                .lower_is_better = true,
                .peers = beside(&CholmodRun::analysis, 1e3)});
  std::optional<linalg::Factorization<double>> factors;
  const auto factor = [&] {
    factors.reset();
    factors.emplace(analysis, view_of(matrix.values));
  };
  trial.report({.name = device + " factorisation",
                .value = 1e3 * trial.time(factor, {context.cpu().threads() > 4 ? 3 : 1}),
                .unit = "ms",
                .lower_is_better = true,
                .peers = beside(&CholmodRun::factorisation, 1e3)});
  check_answer("the determinant",
               peer == nullptr || std::abs(factors->report().log_abs_det / peer->log_det - 1) < 1e-9);

  const std::vector<double> b = right_hand_side(matrix);
  std::vector<double> x(matrix.rows);
  trial.report({device + " solve", 1e3 * trial.time([&] { factors->solve(view_of(b), view_of(x)); }, {3}),
                "ms", true});
  check_solution("headrace", matrix, b, x);
  trial.report({.name = device + " entries of L",
                .value = 1e-6 * static_cast<double>(analysis.plan().factor_entries),
                .unit = "million",
                .lower_is_better = true,
                .peers = beside(&CholmodRun::entries, 1e-6)});
}

void time_factors(Trial& trial, const Workload& workload) {
  std::vector<Context> contexts;
  for (const bool on_gpu : {true, false}) {
    try {
      contexts.push_back(on_gpu ? trial.gpu() : trial.cpu());
    } catch (const Skipped&) {
      if (!on_gpu && contexts.empty()) {
        throw;
      }
    }
  }
  const Matrix& matrix = matrix_of(workload, contexts[0].cpu());
  const bool has_peer = workload.definite && !contexts.back().options().device.needs_gpu();
  const CholmodRun peer = has_peer ? run_cholmod(matrix, contexts[0].cpu().threads()) : CholmodRun();
  for (Context& context : contexts) {
    time_on(trial, context, matrix, has_peer ? &peer : nullptr);
  }
}

}  // namespace

std::vector<Benchmark> factor_benchmarks() {
  const std::vector<Workload> workloads{
      {"poisson7-40", [](CpuExecutor&) { return linalg::poisson(40); }},
      {"poisson7-80", [](CpuExecutor&) { return linalg::poisson(80); }},
      {"elasticity-40", [](CpuExecutor&) { return linalg::elasticity(40); }},
      {"saddle-50", [](CpuExecutor& cpu) { return linalg::saddle_point(cpu, 50); }, 1, false}};
  std::vector<Benchmark> all;
  all.reserve(workloads.size());
  for (const Workload& workload : workloads) {
    all.push_back({"linalg/ldlt/" + workload.name,
                   "A sparse factorisation, beside CHOLMOD's where it is definite",
                   [workload](Trial& trial) { time_factors(trial, workload); }});
  }
  return all;
}

}  // namespace headrace::bench
