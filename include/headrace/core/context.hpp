#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "headrace/core/cancellation.hpp"
#include "headrace/core/device.hpp"
#include "headrace/core/executor.hpp"

namespace headrace {

class Communicator;

/// How far a phase of a job has come.
struct Progress {
  std::string_view phase;
  double fraction = 0;  ///< From 0 to 1.
};

struct ContextOptions {
  Device device{};
  int threads = 0;              ///< 0: what affinity and cgroups allow.
  std::int64_t max_memory = 0;  ///< Bytes of working memory on each device. 0: what the device has.
  /// Called by one thread at a time, not always the caller's.
  std::function<void(const Progress&)> on_progress{};
  Cancellation cancellation{};
  /// Off, every buffer is an allocation of its own exact size, so that sanitizers see its bounds.
  bool pool_memory = true;
  /// The other processes of the job, if there are any: see communicator.hpp. The ranks of one host take its
  /// GPUs in turn, and by default share its threads. It must outlive the context.
  Communicator* ranks = nullptr;
  /// With `ranks`, whether `Device::gpu()` stands for this rank's turn, and not for the GPU of that index.
  bool gpu_in_turn = false;
};

/// A job's rough time on each kind of device, from which `auto` chooses.
struct Cost {
  double cpu_thread_seconds = 0;  ///< On one thread.
  double gpu_seconds = 0;         ///< Without starting CUDA.
};

/// All that a job needs beside its input: devices, memory, threads, progress and cancellation.
/// One job at a time may use a context. CUDA starts only when a GPU is first wanted.
class Context {
 public:
  explicit Context(ContextOptions options = {});
  Context(Context&&) noexcept;
  Context& operator=(Context&&) noexcept;
  ~Context();

  const ContextOptions& options() const;

  /// The host, which is there whatever the device option says.
  CpuExecutor& cpu();

  /// The GPU that the device option names, else the first usable one. Throws ResourceError, saying why, if
  /// there is none.
  GpuExecutor& gpu();

  /// The executor for a job. With `gpu` or `gpu+cpu` it throws ResourceError, saying why, if that GPU cannot
  /// be used. With `auto` it is a usable GPU if the job pays for starting it, else the CPU.
  Executor& choose(const Cost& cost);

  /// The GPUs for a job that shares its work: all under `gpu+cpu`, else that of `gpu()`, which throws as it
  /// does.
  std::vector<Device> gpus();

  /// Contexts for `count` threads that work side by side on one device. Each has its own stream, a share of
  /// the threads and of the memory limit, and a child of this cancellation. They keep their memory for the
  /// next job.
  std::span<Context> workers(Device device, int count);

  /// Gives the system the memory that its pools and its workers' keep for the next job. Not during a job.
  void release_spare_memory() noexcept;

  /// Reports progress, and throws Cancelled if a stop was requested. Cheap, and safe from any thread.
  void checkpoint(std::string_view phase, double fraction);

 private:
  struct State;
  explicit Context(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace headrace
