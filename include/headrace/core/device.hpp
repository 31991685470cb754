#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace headrace {

/// Where a job should run, or where it ran.
struct Device {
  enum class Kind : std::uint8_t { automatic, cpu, gpu };

  Kind kind = Kind::automatic;
  int index = 0;  ///< Which GPU.

  static Device cpu() { return {.kind = Kind::cpu}; }
  static Device gpu(int index = 0) { return {.kind = Kind::gpu, .index = index}; }

  /// Reads `auto`, `cpu`, `gpu` or `gpu:N`.
  static Device parse(std::string_view text);

  bool operator==(const Device&) const = default;
};

/// `auto`, `cpu` or `gpu:N`.
std::string to_string(Device device);

}  // namespace headrace
