#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/peak_rate.hpp"
#include "headrace/core/buffer.hpp"
#include "headrace/core/devices.hpp"
#include "headrace/kernel/cuda.cuh"

namespace headrace {
namespace {

using kernel::check;

constexpr std::int64_t mebibyte = 1 << 20;

struct Fp32MultiplyAdd {
  using Value = float;
  static constexpr int operations = 2;
  static __device__ Value apply(Value value, Value factor, Value term) { return fmaf(value, factor, term); }
};

struct Fp64MultiplyAdd {
  using Value = double;
  static constexpr int operations = 2;
  static __device__ Value apply(Value value, Value factor, Value term) { return fma(value, factor, term); }
};

struct AddMax32 {
  using Value = int;
  static constexpr int operations = 1;
  static __device__ Value apply(Value value, Value term, Value floor) {
    return __viaddmax_s32(value, term, floor);
  }
};

struct AddMax16 {
  using Value = unsigned;
  static constexpr int operations = 2;
  static __device__ Value apply(Value value, Value term, Value floor) {
    return __viaddmax_s16x2(value, term, floor);
  }
};

constexpr int chains = 8;
/// Unrolled, so that the loop's own instructions are about one in a hundred.
constexpr int steps_per_round = 32;

/// Every thread runs independent chains of one instruction, on registers alone. The operands are arguments
/// and the result is stored, so the compiler can drop nothing.
template <class Step, class Value = typename Step::Value>
__global__ void run_chains(int rounds, Value first, Value second, Value* results) {
  Value values[chains];
#pragma unroll
  for (int chain = 0; chain < chains; ++chain) {
    values[chain] = static_cast<Value>(threadIdx.x + chain);
  }
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int step = 0; step < steps_per_round * chains; ++step) {
      values[step % chains] = Step::apply(values[step % chains], first, second);
    }
  }
  Value sum = 0;
#pragma unroll
  for (const Value value : values) {
    sum += value;
  }
  results[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

__global__ void do_nothing() {}

/// The operands must keep the values in range however often the step is applied.
template <class Step, class Value = typename Step::Value>
double instruction_rate(Context& context, double fraction, Value first, Value second) {
  GpuExecutor& gpu = context.gpu();
  constexpr int threads = 256;
  const auto run = run_chains<Step, Value>;
  const std::int64_t blocks = kernel::resident_blocks(gpu, run, threads);
  Buffer<Value> results(gpu, blocks * threads);
  const auto operations_per_round =
      static_cast<double>(results.size() * chains * steps_per_round * Step::operations);
  return peak_rate(context, fraction, [&](std::int64_t rounds) {
    kernel::launch(gpu, run, {.blocks = blocks, .threads = threads}, narrow<int>(rounds), first, second,
                   results.data());
    gpu.synchronize();
    return operations_per_round * static_cast<double>(rounds);
  });
}

/// How often in a second the GPU gets through what `enqueue` asks of it.
template <class Enqueue>
double repeat_rate(Context& context, double fraction, const Enqueue& enqueue) {
  return peak_rate(context, fraction, [&](std::int64_t repeats) {
    for (std::int64_t repeat = 0; repeat < repeats; ++repeat) {
      enqueue();
    }
    context.gpu().synchronize();
    return static_cast<double>(repeats);
  });
}

std::int64_t affordable(const GpuExecutor& gpu, std::int64_t wanted) {
  return std::max(mebibyte, std::min(wanted, gpu.available_memory() / 4));
}

double copy_rate(Context& context, double fraction) {
  GpuExecutor& gpu = context.gpu();
  // Far beyond the L2 cache.
  const std::int64_t size = affordable(gpu, 1024 * mebibyte);
  Buffer<std::uint8_t> from(gpu, size);
  Buffer<std::uint8_t> to(gpu, size);
  from.fill_bytes(1);
  const auto bytes = static_cast<std::size_t>(size);
  return 2 * static_cast<double>(size) *
         repeat_rate(context, fraction, [&] { gpu.copy(to.data(), from.data(), bytes); });
}

double upload_rate(Context& context, double fraction, View<const std::uint8_t> host) {
  Buffer<std::uint8_t> to(context.gpu(), host.size());
  return static_cast<double>(host.size()) * repeat_rate(context, fraction, [&] { to.upload(host); });
}

double pinned_upload_rate(Context& context, double fraction, std::int64_t size) {
  context.gpu().activate();
  void* memory = nullptr;
  check(cudaHostAlloc(&memory, static_cast<std::size_t>(size), cudaHostAllocDefault), "pin host memory");
  const std::unique_ptr<void, cudaError_t (*)(void*)> owner(memory, cudaFreeHost);
  const View<std::uint8_t> host(static_cast<std::uint8_t*>(memory), size);
  std::fill(host.begin(), host.end(), 1);
  return upload_rate(context, fraction, host);
}

double pageable_upload_rate(Context& context, double fraction, std::int64_t size) {
  const std::vector<std::uint8_t> host(static_cast<std::size_t>(size), 1);
  return upload_rate(context, fraction, view_of(host));
}

}  // namespace

GpuRates measure_gpu(Context& context) {
  GpuExecutor& gpu = context.gpu();
  const std::int64_t upload_size = affordable(gpu, 256 * mebibyte);
  const auto launch = [&] { kernel::launch(gpu, do_nothing, {}); };
  const auto launch_and_wait = [&] {
    launch();
    gpu.synchronize();
  };

  GpuRates rates;
  rates.copy_bytes_per_second = copy_rate(context, 0);
  rates.pinned_upload_bytes_per_second = pinned_upload_rate(context, 0.1, upload_size);
  rates.pageable_upload_bytes_per_second = pageable_upload_rate(context, 0.25, upload_size);
  rates.fp32_flops = instruction_rate<Fp32MultiplyAdd>(context, 0.4, 0.999F, 0.1F);
  rates.fp64_flops = instruction_rate<Fp64MultiplyAdd>(context, 0.5, 0.999, 0.1);
  rates.dpx32_per_second = instruction_rate<AddMax32>(context, 0.6, -1, 7);
  rates.dpx16_per_second = instruction_rate<AddMax16>(context, 0.7, 0xffffffffU, 0x00070007U);
  rates.launch_seconds = 1 / repeat_rate(context, 0.8, launch);
  rates.launch_and_wait_seconds = 1 / repeat_rate(context, 0.9, launch_and_wait);
  return rates;
}

}  // namespace headrace
