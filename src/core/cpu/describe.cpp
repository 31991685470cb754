#include <unistd.h>

#include <fstream>
#include <set>
#include <string>

#include "core/cpu/limits.hpp"
#include "core/cpu/vector_loops.hpp"
#include "headrace/core/devices.hpp"

namespace headrace {
namespace {

std::string cpu_model() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const std::size_t separator = line.find(": ");
    if (line.starts_with("model name") && separator != std::string::npos) {
      return line.substr(separator + 2);
    }
  }
  return "unknown model";
}

/// The hardware threads of one core have the same list of siblings. Zero if the system does not say.
int physical_cores() {
  std::set<std::string> cores;
  const long processors = sysconf(_SC_NPROCESSORS_CONF);
  for (long processor = 0; processor < processors; ++processor) {
    std::ifstream file("/sys/devices/system/cpu/cpu" + std::to_string(processor) +
                       "/topology/thread_siblings_list");
    if (std::string siblings; std::getline(file, siblings)) {
      cores.insert(siblings);
    }
  }
  return static_cast<int>(cores.size());
}

}  // namespace

CpuInfo describe_cpu() {
  const HostLimits limits = host_limits();
  const VectorTarget target = vector_target();
  const auto hardware_threads = static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
  const int cores = physical_cores();
  return {.model = cpu_model(),
          .cores = cores > 0 ? cores : hardware_threads,
          .hardware_threads = hardware_threads,
          .usable_threads = limits.threads,
          .memory = limits.memory,
          .vector_target = target.name,
          .vector_bits = target.bits};
}

}  // namespace headrace
