// The macros come from the build: see features.cmake.
#include "headrace/core/features.hpp"

#include <hwy/targets.h>

#include <algorithm>
#include <cstdint>
#include <iterator>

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

// nvcc tells what it compiled for, but only the build knows what was kept of each.
void add_architectures(Features& built) {
  const std::vector<int> all = gpu_architectures();
  const std::vector<int> only_ptx{HEADRACE_ONLY_PTX};
  std::ranges::set_difference(all, only_ptx, std::back_inserter(built.code_architectures));
  built.ptx_architectures = {HEADRACE_PTX};
  if (HEADRACE_PTX_OF_NEWEST_MAJOR && !all.empty()) {
    built.ptx_architectures = {all.back() / 10 * 10};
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
