#include "core/cpu/limits.hpp"

#include <gtest/gtest.h>
#include <sched.h>

#include <thread>

#include "support/files.hpp"

namespace headrace {
namespace {

TEST(CgroupLimits, TakeTheTightestAncestorInVersion2) {
  const test::TemporaryDirectory root;
  root.write("proc/self/cgroup", "0::/batch/job:7/step\n");
  root.write("sys/fs/cgroup/batch/cpu.max", "250000 100000\n");
  root.write("sys/fs/cgroup/batch/memory.max", "8000000\n");
  root.write("sys/fs/cgroup/batch/job:7/memory.max", "5000000\n");
  root.write("sys/fs/cgroup/batch/job:7/step/cpu.max", "max 100000\n");
  root.write("sys/fs/cgroup/batch/job:7/step/memory.max", "max\n");
  const HostLimits limits = cgroup_limits(root.path());
  EXPECT_EQ(limits.threads, 3);
  EXPECT_EQ(limits.memory, 5000000);
}

TEST(CgroupLimits, FindAContainersGroupAtTheTopInVersion1) {
  const test::TemporaryDirectory root;
  root.write("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n3:memory:/docker/abc\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "400000\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "100000\n");
  root.write("sys/fs/cgroup/cpu/other/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "1073741824\n");
  const HostLimits limits = cgroup_limits(root.path());
  EXPECT_EQ(limits.threads, 4);
  EXPECT_EQ(limits.memory, 1 << 30);
}

TEST(CgroupLimits, AreAbsentWhenUnsetOrUnreadable) {
  const test::TemporaryDirectory root;
  EXPECT_EQ(cgroup_limits(root.path()).threads, HostLimits().threads);

  root.write("proc/self/cgroup", "1:cpu:/\n0::/\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/cpu.max", "100000 0\n");
  root.write("sys/fs/cgroup/memory.max", "");
  EXPECT_EQ(cgroup_limits(root.path()).threads, HostLimits().threads);
  EXPECT_EQ(cgroup_limits(root.path()).memory, HostLimits().memory);
}

TEST(HostLimits, FollowAffinity) {
  std::thread([] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof(one), &one), 0);
    EXPECT_EQ(host_limits().threads, 1);
  }).join();
}

}  // namespace
}  // namespace headrace
