// What the hardware gives to simple loops, which bounds every job, and what the core takes of that.
#include "core/benchmarks.hpp"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include "core/kernel_tier.hpp"
#include "core/sort.hpp"
#include "core/streams.hpp"
#include "harness/program.hpp"
#include "headrace/core/buffer.hpp"
#include "headrace/core/devices.hpp"
#include "headrace/core/version.hpp"

namespace headrace::bench {
namespace {

constexpr double giga = 1e9;
constexpr double micro = 1e-6;

// Each measurement is already the outcome of many runs.
constexpr Repetitions few{.timed = 3, .warm_up = false};

template <class Rates>
double median_of(const std::vector<Rates>& samples, double Rates::* rate) {
  std::vector<double> values(samples.size());
  std::ranges::transform(samples, values.begin(), rate);
  return median(std::move(values));
}

void cpu_rates(Trial& trial) {
  Context context = trial.cpu();
  std::vector<CpuRates> samples;
  trial.time([&] { samples.push_back(measure_cpu(context)); }, few);
  const auto report = [&](const char* name, double CpuRates::* rate, const char* unit) {
    trial.report({.name = name, .value = median_of(samples, rate) / giga, .unit = unit});
  };
  report("copy, read plus written", &CpuRates::copy_bytes_per_second, "GB/s");
  report("FP32 multiply-add", &CpuRates::fp32_flops, "GFLOP/s");
  report("FP64 multiply-add", &CpuRates::fp64_flops, "GFLOP/s");
  report("16-bit additions and maxima", &CpuRates::int16_operations_per_second, "G/s");
}

void gpu_rates(Trial& trial) {
  Context context = trial.gpu();
  std::vector<GpuRates> samples;
  trial.time([&] { samples.push_back(measure_gpu(context)); }, few);
  const auto report = [&](const char* name, double GpuRates::* rate, const char* unit) {
    trial.report({.name = name, .value = median_of(samples, rate) / giga, .unit = unit});
  };
  report("copy, read plus written", &GpuRates::copy_bytes_per_second, "GB/s");
  report("FP32 multiply-add", &GpuRates::fp32_flops, "GFLOP/s");
  report("FP64 multiply-add", &GpuRates::fp64_flops, "GFLOP/s");
  report("max(a + b, c), 32-bit", &GpuRates::dpx32_per_second, "G/s");
  report("max(a + b, c), 16-bit", &GpuRates::dpx16_per_second, "G/s");
  trial.report({.name = "launch and wait",
                .value = median_of(samples, &GpuRates::launch_and_wait_seconds) / micro,
                .unit = "us",
                .lower_is_better = true,
                .limit = Limit{.value = median_of(samples, &GpuRates::launch_seconds) / micro,
                               .name = "a launch alone"}});
}

void cpu_parallel_for(Trial& trial) {
  constexpr std::int64_t count = std::int64_t{1} << 26;
  constexpr std::int64_t grain = std::int64_t{1} << 16;
  Context context = trial.cpu();
  std::vector<std::int32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  std::vector<std::int32_t> negated(count);
  const auto negate = [&](std::int64_t begin, std::int64_t end) {
    std::transform(numbers.begin() + begin, numbers.begin() + end, negated.begin() + begin, std::negate());
  };
  const double seconds = trial.time([&] { context.cpu().parallel_for(count, grain, negate); });
  check_answer("some numbers were not negated", std::ranges::equal(numbers, negated, {}, std::negate()));
  trial.report(
      {.name = "read plus written",
       .value = 2.0 * count * sizeof(std::int32_t) / seconds / giga,
       .unit = "GB/s",
       .limit = Limit{.value = measure_cpu(context).copy_bytes_per_second / giga, .name = "a copy"}});
}

void gpu_upload(Trial& trial) {
  constexpr std::int64_t count = std::int64_t{1} << 26;
  Context context = trial.gpu();
  Executor& gpu = context.gpu();
  std::vector<std::int32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  Buffer<std::int32_t> buffer(gpu, count);
  const double seconds = trial.time([&] {
    buffer.upload(view_of(numbers));
    gpu.synchronize();
  });
  check_answer("the numbers that came back differ from those sent", buffer.download() == numbers);
  const GpuRates rates = measure_gpu(context);
  trial.report(
      {.name = "from ordinary memory",
       .value = static_cast<double>(count) * sizeof(std::int32_t) / seconds / giga,
       .unit = "GB/s",
       .limit = Limit{.value = rates.pinned_upload_bytes_per_second / giga, .name = "from pinned memory"},
       .peers = {{.name = "cudaMemcpy", .value = rates.pageable_upload_bytes_per_second / giga}}});
}

void start_up(Trial& trial) {
  const auto seconds = [] {
    const ProgramRun run = run_headrace({"--version"});
    check_answer("the program is of another version", run.output.find(version()) != std::string::npos);
    return run.seconds;
  };
  trial.report({.name = "whole process",
                .value = 1000 * trial.median(seconds, {.timed = 21}),
                .unit = "ms",
                .lower_is_better = true});
}

}  // namespace

std::vector<Benchmark> core_benchmarks() {
  std::vector<Benchmark> all{
      {.name = "core/start-up", .summary = "Starting and ending the program", .run = start_up},
      {.name = "core/cpu/rates", .summary = "The CPU's bandwidth and arithmetic rates", .run = cpu_rates},
      {.name = "core/cpu/parallel-for", .summary = "A threaded pass over 256 MiB", .run = cpu_parallel_for},
      {.name = "core/gpu/rates",
       .summary = "The GPU's bandwidth, arithmetic rates and latency",
       .run = gpu_rates},
      {.name = "core/gpu/upload", .summary = "Sending 256 MiB to the GPU", .run = gpu_upload},
  };
  const auto add = [&all](const std::vector<Benchmark>& some) {
    all.insert(all.end(), some.begin(), some.end());
  };
  add(stream_benchmarks());
  add(kernel_tier_benchmarks());
  add(sort_benchmarks());
  return all;
}

}  // namespace headrace::bench
