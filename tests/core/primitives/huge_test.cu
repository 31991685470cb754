// Arrays whose indices pass 31 or 32 bits. They are made and checked on the GPU. The emulator runs the same
// tests on small ones.
#include "headrace/core/buffer.hpp"
#include "headrace/core/compact.hpp"
#include "headrace/core/reduce.hpp"
#include "headrace/core/scan.hpp"
#include "headrace/core/top_k.hpp"
#include "headrace/kernel/cuda.cuh"
#include "support/backends.hpp"

namespace headrace::test {
namespace {

/// With an odd period, an index that has wrapped around gives another value.
constexpr std::int64_t period = 251;

template <class T>
struct Sawtooth {
  HEADRACE_HOST_DEVICE T operator()(std::int64_t index) const { return static_cast<T>(index % period); }
};

/// The sum of the sawtooth before an index.
template <class T>
struct SawtoothSum {
  HEADRACE_HOST_DEVICE T operator()(std::int64_t index) const {
    const std::int64_t rest = index % period;
    const std::int64_t sum = index / period * (period * (period - 1) / 2) + rest * (rest - 1) / 2;
    return static_cast<T>(sum);
  }
};

/// The sawtooth without its zeros.
struct Teeth {
  HEADRACE_HOST_DEVICE std::uint8_t operator()(std::int64_t index) const { return 1 + index % (period - 1); }
};

struct ToothIndices {
  HEADRACE_HOST_DEVICE std::int64_t operator()(std::int64_t index) const {
    return 1 + index + index / (period - 1);
  }
};

template <class T, class Formula>
__global__ void fill_kernel(View<T> values, Formula formula) {
  for (std::int64_t index = blockIdx.x * blockDim.x + threadIdx.x; index < values.size();
       index += gridDim.x * blockDim.x) {
    values[index] = formula(index);
  }
}

template <class T, class Formula>
__global__ void compare_kernel(View<T> values, Formula formula, unsigned long long* agreeing) {
  unsigned long long count = 0;
  for (std::int64_t index = blockIdx.x * blockDim.x + threadIdx.x; index < values.size();
       index += gridDim.x * blockDim.x) {
    count += values[index] == formula(index) ? 1 : 0;
  }
  atomicAdd(agreeing, count);
}

class HugeStreamsTest : public BackendTest {
 protected:
  static std::int64_t beyond(int bits) { return (std::int64_t{1} << (emulated() ? 18 : bits)) + 100003; }

  void SetUp() override {
    BackendTest::SetUp();
    if (!IsSkipped() && !HasFatalFailure() && !emulated() &&
        executor().available_memory() < std::int64_t{28} << 30) {
      GTEST_SKIP() << "it needs 28 GiB of GPU memory";
    }
  }

  template <class T>
  Buffer<T> sawtooth(std::int64_t size) {
    Buffer<T> values(executor(), size);
    kernel::launch(executor(), fill_kernel<T, Sawtooth<T>>, shape(), values.view(), Sawtooth<T>{});
    return values;
  }

  template <class T, class Formula>
  std::int64_t differences(View<T> values, Formula formula) {
    Buffer<unsigned long long> agreeing(executor(), 1);
    agreeing.fill_bytes(0);
    kernel::launch(executor(), compare_kernel<T, Formula>, shape(), values, formula, agreeing.data());
    return values.size() - static_cast<std::int64_t>(agreeing.download().front());
  }

  template <class T>
  void set(Buffer<T>& values, std::int64_t index, T value) {
    executor().upload(values.data() + index, &value, sizeof(T));
  }

 private:
  static kernel::LaunchShape shape() { return {.blocks = emulated() ? 1 : 4096, .threads = 256}; }
};
HEADRACE_TEST_ON_GPU_BACKENDS(HugeStreamsTest);

TEST_P(HugeStreamsTest, Reduce) {
  Buffer<float> values = sawtooth<float>(beyond(32));
  EXPECT_EQ(reduce(executor(), values.view()), SawtoothSum<double>{}(values.size()));
  set(values, values.size() - 2, -1.0F);
  EXPECT_EQ(reduce(executor(), values.view(), Operation::min), -1);
}

TEST_P(HugeStreamsTest, ScanInPlace) {
  Buffer<std::uint32_t> values = sawtooth<std::uint32_t>(beyond(32));
  scan(executor(), values.view(), values.view(), {.exclusive = true});
  EXPECT_EQ(differences(values.view(), SawtoothSum<std::uint32_t>{}), 0);
}

TEST_P(HugeStreamsTest, ScanToWideResults) {
  Buffer<float> values = sawtooth<float>(beyond(31));
  Buffer<double> sums(executor(), values.size());
  scan(executor(), values.view(), sums.view(), {.exclusive = true});
  EXPECT_EQ(differences(sums.view(), SawtoothSum<double>{}), 0);
}

TEST_P(HugeStreamsTest, Compact) {
  Buffer<std::uint8_t> values = sawtooth<std::uint8_t>(beyond(32) / 100 * 101);
  Buffer<std::uint8_t> kept(executor(), values.size() - ceil_div(values.size(), period));
  EXPECT_EQ(count_flags(executor(), values.view()), kept.size());
  EXPECT_EQ(compact(executor(), values.view(), values.view(), kept.view()), kept.size());
  EXPECT_EQ(differences(kept.view(), Teeth{}), 0);
}

TEST_P(HugeStreamsTest, CompactIndices) {
  Buffer<std::uint8_t> flags = sawtooth<std::uint8_t>(beyond(31) / 100 * 101);
  Buffer<std::int64_t> kept(executor(), flags.size() - ceil_div(flags.size(), period));
  EXPECT_EQ(compact_indices(executor(), flags.view(), kept.view()), kept.size());
  EXPECT_EQ(differences(kept.view(), ToothIndices{}), 0);
}

TEST_P(HugeStreamsTest, TopK) {
  Buffer<float> values = sawtooth<float>(beyond(32));
  const std::int64_t last = values.size() - 1;
  set(values, last, 300.0F);
  set(values, last - 50000, 300.0F);
  set(values, last / 2, 400.0F);
  for (const int k : {5, 2000}) {
    Buffer<float> best(executor(), k);
    Buffer<std::int64_t> indices(executor(), k);
    top_k(executor(), values.view(), best.view(), indices.view());
    const std::vector<float> found = best.download();
    const std::vector<std::int64_t> places = indices.download();
    EXPECT_EQ(std::vector(found.begin(), found.begin() + 5), (std::vector<float>{400, 300, 300, 250, 250}));
    EXPECT_EQ(std::vector(places.begin(), places.begin() + 5),
              (std::vector<std::int64_t>{last / 2, last - 50000, last, 250, 501}));
  }
}

}  // namespace
}  // namespace headrace::test
