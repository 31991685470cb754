#include "core/cpu/limits.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <string>

#include "headrace/core/integers.hpp"

namespace headrace {
namespace {

using std::filesystem::path;

/// The first two numbers in a file, or zero for each that is not there, as when the file says "max".
std::array<std::int64_t, 2> read_numbers(const path& file) {
  std::array<std::int64_t, 2> numbers{};
  std::ifstream(file) >> numbers[0] >> numbers[1];
  return numbers;
}

void apply_quota(HostLimits& limits, std::int64_t quota, std::int64_t period) {
  if (quota > 0 && period > 0) {
    limits.threads = static_cast<int>(std::min<std::int64_t>(limits.threads, ceil_div(quota, period)));
  }
}

void apply_memory(HostLimits& limits, std::int64_t bytes) {
  if (bytes > 0) {
    limits.memory = std::min(limits.memory, bytes);
  }
}

bool lists(const std::string& controllers, const std::string& name) {
  return (',' + controllers + ',').find(',' + name + ',') != std::string::npos;
}

/// Version 2 has one tree and names no controllers. Version 1 has a tree for each.
void apply_group(HostLimits& limits, const path& mount, const std::string& controllers, const path& group) {
  if (controllers.empty()) {
    const auto [quota, period] = read_numbers(mount / group / "cpu.max");
    apply_quota(limits, quota, period);
    apply_memory(limits, read_numbers(mount / group / "memory.max")[0]);
  }
  if (lists(controllers, "cpu")) {
    const path folder = mount / "cpu" / group;
    apply_quota(limits, read_numbers(folder / "cpu.cfs_quota_us")[0],
                read_numbers(folder / "cpu.cfs_period_us")[0]);
  }
  if (lists(controllers, "memory")) {
    apply_memory(limits, read_numbers(mount / "memory" / group / "memory.limit_in_bytes")[0]);
  }
}

}  // namespace

ProcessorSet own_processors() {
  ProcessorSet processors{};
  if (sched_getaffinity(0, sizeof(processors), processors.data()) != 0) {
    const long online = std::max(1L, sysconf(_SC_NPROCESSORS_ONLN));
    for (long processor = 0; processor < online; ++processor) {
      CPU_SET_S(processor, sizeof(processors), processors.data());
    }
  }
  return processors;
}

int count(const ProcessorSet& processors) {
  return CPU_COUNT_S(sizeof(processors), processors.data());
}

HostLimits cgroup_limits(const path& root) {
  HostLimits limits;
  std::ifstream groups(root / "proc/self/cgroup");
  std::string number;
  std::string controllers;
  std::string name;
  while (std::getline(groups, number, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, name)) {
    // A container may see its own group at the top of the tree, under whatever name: the walk ends there.
    for (path group = path(name).relative_path();; group = group.parent_path()) {
      apply_group(limits, root / "sys/fs/cgroup", controllers, group);
      if (group.empty()) {
        break;
      }
    }
  }
  return limits;
}

HostLimits host_limits() {
  HostLimits limits = cgroup_limits("/");
  limits.threads = std::min(limits.threads, count(own_processors()));
  apply_memory(limits, std::int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE));
  return limits;
}

}  // namespace headrace
