// Dense Cholesky beside cuSOLVER. The matrices are on the GPU, and each call ends when the host knows that it
// worked.
#include <cusolverDn.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "headrace/core/buffer.hpp"
#include "headrace/core/stopwatch.hpp"
#include "headrace/linalg/chol.hpp"
#include "linalg/matrices.hpp"
#include "workloads.hpp"

namespace headrace::bench {
namespace {

using linalg::CholAlgorithm;

/// With its workspace and its array of pointers ready.
class Cusolver {
 public:
  Cusolver(GpuExecutor& gpu, double* matrices, int size, int count)
      : matrices_(matrices), size_(size), status_(gpu, count) {
    cusolverDnCreate(&handle_);
    cusolverDnSetStream(handle_, gpu.activate());
    int room = 0;
    cusolverDnDpotrf_bufferSize(handle_, CUBLAS_FILL_MODE_LOWER, size, matrices, size, &room);
    room_ = Buffer<double>(gpu, room);
    std::vector<Address> each(count);
    std::ranges::generate(
        each, [&] { return Address{std::exchange(matrices, matrices + std::int64_t{size} * size)}; });
    pointers_ = Buffer<Address>(gpu, view_of(each));
  }
  Cusolver(const Cusolver&) = delete;
  Cusolver& operator=(const Cusolver&) = delete;
  ~Cusolver() { cusolverDnDestroy(handle_); }

  void factor(Executor& gpu) {
    const auto count = static_cast<int>(pointers_.size());
    const int called = count == 1
                           ? cusolverDnDpotrf(handle_, CUBLAS_FILL_MODE_LOWER, size_, matrices_, size_,
                                              room_.data(), static_cast<int>(room_.size()), status_.data())
                           : cusolverDnDpotrfBatched(handle_, CUBLAS_FILL_MODE_LOWER, size_,
                                                     &pointers_.data()->matrix, size_, status_.data(), count);
    int first_status = 0;
    gpu.download(&first_status, status_.data(), sizeof(int));
    check_answer("cuSOLVER's status", called == 0 && first_status == 0);
  }

 private:
  struct Address {
    double* matrix;
  };

  cusolverDnHandle_t handle_ = nullptr;
  double* matrices_;
  int size_;
  Buffer<int> status_;
  Buffer<double> room_;
  Buffer<Address> pointers_;
};

void time_cholesky(Trial& trial, int size, int count) {
  Context context = trial.gpu();
  GpuExecutor& gpu = context.gpu();
  std::vector<double> host = linalg::definite_matrices(size, count);
  Buffer<double> given(gpu, std::ssize(host));
  upload_bytes(context, gpu, bytes_of(given.view()), bytes_of(view_of(host)));
  Buffer<double> work(gpu, given.size());
  const auto milliseconds = [&](const std::function<void()>& factor) {
    return 1e3 * trial.median(
                     [&] {
                       gpu.copy(work.data(), given.data(), sizeof(double) * given.size());
                       gpu.synchronize();
                       const Stopwatch stopwatch;
                       factor();
                       return stopwatch.seconds();
                     },
                     {size > 4096 ? 3 : 15});
  };
  // The last pivot depends on every element.
  const auto last_pivot = [&] {
    double pivot = 0;
    gpu.download(&pivot, work.data() + work.size() - 1, sizeof(pivot));
    return pivot;
  };
  Cusolver cusolver(gpu, work.data(), size, count);
  const double peer = milliseconds([&] { cusolver.factor(gpu); });
  const double expected = last_pivot();
  for (const CholAlgorithm algorithm :
       {CholAlgorithm::automatic, CholAlgorithm::tiles, CholAlgorithm::cusolver, CholAlgorithm::hybrid}) {
    if (algorithm != CholAlgorithm::automatic && size < 2048) {
      break;
    }
    linalg::CholReport report;
    const double ours = milliseconds([&] {
      report = linalg::chol<double>(context, {work.view(), size, count, Memory::gpu}, {algorithm, true});
    });
    check_answer("the last pivot", std::abs(last_pivot() / expected - 1) < 1e-12);
    trial.report({.name = fmt::format("{}{}", algorithm == CholAlgorithm::automatic ? "auto: " : "",
                                      to_string(report.algorithm)),
                  .value = ours,
                  .unit = "ms",
                  .lower_is_better = true,
                  .peers = {{"cuSOLVER", peer}}});
  }
  if (size > 8192) {
    Context small({.device = gpu.device(), .max_memory = bytes_of(given.view()).size() / 4});
    const double seconds = trial.time(
        [&] { linalg::chol<double>(small, {view_of(host), size}, {.lower_only = true}); }, {1, false});
    check_answer("the last pivot", std::abs(host.back() / expected - 1) < 1e-12);
    trial.report({"from the host, in a quarter of the memory", 1e3 * seconds, "ms", true});
  }
}

}  // namespace

std::vector<Benchmark> gpu_dense_benchmarks() {
  std::vector<Benchmark> all;
  const auto add = [&](int size, int count) {
    all.push_back({count == 1 ? fmt::format("linalg/gpu/chol/{}", size)
                              : fmt::format("linalg/gpu/chol/{}x{}", count, size),
                   "Dense Cholesky, beside cuSOLVER's",
                   [size, count](Trial& trial) { time_cholesky(trial, size, count); }});
  };
  for (int size = 32; size <= 16384; size *= 2) {
    add(size, 1);
  }
  for (const int size : {8, 16, 32, 64, 128, 256, 512}) {
    add(size, std::min(100'000, (1 << 25) / size / size));
  }
  return all;
}

}  // namespace headrace::bench
