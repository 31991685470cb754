#include "core/gpu/diagnosis.hpp"

#include <fmt/core.h>

namespace headrace {
namespace {

GpuProblem no_driver() {
  return {.reason = "no NVIDIA driver is installed",
          .remedy =
              "install one if this machine has an NVIDIA GPU (a container needs Docker's --gpus or "
              "Apptainer's --nv), or use the CPU"};
}

GpuProblem old_driver(const CudaSymptoms& symptoms) {
  const std::string supported = format_cuda_version(symptoms.driver_version);
  return {
      .reason = fmt::format("the NVIDIA driver supports CUDA {}, and this headrace was built with CUDA {}",
                            supported, format_cuda_version(symptoms.runtime_version)),
      .remedy = "update the driver, or build with a toolkit that it supports"};
}

GpuProblem no_device(const std::optional<std::string>& visible_devices) {
  if (visible_devices) {
    return {
        .reason = fmt::format("CUDA_VISIBLE_DEVICES is '{}', which leaves no GPU visible", *visible_devices),
        .remedy = "unset it or name a GPU that nvidia-smi lists; on a cluster, ask the scheduler for a GPU"};
  }
  return {.reason = "the NVIDIA driver finds no GPU",
          .remedy = "see whether nvidia-smi lists one; on a cluster, ask the scheduler for a GPU"};
}

GpuProblem no_code(int capability) {
  return {.reason = fmt::format("this headrace has no code that runs on compute capability {}.{}",
                                capability / 10, capability % 10),
          .remedy = fmt::format("build again with -DCMAKE_CUDA_ARCHITECTURES={}", capability)};
}

}  // namespace

GpuProblem diagnose(const CudaSymptoms& symptoms) {
  switch (symptoms.failure) {
    case CudaFailure::stub_driver:
      return {.reason = "the toolkit's stub libcuda.so was loaded in place of the NVIDIA driver",
              .remedy = "take the 'stubs' folder out of LD_LIBRARY_PATH"};
    case CudaFailure::insufficient_driver:
      return symptoms.driver_version == 0 ? no_driver() : old_driver(symptoms);
    case CudaFailure::driver_mismatch:
      return {.reason = "the NVIDIA driver's library and its kernel module are of different versions",
              .remedy = "restart the machine if the driver was just updated"};
    case CudaFailure::no_device:
      return no_device(symptoms.visible_devices);
    case CudaFailure::no_code:
      return no_code(symptoms.capability);
    case CudaFailure::ptx_too_new:
      return {.reason = old_driver(symptoms).reason + ", so it cannot translate the kernels for this GPU",
              .remedy = "update the driver, or " + no_code(symptoms.capability).remedy};
    case CudaFailure::busy:
      return {.reason = "the GPU is reserved by another process, or closed to computing",
              .remedy = "see its processes and its compute mode in nvidia-smi"};
    case CudaFailure::out_of_memory:
      return {.reason = "there is not enough memory to start CUDA",
              .remedy = "see in nvidia-smi what holds the GPU's memory, and lift any 'ulimit -v'"};
    case CudaFailure::forked:
      return {
          .reason =
              "CUDA does not start here, as in any process that was forked after its parent had started it",
          .remedy =
              "fork before the first use of a GPU, or start the process afresh (in Python, with "
              "multiprocessing's 'spawn' method)"};
    case CudaFailure::other:
      break;
  }
  return {.reason = "CUDA did not start: " + symptoms.message, .remedy = "see whether nvidia-smi works"};
}

GpuProblem diagnose_missing_index(int index, int count, const std::optional<std::string>& visible_devices) {
  const std::string cause =
      visible_devices ? fmt::format(" while CUDA_VISIBLE_DEVICES is '{}'", *visible_devices) : "";
  return {
      .reason = fmt::format("there is no gpu:{}{}", index, cause),
      .remedy = count == 1 ? "the only one is gpu:0" : fmt::format("choose from gpu:0 to gpu:{}", count - 1)};
}

std::string format_cuda_version(int version) {
  return version == 0 ? "" : fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

}  // namespace headrace
