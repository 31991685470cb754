#include "headrace/core/context.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <cmath>
#include <string>
#include <thread>
#include <vector>

#include "headrace/core/devices.hpp"
#include "headrace/core/stopwatch.hpp"
#include "support/backends.hpp"

namespace headrace {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr Cost large_job{.cpu_thread_seconds = 1e6, .gpu_seconds = 1};

TEST(Context, RefusesSenselessOptions) {
  EXPECT_THROW(Context({.threads = -1}), InputError);
  EXPECT_THROW(Context({.threads = 1000000}), InputError);
  EXPECT_THROW(Context({.max_memory = -1}), InputError);
}

TEST(Context, TakesAllUsableThreadsByDefault) {
  EXPECT_EQ(Context().cpu().threads(), describe_cpu().usable_threads);
}

TEST(Context, KeepsEvenALargeJobOnTheCpuWhenTold) {
  EXPECT_EQ(Context({.device = Device::cpu()}).choose(large_job).device(), Device::cpu());
}

TEST(Context, TakesAGpuForALargeJobOnlyIfOneIsUsable) {
  bool usable = false;
  for (const GpuInfo& gpu : survey_gpus().gpus) {
    usable |= !gpu.problem;
  }
  EXPECT_EQ(Context().choose(large_job).on_gpu(), usable);
}

TEST(Context, NeverFallsBackFromANamedGpu) {
  Context context({.device = Device::gpu(999)});
  EXPECT_THAT([&] { context.choose({}); }, ThrowsMessage<ResourceError>(HasSubstr("cannot use the GPU")));
  EXPECT_THROW(context.choose({}), ResourceError);
}

using DeviceChoice = test::BackendTest;
HEADRACE_TEST_ON_GPU_BACKENDS(DeviceChoice);

TEST_P(DeviceChoice, CountsTheStartOfCudaOnlyOnce) {
  constexpr Cost small_job{.cpu_thread_seconds = 0.1, .gpu_seconds = 0.001};
  Context automatic({.threads = 1});
  EXPECT_FALSE(automatic.choose(small_job).on_gpu());
  EXPECT_TRUE(automatic.choose(large_job).on_gpu());
  EXPECT_TRUE(automatic.choose(small_job).on_gpu());
}

TEST_P(DeviceChoice, CountsTheCpusThreads) {
  constexpr Cost job{.cpu_thread_seconds = 8, .gpu_seconds = 1};
  EXPECT_TRUE(Context({.threads = 2}).choose(job).on_gpu());
  EXPECT_FALSE(Context({.threads = 16}).choose(job).on_gpu());
}

TEST_P(DeviceChoice, NamesAMissingIndex) {
  EXPECT_THAT([] { Context({.device = Device::gpu(999)}).gpu(); },
              ThrowsMessage<ResourceError>(HasSubstr("there is no gpu:999")));
}

TEST(Checkpoint, ThrowsOnceAStopIsRequested) {
  const Cancellation cancellation;
  Context context({.cancellation = cancellation});
  EXPECT_NO_THROW(context.checkpoint("work", 0));
  cancellation.request();
  EXPECT_THROW(context.checkpoint("work", 0.5), Cancelled);
}

TEST(Checkpoint, ReportsAFractionFromZeroToOne) {
  for (const auto& [given, expected] : {std::pair{0.25, 0.25}, {1.5, 1}, {-1, 0}, {std::nan(""), 0}}) {
    std::vector<std::pair<std::string, double>> reports;
    Context context({.on_progress = [&](const Progress& progress) {
      reports.emplace_back(progress.phase, progress.fraction);
    }});
    context.checkpoint("sweep", given);
    EXPECT_THAT(reports, testing::ElementsAre(testing::Pair("sweep", expected)));
  }
}

TEST(Checkpoint, ReportsRarelyAndFromOneThreadAtATime) {
  std::atomic<int> inside = 0;
  std::atomic<int> reports = 0;
  const auto report = [&](const Progress&) {
    EXPECT_EQ(++inside, 1);
    std::this_thread::yield();
    ++reports;
    --inside;
  };
  const Stopwatch stopwatch;
  Context context({.threads = 4, .on_progress = report});
  context.cpu().parallel_for(4, 1, [&](std::int64_t, std::int64_t) {
    while (reports < 3) {
      context.checkpoint("work", 0.5);
    }
  });
  EXPECT_GE(stopwatch.seconds(), 0.05);
}

}  // namespace
}  // namespace headrace
