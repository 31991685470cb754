// The macros come from the build: see features.cmake.
#include "headrace/core/features.hpp"

#include <hwy/targets.h>

#include <cstdint>

#include "core/cpu/vector_loops.hpp"
#include "core/ranks/launch.hpp"
#include "headrace/core/devices.hpp"
#include "headrace/core/version.hpp"

namespace headrace {
namespace {

// Highway gives the better targets the lower bits.
std::vector<std::string> vector_targets() {
  std::vector<std::string> names;
  for (std::int64_t targets = HWY_TARGETS; targets != 0; targets &= targets - 1) {
    names.emplace_back(hwy::TargetName(targets & -targets));
  }
  return names;
}

// The build's list may be a word such as `native`, and then only nvcc knows what it stood for.
void add_architectures(Features& built) {
  built.code_architectures = {HEADRACE_CODE};
  built.ptx_architectures = {HEADRACE_PTX};
  if (built.code_architectures.empty() && built.ptx_architectures.empty()) {
    built.code_architectures = gpu_architectures();
  }
  if (HEADRACE_PTX_OF_NEWEST_MAJOR && !built.code_architectures.empty()) {
    built.ptx_architectures = {built.code_architectures.back() / 10 * 10};
  }
}

}  // namespace

Features features() {
  Features built{.version = std::string(version()),
                 .modules = {HEADRACE_MODULE_NAMES},
                 .cuda_version = {HEADRACE_CUDA_VERSION},
                 .vector_targets = vector_targets(),
                 .vector_target = vector_target().name,
                 .mpi_plugin = find_mpi_plugin()};
  add_architectures(built);
  return built;
}

}  // namespace headrace
