#pragma once

#include <sched.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <limits>

namespace headrace {

struct HostLimits {
  int threads = std::numeric_limits<int>::max();
  std::int64_t memory = std::numeric_limits<std::int64_t>::max();  ///< Bytes.
};

/// One cpu_set_t holds 1024 processors, which is too few for some machines.
using ProcessorSet = std::array<cpu_set_t, 8>;

/// This thread's affinity.
ProcessorSet own_processors();
int count(const ProcessorSet& processors);

/// The tightest limits of this process's control groups and their ancestors, of version 1 or 2.
/// /proc and /sys are looked for under `root`. A limit that is not set, or cannot be read, keeps its default.
HostLimits cgroup_limits(const std::filesystem::path& root);

/// What the machine, this thread's affinity and the control groups allow together.
HostLimits host_limits();

}  // namespace headrace
