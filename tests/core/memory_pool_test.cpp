#include "core/memory_pool.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <list>
#include <utility>

#include "headrace/core/error.hpp"
#include "headrace/core/spare_memory.hpp"

namespace headrace {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::int64_t mebibyte = 1 << 20;

/// Hands out addresses with no memory behind them, and keeps count.
class CountingSource : public MemorySource {
 public:
  explicit CountingSource(std::int64_t capacity) : capacity_(capacity) {}

  void* obtain(std::size_t bytes, std::int64_t held) override {
    EXPECT_EQ(held, this->held());
    if (std::cmp_greater(bytes, remaining(held))) {
      return nullptr;
    }
    ++requests_;
    return &blocks_.emplace_back(bytes);
  }

  void give_back(void* memory) noexcept override {
    EXPECT_EQ(blocks_.remove_if([memory](const std::int64_t& block) { return &block == memory; }), 1U);
  }

  std::int64_t remaining(std::int64_t held) const override { return capacity_ - held; }
  int requests() const { return requests_; }

  std::int64_t held() const {
    std::int64_t total = 0;
    for (const std::int64_t size : blocks_) {
      total += size;
    }
    return total;
  }

 private:
  std::int64_t capacity_;
  std::list<std::int64_t> blocks_;
  int requests_ = 0;
};

TEST(MemoryPool, ReusesABlockOfAboutTheSameSizeAndFreesAllAtTheEnd) {
  CountingSource source(100 * mebibyte);
  {
    MemoryPool pool(source, Device::cpu(), {});
    void* first = pool.allocate(100000);
    pool.release(first, 100000);
    void* second = pool.allocate(100100);
    void* third = pool.allocate(100100);
    EXPECT_EQ(second, first);
    EXPECT_NE(third, first);
    EXPECT_EQ(source.requests(), 2);
    pool.release(second, 100100);
    pool.release(third, 100100);
  }
  EXPECT_EQ(source.held(), 0);
}

TEST(MemoryPool, AsksForExactSizesWhenReuseIsOff) {
  CountingSource source(mebibyte);
  MemoryPool pool(source, Device::cpu(), {.reuse = false});
  void* memory = pool.allocate(1001);
  EXPECT_EQ(source.held(), 1001);
  pool.release(memory, 1001);
  EXPECT_EQ(source.held(), 0);
}

TEST(MemoryPool, GivesUpItsSparesBeforeFailing) {
  CountingSource source(11 * mebibyte);
  MemoryPool pool(source, Device::cpu(), {});
  pool.release(pool.allocate(6 * mebibyte), 6 * mebibyte);
  const std::int64_t available = pool.available();
  EXPECT_EQ(available, 10 * mebibyte);
  pool.release(pool.allocate(available), available);
  EXPECT_EQ(source.held(), available);
}

TEST(MemoryPool, DoesNotHoardUnderEverNewSizes) {
  CountingSource source(std::int64_t{1} << 40);
  MemoryPool pool(source, Device::cpu(), {});
  std::int64_t most_held = 0;
  for (std::int64_t size = 2 * mebibyte; size <= 400 * mebibyte; size += 2 * mebibyte) {
    pool.release(pool.allocate(size), size);
    most_held = std::max(most_held, source.held());
  }
  EXPECT_LE(most_held, 800 * mebibyte);
}

TEST(MemoryPool, LearnsToKeepTheBlocksOfARepeatedJob) {
  CountingSource source(std::int64_t{1} << 40);
  MemoryPool pool(source, Device::cpu(), {});
  const auto requests_of_job = [&] {
    const int before = source.requests();
    for (const std::int64_t size : {1000 * mebibyte + 1, 900 * mebibyte, 800 * mebibyte, mebibyte}) {
      pool.release(pool.allocate(size), size);
    }
    return source.requests() - before;
  };
  EXPECT_EQ(requests_of_job(), 4);
  requests_of_job();
  EXPECT_EQ(requests_of_job(), 0);
}

TEST(MemoryPool, AddsItsSparesToThoseOfTheProcess) {
  const SpareMemory before = spare_memory();
  CountingSource source(100 * mebibyte);
  MemoryPool pool(source, Device::gpu(), {});
  pool.release(pool.allocate(mebibyte), mebibyte);
  EXPECT_EQ(spare_memory().gpu, before.gpu + mebibyte);
  EXPECT_EQ(spare_memory().host, before.host);
  pool.release_spares();
  EXPECT_EQ(spare_memory().gpu, before.gpu);
}

TEST(MemoryPool, CountsTheLimitInBytesAskedFor) {
  CountingSource source(100 * mebibyte);
  MemoryPool pool(source, Device::gpu(1), {.limit = 3 * mebibyte});
  void* small = pool.allocate(1);
  EXPECT_EQ(pool.available(), 3 * mebibyte - 1);
  EXPECT_THAT(
      [&] { pool.allocate(5 * mebibyte); },
      ThrowsMessage<ResourceError>(AllOf(HasSubstr("5.0 MiB"), HasSubstr("gpu:1"), HasSubstr("3.0 MiB"))));
  pool.release(pool.allocate(3 * mebibyte - 1), 3 * mebibyte - 1);
  pool.release(small, 1);
  EXPECT_EQ(pool.available(), 3 * mebibyte);
}

TEST(MemoryPool, NamesTheSizeThatTheDeviceLacks) {
  CountingSource source(8 * mebibyte);
  MemoryPool pool(source, Device::cpu(), {});
  EXPECT_THAT([&] { pool.allocate(20 * mebibyte); },
              ThrowsMessage<ResourceError>(AllOf(HasSubstr("needs 20.0 MiB"), HasSubstr("8.0 MiB is free"))));
  EXPECT_THROW(pool.allocate(std::numeric_limits<std::size_t>::max()), ResourceError);
}

}  // namespace
}  // namespace headrace
