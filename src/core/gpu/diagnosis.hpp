// What is really wrong when CUDA fails to start. Its own messages mislead: with no driver at all, it says
// that the driver is too old.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "headrace/core/devices.hpp"

namespace headrace {

/// The failures that call for different advice.
enum class CudaFailure : std::uint8_t {
  stub_driver,
  insufficient_driver,
  driver_mismatch,
  no_device,
  no_code,
  ptx_too_new,
  busy,
  out_of_memory,
  forked,
  other,
};

struct CudaSymptoms {
  CudaFailure failure = CudaFailure::other;
  std::string message{};                         ///< CUDA's own.
  int driver_version = 0;                        ///< As CUDA counts: 12040 for 12.4. 0 without a driver.
  int runtime_version = 0;                       ///< The same for this build.
  std::optional<std::string> visible_devices{};  ///< CUDA_VISIBLE_DEVICES.
  int capability = 0;                            ///< Of the GPU concerned, if there is one: 90 for Hopper.
};

GpuProblem diagnose(const CudaSymptoms& symptoms);

/// For an index that is not below `count`.
GpuProblem diagnose_missing_index(int index, int count, const std::optional<std::string>& visible_devices);

/// "12.4" for 12040, and nothing for 0.
std::string format_cuda_version(int version);

}  // namespace headrace
