#include "headrace/core/transfer.hpp"

#include <cstdint>
#include <numeric>
#include <vector>

#include "support/backends.hpp"

namespace headrace {
namespace {

using Transfer = test::BackendTest;
HEADRACE_TEST_ON_ALL_BACKENDS(Transfer);

TEST_P(Transfer, BringsArraysThereAndBack) {
  // The last takes three pieces, of which one is partial.
  for (const std::int64_t size : {0, 1000, 2500001}) {
    std::vector<std::int64_t> values(size);
    std::iota(values.begin(), values.end(), 7);
    std::vector<std::int64_t> results(size);
    const InputArray<std::int64_t> input(context(), executor(), view_of(values), Memory::host);
    OutputArray<std::int64_t> output(context(), executor(), view_of(results), Memory::host);
    if (size > 0) {
      EXPECT_EQ(input.view().data() != values.data(), on_gpu());
      executor().copy(output.view().data(), input.view().data(), size * sizeof(std::int64_t));
    }
    output.deliver();
    ASSERT_TRUE(results == values) << "of size " << size;
  }
}

TEST_P(Transfer, LeavesArraysOnTheGpu) {
  if (!on_gpu()) {
    EXPECT_THROW(choose(context(), Memory::gpu, {}), InputError);
    return;
  }
  Executor& gpu = choose(context(), Memory::gpu, {});
  Buffer<int> values(gpu, 5);
  EXPECT_EQ(InputArray<int>(context(), gpu, values.view(), Memory::gpu).view().data(), values.data());
  EXPECT_EQ(OutputArray<int>(context(), gpu, values.view(), Memory::gpu).view().data(), values.data());
}

}  // namespace
}  // namespace headrace
