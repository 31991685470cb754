#include "core/cpu/executor.hpp"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <tuple>
#include <utility>

#include "core/cpu/plain_threads.hpp"
#include "core/starter.hpp"

namespace headrace {
namespace {

/// In a forked child TBB still counts on its parent's workers, so a loop would get one thread. It may also
/// wait for ever on a lock that one of them held.
constinit Starter tbb_starter;

class HostMemory final : public MemorySource {
 public:
  explicit HostMemory(std::int64_t capacity) : capacity_(capacity) {}

  void* obtain(std::size_t bytes, std::int64_t held) override {
    // Linux would promise the memory, and kill the process when it is touched.
    if (std::cmp_greater(bytes, remaining(held))) {
      return nullptr;
    }
    constexpr std::size_t huge_page = std::size_t{2} << 20;
    const bool huge = bytes >= 2 * huge_page;
    void* memory = nullptr;
    if (posix_memalign(&memory, huge ? huge_page : 256, bytes) != 0) {
      return nullptr;
    }
    if (huge) {
      // Far fewer page faults and TLB misses. It is only advice, so a refusal does not matter.
      madvise(memory, bytes, MADV_HUGEPAGE);
    }
    return memory;
  }

  void give_back(void* memory) noexcept override { std::free(memory); }

  std::int64_t remaining(std::int64_t held) const override { return capacity_ - held; }

 private:
  std::int64_t capacity_;
};

class ThreadedExecutor final : public CpuExecutor {
 public:
  ThreadedExecutor(int threads, std::int64_t memory, PoolOptions pool)
      : threads_(threads), memory_(memory), pool_(memory_, Device::cpu(), pool) {}

  ~ThreadedExecutor() override {
    if (tbb_starter.is_ancestor()) {
      std::ignore = arena_.release();
      std::ignore = oversubscription_.release();
    }
  }

  Device device() const override { return Device::cpu(); }
  int threads() const override { return threads_; }

  void* allocate(std::size_t bytes) override { return pool_.allocate(bytes); }
  void release(void* memory, std::size_t bytes) noexcept override { pool_.release(memory, bytes); }
  std::int64_t available_memory() const override { return pool_.available(); }
  void release_spare_memory() noexcept override { pool_.release_spares(); }

  void upload(void* to, const void* from_host, std::size_t bytes) override { copy(to, from_host, bytes); }
  void download(void* to_host, const void* from, std::size_t bytes) override { copy(to_host, from, bytes); }

  void copy(void* to, const void* from, std::size_t bytes) override {
    std::copy_n(static_cast<const std::byte*>(from), bytes, static_cast<std::byte*>(to));
  }

  void fill(void* to, std::uint8_t byte, std::size_t bytes) override {
    std::fill_n(static_cast<std::uint8_t*>(to), bytes, byte);
  }

  void synchronize() override {}

  void parallel_for(std::int64_t count, std::int64_t grain,
                    const std::function<void(std::int64_t, std::int64_t)>& body) override {
    if (count <= 0) {
      return;
    }
    grain = std::max<std::int64_t>(grain, 1);
    const std::int64_t pieces = count / grain;
    if (threads_ == 1 || pieces < 2) {
      body(0, count);
      return;
    }
    // TBB splits whole pieces, because its own grain is an upper bound. The last piece takes the remainder.
    const auto run_pieces = [&](std::int64_t begin, std::int64_t end) {
      body(begin * grain, end == pieces ? count : end * grain);
    };
    if (tbb_starter.is_ancestor()) {
      run_on_plain_threads(threads_, pieces, run_pieces);
      return;
    }
    using Range = tbb::blocked_range<std::int64_t>;
    arena().execute([&] {
      tbb::parallel_for(Range(0, pieces),
                        [&](const Range& range) { run_pieces(range.begin(), range.end()); });
    });
  }

 private:
  tbb::task_arena& arena() {
    std::call_once(started_, [this] {
      tbb_starter.note_start();
      // Unless told, TBB keeps no more workers than there are cores.
      if (threads_ > tbb::info::default_concurrency()) {
        oversubscription_ =
            std::make_unique<tbb::global_control>(tbb::global_control::max_allowed_parallelism, threads_);
      }
      arena_ = std::make_unique<tbb::task_arena>(threads_);
    });
    return *arena_;
  }

  int threads_;
  HostMemory memory_;
  MemoryPool pool_;
  std::once_flag started_;
  std::unique_ptr<tbb::global_control> oversubscription_;
  std::unique_ptr<tbb::task_arena> arena_;
};

}  // namespace

std::unique_ptr<CpuExecutor> make_cpu_executor(int threads, std::int64_t memory, PoolOptions pool) {
  return std::make_unique<ThreadedExecutor>(threads, memory, pool);
}

}  // namespace headrace
