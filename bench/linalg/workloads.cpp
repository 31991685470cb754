#include "workloads.hpp"

#include <fmt/core.h>

#include "headrace/linalg/files.hpp"
#include "linalg/matrices.hpp"
#include "reading.hpp"

namespace headrace::bench {
namespace {

Workload mesh(const std::string& name) {
  return {name, [name](CpuExecutor& cpu) {
            constexpr double ground = 1e-4;
            return linalg::laplacian(linalg::read_graph(cpu, io::Input(mesh_file(name + ".graph"))).matrix,
                                     ground);
          }};
}

}  // namespace

std::vector<Workload> sparse_workloads(bool for_gpu) {
  const auto grid = [](std::string_view name, int side, auto make) {
    return Workload{fmt::format("{}-{}", name, side), [side, make](CpuExecutor&) { return make(side); }};
  };
  std::vector<Workload> all{
      grid("poisson7", for_gpu ? 160 : 100, [](int side) { return linalg::poisson(side); }),
      grid("poisson27", for_gpu ? 128 : 64, [](int side) { return linalg::poisson(side, 27); }),
      grid("elasticity", for_gpu ? 64 : 32, linalg::elasticity),
      grid("reservoir", for_gpu ? 100 : 48, linalg::reservoir)};
  all[2].block = all[3].block = 3;
  all[3].definite = false;
  const int scale = for_gpu ? 22 : 19;
  all.push_back({fmt::format("rmat-{}", scale),
                 [scale](CpuExecutor& cpu) { return linalg::rmat(cpu, scale); }, 1, false, false});
  for (const char* name : {"4elt", "copter2", "mdual"}) {
    all.push_back(mesh(name));
  }
  return all;
}

const Matrix& matrix_of(const Workload& workload, CpuExecutor& cpu) {
  static std::string name;
  static Matrix matrix;
  if (name != workload.name) {
    matrix = workload.make(cpu);
    name = workload.name;
  }
  return matrix;
}

std::vector<double> right_hand_side(const Matrix& matrix) {
  std::vector<double> x = linalg::random_vector(matrix.columns, 1);
  for (double& element : x) {
    element += 1;
  }
  return linalg::times(matrix, x);
}

void check_solution(std::string_view who, const Matrix& matrix, const std::vector<double>& b,
                    const std::vector<double>& x) {
  const double residual = linalg::distance(linalg::times(matrix, x), b);
  check_answer(fmt::format("{} leaves a residual of {:.2g}", who, residual), residual <= 1.5 * tolerance);
}

std::vector<Benchmark> linalg_benchmarks() {
  std::vector<Benchmark> all;
  for (const auto list : {reading_benchmarks, cpu_sparse_benchmarks, factor_benchmarks,
#ifdef HEADRACE_WITH_CUSPARSE
                          gpu_sparse_benchmarks, gpu_dense_benchmarks, gpu_pagerank_benchmarks
#endif
       }) {
    const std::vector<Benchmark> more = list();
    all.insert(all.end(), more.begin(), more.end());
  }
  return all;
}

}  // namespace headrace::bench
