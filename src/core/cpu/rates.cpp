#include <algorithm>
#include <atomic>

#include "core/cpu/vector_loops.hpp"
#include "core/peak_rate.hpp"
#include "headrace/core/buffer.hpp"
#include "headrace/core/devices.hpp"

namespace headrace {
namespace {

double copy_rate(Context& context, double fraction) {
  CpuExecutor& cpu = context.cpu();
  // Beyond the caches that this many threads can use.
  constexpr std::int64_t mebibyte = 1 << 20;
  const std::int64_t wanted = std::max(256, 32 * cpu.threads()) * mebibyte;
  const std::int64_t size = std::max(mebibyte, std::min(wanted, cpu.available_memory() / 4));
  Buffer<std::uint8_t> from(cpu, size);
  Buffer<std::uint8_t> to(cpu, size);

  const std::int64_t share = size / cpu.threads();
  // Pages that were never written are all one page of zeros. Each is placed near the thread that first writes
  // it.
  cpu.parallel_for(size, share, [&](std::int64_t begin, std::int64_t end) {
    std::fill(from.data() + begin, from.data() + end, 1);
  });
  return peak_rate(context, fraction, [&](std::int64_t repeats) {
    for (std::int64_t repeat = 0; repeat < repeats; ++repeat) {
      cpu.parallel_for(size, share, [&](std::int64_t begin, std::int64_t end) {
        std::copy(from.data() + begin, from.data() + end, to.data() + begin);
      });
    }
    return 2 * static_cast<double>(size * repeats);
  });
}

double arithmetic_rate(Context& context, double fraction, double (*loop)(std::int64_t)) {
  CpuExecutor& cpu = context.cpu();
  constexpr std::int64_t rounds_per_piece = 20000;
  return peak_rate(context, fraction, [&](std::int64_t repeats) {
    std::atomic<double> operations = 0;
    cpu.parallel_for(repeats * cpu.threads(), 1, [&](std::int64_t begin, std::int64_t end) {
      operations += loop((end - begin) * rounds_per_piece);
    });
    return operations.load();
  });
}

}  // namespace

CpuRates measure_cpu(Context& context) {
  return {.threads = context.cpu().threads(),
          .copy_bytes_per_second = copy_rate(context, 0),
          .fp32_flops = arithmetic_rate(context, 0.25, run_fp32_multiply_adds),
          .fp64_flops = arithmetic_rate(context, 0.5, run_fp64_multiply_adds),
          .int16_operations_per_second = arithmetic_rate(context, 0.75, run_int16_adds_and_maxima)};
}

}  // namespace headrace
