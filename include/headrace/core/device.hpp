#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace headrace {

/// Where a job should run, or where it ran.
struct Device {
  /// Under `gpu_and_cpu` a job that can share its work uses all GPUs and the CPU, and any other job a GPU.
  enum class Kind : std::uint8_t { automatic, cpu, gpu, gpu_and_cpu };

  Kind kind = Kind::automatic;
  int index = 0;  ///< Which GPU.

  static Device cpu() { return {.kind = Kind::cpu}; }
  static Device gpu(int index = 0) { return {.kind = Kind::gpu, .index = index}; }
  static Device gpu_and_cpu() { return {.kind = Kind::gpu_and_cpu}; }

  /// Whether a job must fail if it finds no GPU.
  bool needs_gpu() const { return kind == Kind::gpu || kind == Kind::gpu_and_cpu; }

  /// Reads `auto`, `cpu`, `gpu`, `gpu:N` or `gpu+cpu`.
  static Device parse(std::string_view text);

  bool operator==(const Device&) const = default;
};

/// `auto`, `cpu`, `gpu:N` or `gpu+cpu`.
std::string to_string(Device device);

}  // namespace headrace
