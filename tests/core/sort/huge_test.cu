// More than 2^31 keys, which are made and checked on the GPU.
#include <cstdint>
#include <type_traits>
#include <vector>

#include "headrace/core/buffer.hpp"
#include "headrace/core/sort.hpp"
#include "headrace/kernel/portable.hpp"
#include "support/backends.hpp"

namespace headrace::test {
namespace {

constexpr std::int64_t huge = (std::int64_t{1} << 31) + 1'234'567;

__device__ std::uint64_t mix(std::uint64_t number) {
  number = (number ^ (number >> 31)) * 0x9e3779b97f4a7c15ULL;
  number = (number ^ (number >> 29)) * 0xd1342543de82ef95ULL;
  return number ^ (number >> 32);
}

/// Many keys come more than once.
template <class Key>
__device__ Key key_at(std::int64_t index) {
  return static_cast<Key>(static_cast<std::int32_t>(mix(index)));
}

template <class Key>
Buffer<Key> make_keys(GpuExecutor& gpu, std::int64_t count) {
  Buffer<Key> buffer(gpu, count);
  const View<Key> keys = buffer.view();
  kernel::for_each(gpu, count, [=] __device__(std::int64_t index) { keys[index] = key_at<Key>(index); });
  return buffer;
}

Buffer<std::uint32_t> make_indices(GpuExecutor& gpu, std::int64_t count) {
  Buffer<std::uint32_t> buffer(gpu, count);
  const View<std::uint32_t> indices = buffer.view();
  kernel::for_each(gpu, count, [=] __device__(std::int64_t index) { indices[index] = index; });
  return buffer;
}

/// Where the segment of a key begins.
__device__ std::int64_t segment_start(View<const std::int64_t> offsets, std::int64_t index) {
  std::int64_t low = 0;
  for (std::int64_t high = offsets.size() - 1; high - low > 1;) {
    const std::int64_t middle = (low + high) / 2;
    (offsets[middle] <= index ? low : high) = middle;
  }
  return offsets.empty() ? 0 : offsets[low];
}

template <class Term>
__global__ void add_up(std::int64_t count, Term term, unsigned long long* total) {
  unsigned long long sum = 0;
  for (std::int64_t index = (blockIdx.x * blockDim.x) + threadIdx.x; index < count;
       index += gridDim.x * blockDim.x) {
    sum += term(index);
  }
  atomicAdd(total, sum);
}

template <class Term>
std::uint64_t sum_of(GpuExecutor& gpu, std::int64_t count, Term term) {
  Buffer<unsigned long long> total(gpu, 1);
  total.fill_bytes(0);
  kernel::launch(gpu, add_up<Term>, {.blocks = 4096, .threads = 256}, count, term, total.data());
  return total.download().front();
}

/// Zero if each segment is in order and, by a sum of hashes, has the keys that it had.
template <class Key>
std::uint64_t faults_in_keys(GpuExecutor& gpu, View<const Key> keys, View<const std::int64_t> offsets = {}) {
  return sum_of(gpu, keys.size(), [=] __device__(std::int64_t place) -> std::uint64_t {
    const std::int64_t start = segment_start(offsets, place);
    const auto hash = [&](Key key) { return mix(mix(start) + static_cast<std::int64_t>(key)); };
    const bool falls = place > start && keys[place] < keys[place - 1];
    return hash(keys[place]) - hash(key_at<Key>(place)) + (falls ? 1 : 0);
  });
}

/// Zero if the indices stay in their segments, and strictly follow the order of key and then index.
template <class Key, class Index>
std::uint64_t faults_in_indices(GpuExecutor& gpu, View<const Index> indices, const SortOptions& options) {
  return sum_of(gpu, indices.size(), [=] __device__(std::int64_t place) -> std::uint64_t {
    const std::int64_t start = segment_start(options.segments, place);
    const std::int64_t index = indices[place];
    if (index < 0 || index >= indices.size() || segment_start(options.segments, index) != start) {
      return 1;
    }
    if (place == start) {
      return 0;
    }
    const std::int64_t before = indices[place - 1];
    const bool rises = key_at<Key>(before) < key_at<Key>(index);
    const bool tied = key_at<Key>(before) == key_at<Key>(index);
    return (tied ? before < index : rises == (options.order == Order::ascending)) ? 0 : 1;
  });
}

class HugeSortTest : public BackendTest {
 protected:
  void SetUp() override {
    BackendTest::SetUp();
    if (!IsSkipped() && !HasFatalFailure() && gpu().available_memory() < 30 * huge) {
      GTEST_SKIP() << "needs a GPU with 65 GB";
    }
  }

  GpuExecutor& gpu() { return context().gpu(); }
};

std::vector<Backend> real_gpus() {
  std::vector<Backend> chosen = backends(Device::Kind::gpu);
  std::erase_if(chosen, [](const Backend& backend) { return backend.emulated; });
  return chosen;
}

HEADRACE_TEST_ON(HugeSortTest, real_gpus());

TEST_P(HugeSortTest, Keys) {
  Buffer<float> keys = make_keys<float>(gpu(), 2 * huge);
  ASSERT_NE(faults_in_keys<float>(gpu(), keys.view()), 0);
  sort(gpu(), keys.view(), keys.view());
  EXPECT_EQ(faults_in_keys<float>(gpu(), keys.view()), 0);
}

TEST_P(HugeSortTest, WideKeysByEachAlgorithm) {
  for (const SortAlgorithm algorithm : {SortAlgorithm::radix, SortAlgorithm::quick}) {
    Buffer<double> keys = make_keys<double>(gpu(), huge);
    sort(gpu(), keys.view(), keys.view(), {.algorithm = algorithm});
    EXPECT_EQ(faults_in_keys<double>(gpu(), keys.view()), 0);
  }
}

TEST_P(HugeSortTest, Pairs) {
  Buffer<std::int32_t> keys = make_keys<std::int32_t>(gpu(), huge);
  Buffer<std::uint32_t> values = make_indices(gpu(), huge);
  ASSERT_NE((faults_in_indices<std::int32_t, std::uint32_t>(gpu(), values.view(), {})), 0);
  sort_pairs(gpu(), keys.view(), values.view(), keys.view(), values.view());
  EXPECT_EQ(faults_in_keys<std::int32_t>(gpu(), keys.view()), 0);
  EXPECT_EQ((faults_in_indices<std::int32_t, std::uint32_t>(gpu(), values.view(), {})), 0);
}

TEST_P(HugeSortTest, Argsort) {
  const Buffer<float> keys = make_keys<float>(gpu(), huge);
  Buffer<std::int64_t> indices(gpu(), huge);
  const SortOptions options{.order = Order::descending};
  argsort(gpu(), keys.view(), indices.view(), options);
  EXPECT_EQ((faults_in_indices<float, std::int64_t>(gpu(), indices.view(), options)), 0);
}

TEST_P(HugeSortTest, ManySegments) {
  std::vector<std::int64_t> offsets;
  for (std::int64_t offset = 0; offset < huge; offset += offsets.size() % 2 == 0 ? 100 : 39'000) {
    offsets.push_back(offset);
  }
  offsets.push_back(huge);
  const Buffer<std::int64_t> segments(gpu(), view_of(offsets));
  Buffer<float> keys = make_keys<float>(gpu(), huge);
  sort(gpu(), keys.view(), keys.view(), {.segments = segments.view()});
  EXPECT_EQ(faults_in_keys<float>(gpu(), keys.view(), segments.view()), 0);
}

TEST_P(HugeSortTest, SegmentsBehindAHugeOne) {
  const std::vector<std::int64_t> offsets{0, 5, huge - 1'000'000, huge - 999'990, huge - 999'000, huge};
  const Buffer<std::int64_t> segments(gpu(), view_of(offsets));
  const Buffer<float> keys = make_keys<float>(gpu(), huge);
  Buffer<std::int64_t> indices(gpu(), huge);
  const SortOptions options{.segments = segments.view()};
  argsort(gpu(), keys.view(), indices.view(), options);
  EXPECT_EQ((faults_in_indices<float, std::int64_t>(gpu(), indices.view(), options)), 0);
}

}  // namespace
}  // namespace headrace::test
