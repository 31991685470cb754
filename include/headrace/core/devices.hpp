// What this machine has to compute with, and how fast it is.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "headrace/core/context.hpp"

namespace headrace {

struct CpuInfo {
  std::string model;
  int cores = 0;              ///< Physical cores in the machine.
  int hardware_threads = 0;   ///< In the machine.
  int usable_threads = 0;     ///< What affinity and cgroups allow: the default number of threads.
  std::int64_t memory = 0;    ///< Bytes, under any cgroup limit.
  std::string vector_target;  ///< The instructions that the vector kernels use, such as AVX2.
  int vector_bits = 0;
};

/// Why a GPU cannot be used.
struct GpuProblem {
  std::string reason;  ///< Such as "no NVIDIA driver is installed".
  std::string remedy;  ///< What the user can do about it.
};

/// Sizes are in bytes.
struct GpuInfo {
  int index = 0;
  std::string name;
  int capability_major = 0;
  int capability_minor = 0;
  std::int64_t memory = 0;
  int multiprocessors = 0;
  int warp_size = 0;
  int max_threads_per_block = 0;
  int max_threads_per_multiprocessor = 0;
  std::array<int, 3> max_block_size{};
  std::array<int, 3> max_grid_size{};
  int registers_per_multiprocessor = 0;
  std::int64_t shared_memory_per_block = 0;  ///< The most that a kernel can ask for.
  std::int64_t shared_memory_per_multiprocessor = 0;
  std::int64_t constant_memory = 0;
  std::int64_t l2_cache = 0;
  std::optional<GpuProblem> problem{};  ///< Set if this GPU cannot be used.
};

struct GpuSurvey {
  std::string runtime_version;  ///< The CUDA of this build, such as "13.0". Empty if built without.
  std::string driver_version;   ///< The newest CUDA that the driver supports. Empty without a driver.
  std::vector<GpuInfo> gpus;
  std::optional<GpuProblem> problem{};  ///< Set if `gpus` is empty.
};

CpuInfo describe_cpu();

/// Starts CUDA on every GPU, to see whether it can be used. What is wrong is reported, not thrown.
GpuSurvey survey_gpus();

/// The GPU architectures that this build has code for, such as 90. Empty if built without CUDA.
/// It does not start CUDA.
std::vector<int> gpu_architectures();

/// What some number of CPU threads reach together. A multiply-add counts as two operations.
struct CpuRates {
  int threads = 0;
  double copy_bytes_per_second = 0;  ///< Read plus written, far beyond the caches.
  double fp32_flops = 0;
  double fp64_flops = 0;
  double int16_operations_per_second = 0;  ///< Additions and maxima, each lane counted.
};

struct GpuRates {
  double copy_bytes_per_second = 0;  ///< Within the device, read plus written.
  double pinned_upload_bytes_per_second = 0;
  double pageable_upload_bytes_per_second = 0;
  double fp32_flops = 0;
  double fp64_flops = 0;
  double launch_seconds = 0;  ///< An empty kernel, among many in a row.
  double launch_and_wait_seconds = 0;
  /// Results of max(a + b, c): one DPX instruction from Hopper on, several on older GPUs.
  double dpx32_per_second = 0;
  double dpx16_per_second = 0;  ///< The same on pairs of 16-bit numbers, each half counted.
};

/// Times the context's threads, for about a second. Use a context of one thread for one thread's figures.
CpuRates measure_cpu(Context& context);

/// Times the context's GPU (the first usable one unless it names one), for about a second.
/// Throws ResourceError if there is none.
GpuRates measure_gpu(Context& context);

}  // namespace headrace
