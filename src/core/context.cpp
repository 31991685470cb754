#include "headrace/core/context.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "core/cpu/executor.hpp"
#include "core/cpu/limits.hpp"
#include "core/gpu/open.hpp"
#include "core/ranks/share.hpp"
#include "headrace/core/communicator.hpp"
#include "headrace/core/error.hpp"
#include "headrace/core/integers.hpp"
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

RankPlace place_of(const ContextOptions& options) {
  return options.ranks != nullptr ? options.ranks->place() : RankPlace{};
}

int threads_for(const ContextOptions& options, const HostLimits& limits) {
  if (options.threads > 0) {
    return options.threads;
  }
  return options.ranks != nullptr ? std::min(limits.threads, share_of_threads(place_of(options)))
                                  : limits.threads;
}

/// Nothing for the first that can be used.
std::optional<int> wanted_gpu(const ContextOptions& options) {
  const RankPlace place = place_of(options);
  const bool named = options.device.kind == Device::Kind::gpu;
  if (place.host_size > 1 && (!named || options.gpu_in_turn) && gpu_count() > 0) {
    return share_of_gpus(place, gpu_count()).front();
  }
  return named ? std::optional(options.device.index) : std::nullopt;
}

}  // namespace

struct Context::State {
  State(ContextOptions given, const HostLimits& host, int sharers = 1)
      : options(std::move(given)),
        limits(host),
        pool{.limit = options.max_memory, .reuse = options.pool_memory, .sharers = sharers},
        cpu(make_cpu_executor(threads_for(options, limits), limits.memory, pool)) {
    cpu->set_cancellation(options.cancellation);
  }

  ContextOptions options;
  HostLimits limits;
  PoolOptions pool;
  std::unique_ptr<CpuExecutor> cpu;

  // The scheduler starts GPUs on a thread of its own.
  std::mutex starting;
  std::atomic<bool> gpu_tried = false;
  std::optional<OpenedGpu> gpu;  ///< Set by the first try, which is not repeated if it failed.
  std::map<std::pair<Device::Kind, int>, std::vector<Context>> workers;

  Stopwatch clock;
  std::atomic<double> next_report = 0;
  std::mutex reporting;

  OpenedGpu& try_gpu() {
    const std::scoped_lock lock(starting);
    if (!gpu) {
      gpu = open_gpu(wanted_gpu(options), pool);
      if (gpu->executor) {
        gpu->executor->set_cancellation(options.cancellation);
      }
      gpu_tried = true;
    }
    return *gpu;
  }

  bool gpu_pays(const Cost& cost) const {
    const double start = gpu_tried ? 0 : gpu_start_seconds;
    return start + cost.gpu_seconds < cost.cpu_thread_seconds / cpu->threads();
  }
};

Context::Context(ContextOptions options) {
  validate(options);
  state_ = std::make_unique<State>(std::move(options), host_limits());
}

Context::Context(std::unique_ptr<State> state) : state_(std::move(state)) {}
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
  const Device device = state_->options.device;
  if (device.needs_gpu() ||
      (device.kind == Device::Kind::automatic && state_->gpu_pays(cost) && state_->try_gpu().executor)) {
    return gpu();
  }
  return cpu();
}

std::vector<Device> Context::gpus() {
  std::vector<Device> devices{gpu().device()};
  if (state_->options.device.kind == Device::Kind::gpu_and_cpu) {
    for (const int index : share_of_gpus(place_of(state_->options), gpu_count())) {
      if (index > devices.front().index) {
        devices.push_back(Device::gpu(index));
      }
    }
  }
  return devices;
}

std::span<Context> Context::workers(Device device, int count) {
  const std::scoped_lock lock(state_->starting);
  std::vector<Context>& workers = state_->workers[{device.kind, device.index}];
  if (std::ssize(workers) != count) {
    workers.clear();
    const ContextOptions& whole = state_->options;
    for (int index = 0; index < count; ++index) {
      ContextOptions share{.device = device,
                           .threads = device.needs_gpu() ? std::max(cpu().threads() / count, 1) : 1,
                           .max_memory = ceil_div(whole.max_memory, count),
                           .cancellation = whole.cancellation.child(),
                           .pool_memory = whole.pool_memory};
      workers.push_back(Context(std::make_unique<State>(std::move(share), state_->limits, count)));
    }
  }
  return workers;
}

void Context::release_spare_memory() noexcept {
  const std::scoped_lock lock(state_->starting);
  state_->cpu->release_spare_memory();
  if (state_->gpu && state_->gpu->executor) {
    state_->gpu->executor->release_spare_memory();
  }
  for (auto& [device, workers] : state_->workers) {
    for (Context& worker : workers) {
      worker.release_spare_memory();
    }
  }
}

void Context::checkpoint(std::string_view phase, double fraction) {
  State& state = *state_;
  if (state.options.ranks != nullptr) {
    state.options.ranks->throw_if_stopped();
  }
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
