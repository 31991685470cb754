#include "headrace/core/context.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <optional>
#include <utility>

#include "core/cpu/executor.hpp"
#include "core/cpu/limits.hpp"
#include "core/gpu/open.hpp"
#include "headrace/core/error.hpp"
#include "headrace/core/stopwatch.hpp"

namespace headrace {
namespace {

constexpr int most_threads = 4096;
/// What it takes to load the driver and make a CUDA context.
constexpr double gpu_start_seconds = 0.3;
constexpr double seconds_between_reports = 0.05;

void validate(const ContextOptions& options) {
  if (options.threads < 0 || options.threads > most_threads) {
    throw InputError(fmt::format("the number of threads must be from 1 to {}, or 0 for all, not {}",
                                 most_threads, options.threads));
  }
  if (options.max_memory < 0) {
    throw InputError("the memory limit cannot be negative");
  }
}

PoolOptions pool_options(const ContextOptions& options) {
  return {.limit = options.max_memory, .reuse = options.pool_memory};
}

}  // namespace

struct Context::State {
  ContextOptions options;
  std::unique_ptr<CpuExecutor> cpu;
  std::optional<OpenedGpu> gpu;  ///< Set by the first try, which is not repeated if it failed.

  Stopwatch clock;
  std::atomic<double> next_report = 0;
  std::mutex reporting;

  OpenedGpu& try_gpu() {
    if (!gpu) {
      const bool named = options.device.kind == Device::Kind::gpu;
      gpu = open_gpu(named ? std::optional(options.device.index) : std::nullopt, pool_options(options));
    }
    return *gpu;
  }

  bool gpu_pays(const Cost& cost) const {
    const double start = gpu ? 0 : gpu_start_seconds;
    return start + cost.gpu_seconds < cost.cpu_thread_seconds / cpu->threads();
  }
};

Context::Context(ContextOptions options) : state_(std::make_unique<State>()) {
  validate(options);
  const HostLimits limits = host_limits();
  const int threads = options.threads > 0 ? options.threads : limits.threads;
  state_->cpu = make_cpu_executor(threads, limits.memory, pool_options(options));
  state_->options = std::move(options);
}

Context::Context(Context&&) noexcept = default;
Context& Context::operator=(Context&&) noexcept = default;
Context::~Context() = default;

const ContextOptions& Context::options() const {
  return state_->options;
}

CpuExecutor& Context::cpu() {
  return *state_->cpu;
}

GpuExecutor& Context::gpu() {
  const OpenedGpu& opened = state_->try_gpu();
  if (!opened.executor) {
    throw ResourceError(
        fmt::format("cannot use the GPU: {}; {}", opened.problem.reason, opened.problem.remedy));
  }
  return *opened.executor;
}

Executor& Context::choose(const Cost& cost) {
  const Device::Kind kind = state_->options.device.kind;
  if (kind == Device::Kind::gpu ||
      (kind == Device::Kind::automatic && state_->gpu_pays(cost) && state_->try_gpu().executor)) {
    return gpu();
  }
  return cpu();
}

void Context::checkpoint(std::string_view phase, double fraction) {
  State& state = *state_;
  state.options.cancellation.throw_if_requested();
  if (!state.options.on_progress) {
    return;
  }
  const double now = state.clock.seconds();
  if (now < state.next_report.load(std::memory_order_relaxed)) {
    return;
  }
  // A worker that finds another reporting has nothing to add, and goes back to work.
  if (const std::unique_lock lock(state.reporting, std::try_to_lock); lock) {
    state.next_report.store(now + seconds_between_reports, std::memory_order_relaxed);
    state.options.on_progress({.phase = phase, .fraction = fraction > 0 ? std::min(fraction, 1.0) : 0});
  }
}

}  // namespace headrace
