#include <gmock/gmock.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <limits>
#include <mutex>
#include <numeric>
#include <thread>
#include <utility>
#include <vector>

#include "headrace/core/buffer.hpp"
#include "headrace/core/stopwatch.hpp"
#include "support/backends.hpp"

namespace headrace {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::ThrowsMessage;

using Buffers = test::BackendTest;
HEADRACE_TEST_ON_ALL_BACKENDS(Buffers);

TEST_P(Buffers, KeepWhatWasUploadedEvenIfTheHostChangesIt) {
  for (const int size : {0, 1, 1000, 3000000}) {
    std::vector<int> host(size);
    std::iota(host.begin(), host.end(), 7);
    const std::vector<int> original = host;
    const Buffer<int> buffer(executor(), view_of(host));
    std::ranges::fill(host, 0);
    EXPECT_EQ(buffer.download(), original);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(buffer.data()) % 256, 0U);
  }
}

TEST_P(Buffers, AreFilledAndCopiedInOrder) {
  Buffer<std::uint16_t> first(executor(), 100);
  Buffer<std::uint16_t> second(executor(), 100);
  first.fill_bytes(0x12);
  executor().copy(second.data(), first.data(), 200);
  first.fill_bytes(0xff);
  EXPECT_THAT(second.download(), Each(0x1212));
  EXPECT_THAT(first.download(), Each(0xffff));
}

TEST_P(Buffers, StayUnderTheMemoryLimit) {
  ContextOptions options = context_options();
  options.max_memory = 1 << 20;
  Context limited(options);
  Executor& device = limited.choose({});
  {
    Buffer<char> first(device, 1 << 19);
    const Buffer<char> moved = std::move(first);
    EXPECT_EQ(device.available_memory(), 1 << 19);
    EXPECT_THAT([&] { Buffer<char>(device, 1 << 20); }, ThrowsMessage<ResourceError>(HasSubstr("1.5 MiB")));
  }
  EXPECT_EQ(device.available_memory(), 1 << 20);
}

TEST_P(Buffers, ThatCannotExistAreRefusedAndLeaveTheDeviceUsable) {
  EXPECT_THAT([&] { Buffer<char>(executor(), std::int64_t{1} << 50); },
              ThrowsMessage<ResourceError>(HasSubstr("1.0 PiB")));
  EXPECT_THROW(Buffer<double>(executor(), std::numeric_limits<std::int64_t>::max() / 2), ResourceError);
  EXPECT_THROW(Buffer<double>(executor(), -1), ResourceError);
  Buffer<char> small(executor(), 3);
  small.fill_bytes('a');
  EXPECT_THAT(small.download(), Each('a'));
}

using Range = std::pair<std::int64_t, std::int64_t>;

std::vector<Range> ranges_of(CpuExecutor& cpu, std::int64_t count, std::int64_t grain) {
  std::mutex mutex;
  std::vector<Range> ranges;
  cpu.parallel_for(count, grain, [&](std::int64_t begin, std::int64_t end) {
    const std::scoped_lock lock(mutex);
    ranges.emplace_back(begin, end);
  });
  std::ranges::sort(ranges);
  return ranges;
}

TEST(ParallelFor, CoversTheCountInRangesOfAtLeastTheGrain) {
  Context context({.threads = 4});
  for (const std::int64_t count : {0L, 1L, 99L, 100L, 199L, 201L, 12345L, 1L << 40}) {
    for (const std::int64_t grain : {0, 1, 100}) {
      std::int64_t covered = 0;
      for (const auto& [begin, end] : ranges_of(context.cpu(), count, grain)) {
        ASSERT_EQ(begin, covered);
        ASSERT_GE(end - begin, std::min(grain, count));
        covered = end;
      }
      EXPECT_EQ(covered, count);
    }
  }
}

TEST(ParallelFor, StaysOnTheCallersThreadWhenGivenOne) {
  Context context({.threads = 1});
  std::vector<std::thread::id> workers;
  context.cpu().parallel_for(
      100000, 1, [&](std::int64_t, std::int64_t) { workers.push_back(std::this_thread::get_id()); });
  EXPECT_THAT(workers, testing::ElementsAre(std::this_thread::get_id()));
}

TEST(ParallelFor, RunsMoreThreadsThanCoresWhenAsked) {
  const int threads = static_cast<int>(std::thread::hardware_concurrency()) + 3;
  Context context({.threads = threads});
  std::atomic<int> arrived = 0;
  std::atomic<int> saw_everyone = 0;
  const Stopwatch stopwatch;
  context.cpu().parallel_for(threads, 1, [&](std::int64_t, std::int64_t) {
    ++arrived;
    while (arrived < threads && stopwatch.seconds() < 30) {
      std::this_thread::yield();
    }
    saw_everyone += arrived == threads ? 1 : 0;
  });
  EXPECT_EQ(saw_everyone, threads);
}

TEST(ParallelFor, PassesAnExceptionOnAndRunsAgain) {
  Context context({.threads = 4});
  const auto cancel_at_the_end = [](std::int64_t /*begin*/, std::int64_t end) {
    if (end == 1000) {
      throw Cancelled();
    }
  };
  EXPECT_THROW(context.cpu().parallel_for(1000, 1, cancel_at_the_end), Cancelled);
  EXPECT_EQ(ranges_of(context.cpu(), 1000, 1).back().second, 1000);
}

TEST(ParallelFor, Nests) {
  Context context({.threads = 3});
  std::atomic<std::int64_t> total = 0;
  context.cpu().parallel_for(10, 1, [&](std::int64_t first, std::int64_t last) {
    context.cpu().parallel_for((last - first) * 50, 1,
                               [&](std::int64_t begin, std::int64_t end) { total += end - begin; });
  });
  EXPECT_EQ(total, 500);
}

}  // namespace
}  // namespace headrace
