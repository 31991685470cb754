#include "headrace/kernel/scheduler.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <memory>
#include <numeric>
#include <thread>
#include <vector>

#include "headrace/core/buffer.hpp"
#include "headrace/core/pinned_buffer.hpp"
#include "support/backends.hpp"
#include "support/oracle.hpp"

namespace headrace::kernel {
namespace {

constexpr int batch_items = 1000;
constexpr Pace pace{.phase = "counting", .per_unit = {.cpu_thread_seconds = 1e-4, .gpu_seconds = 1e-4}};

struct Numbers final : Batch {
  explicit Numbers(int from) : first(from) {}

  std::int64_t items() const override { return batch_items; }
  double work_before(std::int64_t item) const override { return static_cast<double>(item); }

  int first;
};

struct Listed final : ChunkResult {
  std::int64_t bytes() const override { return std::ssize(numbers) * 4; }

  std::vector<int> numbers;
};

std::vector<int> counted(int first, std::int64_t count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

void sleep_until(const Cancellation& cancellation) {
  while (!cancellation.requested()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  throw Cancelled();
}

/// Counts from 0. `meddle` is called on each chunk.
struct Counting {
  int batches = 5;
  std::function<void(Context&, const Numbers&, Chunk&)> meddle = [](Context&, const Numbers&, Chunk&) {};
  std::atomic<int> read = 0;
  std::vector<int> written;

  Stream<Numbers, Listed> stream() {
    return {
        .read = [this] { return read < batches ? std::make_shared<Numbers>(batch_items * read++) : nullptr; },
        .make_worker =
            [this](Context& worker) {
              return [this, &worker](const Numbers& batch, Chunk& chunk) {
                meddle(worker, batch, chunk);
                Listed listed;
                listed.numbers =
                    counted(batch.first + static_cast<int>(chunk.begin), chunk.end - chunk.begin);
                return listed;
              };
            },
        .write =
            [this](const Numbers& /*batch*/, Chunk /*chunk*/, Listed& listed) {
              EXPECT_LE(read * batch_items - std::ssize(written), (pace.batches_ahead + 1) * batch_items);
              written.insert(written.end(), listed.numbers.begin(), listed.numbers.end());
              return true;
            }};
  }
};

using Scheduler = test::BackendTest;
HEADRACE_TEST_ON_ALL_BACKENDS(Scheduler);

TEST_P(Scheduler, WritesEveryItemOnceAndInOrderWithoutReadingFarAhead) {
  for (const int batches : {0, 1, 30}) {
    Counting job{.batches = batches};
    job.meddle = [](Context& worker, const Numbers&, Chunk& chunk) {
      EXPECT_EQ(worker.choose({}).on_gpu(), on_gpu());
      chunk.end = std::min(chunk.end, chunk.begin + 37);
    };
    EXPECT_EQ(run(context(), pace, job.stream()).device, executor().device());
    EXPECT_EQ(job.written, counted(0, batches * batch_items));
  }
}

TEST_P(Scheduler, TheFirstErrorInTheInputIsThrownAfterAllBeforeIt) {
  Counting job;
  job.meddle = [](Context&, const Numbers& batch, Chunk&) {
    if (batch.first >= 2 * batch_items) {
      throw InputError(std::to_string(batch.first));
    }
  };
  EXPECT_EQ(test::error_of([&] { run(context(), pace, job.stream()); }), "2000");
  EXPECT_EQ(job.written, counted(0, 2000));
}

TEST_P(Scheduler, AnErrorInReadingIsThrownAfterAllBeforeIt) {
  Counting job;
  auto stream = job.stream();
  stream.read = [read = stream.read] {
    const std::shared_ptr<const Numbers> batch = read();
    return batch ? batch : throw InputError("cut off");
  };
  EXPECT_EQ(test::error_of([&] { run(context(), pace, stream); }), "cut off");
  EXPECT_EQ(job.written, counted(0, 5000));
}

TEST_P(Scheduler, EndingEarlyReleasesAReaderThatWaitsAndLeavesTheContextUsable) {
  const Cancellation reading = context().options().cancellation.child();
  Counting job;
  auto stream = job.stream();
  stream.read = [&, read = stream.read] {
    if (job.read > 0) {
      sleep_until(reading);
    }
    return read();
  };
  stream.write = [](const Numbers&, Chunk, Listed&) { return false; };
  stream.stop_reading = [&] { reading.request(); };
  run(context(), pace, stream);

  Counting next;
  next.meddle = [](Context& worker, const Numbers&, Chunk&) { worker.checkpoint("", 0); };
  run(context(), pace, next.stream());
  EXPECT_EQ(next.written, counted(0, 5000));
}

TEST_P(Scheduler, ARequestToStopReachesTheWorkers) {
  Counting job;
  job.meddle = [this](Context& worker, const Numbers&, Chunk&) {
    context().options().cancellation.request();
    sleep_until(worker.options().cancellation);
  };
  EXPECT_THROW(run(context(), pace, job.stream()), Cancelled);
}

TEST(Workers, TellTheWholeLimitWhenTheirShareIsTooSmall) {
  Context context({.max_memory = 4096});
  Context& worker = context.workers(Device::cpu(), 4).front();
  EXPECT_EQ(test::error_of<MemoryError>([&] { const Buffer<char> buffer(worker.cpu(), 2048); }),
            "the job needs at least 8.0 KiB of memory on cpu, and the memory limit is 4.0 KiB, which 4 "
            "workers share");
}

class SchedulerWithGpu : public test::BackendTest {
 protected:
  static Context context_on(Device device) {
    ContextOptions options = context_options();
    options.device = device;
    options.threads = 3;
    return Context(options);
  }
};
HEADRACE_TEST_ON_GPU_BACKENDS(SchedulerWithGpu);

TEST_P(SchedulerWithGpu, EitherDeviceFinishesWhatTheOtherNeverWould) {
  for (const bool gpu_stalls : {false, true}) {
    Context both = context_on(Device::gpu_and_cpu());
    Counting job;
    job.meddle = [gpu_stalls](Context& worker, const Numbers&, Chunk& chunk) {
      if (worker.choose({}).on_gpu() == gpu_stalls) {
        sleep_until(worker.options().cancellation);
      }
      // Slow enough for the CPU to join.
      chunk.end = std::min(chunk.end, chunk.begin + (gpu_stalls ? batch_items : 50));
      std::this_thread::sleep_for(std::chrono::milliseconds(gpu_stalls ? 1 : 10));
    };
    EXPECT_EQ(run(both, pace, job.stream()).device, Device::gpu_and_cpu());
    EXPECT_EQ(job.written, counted(0, 5000));
  }
}

TEST_P(SchedulerWithGpu, AutoStartsAGpuOnlyForWorkThatPaysForIt) {
  Context automatic = context_on({});
  Counting small;
  EXPECT_EQ(run(automatic, pace, small.stream()).device, Device::cpu());

  Counting large;
  large.meddle = [](Context& worker, const Numbers&, Chunk&) {
    if (!worker.choose({}).on_gpu()) {
      sleep_until(worker.options().cancellation);
    }
  };
  const Pace heavy{.per_unit = {.cpu_thread_seconds = 1e-2, .gpu_seconds = 1e-5}};
  EXPECT_EQ(run(automatic, heavy, large.stream()).device, executor().device());
  EXPECT_EQ(large.written, counted(0, 5000));
}

TEST_P(SchedulerWithGpu, AGpuThatFailsIsFatalOnlyIfItWasAskedFor) {
  std::atomic<bool> failed = false;
  const auto fail_on_gpu = [&](Context& worker, const Numbers&, Chunk&) {
    if (worker.choose({}).on_gpu()) {
      failed = true;
      throw MemoryError("no room");
    }
    while (!failed) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  };
  const Pace heavy{.per_unit = {.cpu_thread_seconds = 1e-2, .gpu_seconds = 1e-5}};
  Context automatic = context_on({});
  Counting job{.meddle = fail_on_gpu};
  EXPECT_EQ(run(automatic, heavy, job.stream()).device, Device::cpu());
  EXPECT_EQ(job.written, counted(0, 5000));

  Counting doomed{.meddle = fail_on_gpu};
  EXPECT_THROW(run(context(), heavy, doomed.stream()), MemoryError);
}

TEST_P(SchedulerWithGpu, PinnedBuffersCarryDataBothWays) {
  GpuExecutor& gpu = context().gpu();
  PinnedBuffer<int> there(gpu, 100);
  PinnedBuffer<int> back(gpu, 100);
  Buffer<int> on_gpu(gpu, 60);
  std::iota(there.data(), there.data() + 100, 7);
  there.queue_upload(on_gpu.view());
  back.queue_download(on_gpu.view());
  gpu.synchronize();
  EXPECT_EQ(std::vector<int>(back.data(), back.data() + 60), counted(7, 60));
}

}  // namespace
}  // namespace headrace::kernel
