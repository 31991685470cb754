#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/benchmark.hpp"
#include "headrace/linalg/sparse.hpp"

namespace headrace::bench {

using Matrix = linalg::SparseMatrix<double>;

struct Workload {
  std::string name;
  std::function<Matrix(CpuExecutor&)> make;
  int block = 1;
  bool definite = true;
  bool solvable = true;
};

/// Those for a GPU fill it. Those for a CPU are smaller, and still far larger than its caches.
std::vector<Workload> sparse_workloads(bool for_gpu);

/// A workload's matrix. The last one is kept, since several benchmarks in a row want it.
const Matrix& matrix_of(const Workload& workload, CpuExecutor& cpu);

/// A times a vector that has no structure, so that no ordering is favoured.
std::vector<double> right_hand_side(const Matrix& matrix);

/// Fails the benchmark unless |b - A x| / |b| is within the tolerance, or a little above it.
void check_solution(std::string_view who, const Matrix& matrix, const std::vector<double>& b,
                    const std::vector<double>& x);

inline constexpr double tolerance = 1e-8;

std::vector<Benchmark> cpu_sparse_benchmarks();
std::vector<Benchmark> factor_benchmarks();
std::vector<Benchmark> gpu_sparse_benchmarks();
std::vector<Benchmark> gpu_dense_benchmarks();
std::vector<Benchmark> gpu_pagerank_benchmarks();

}  // namespace headrace::bench
