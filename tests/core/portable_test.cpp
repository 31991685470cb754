#include <cstdint>
#include <vector>

#include "core/portable_kernels.hpp"
#include "headrace/core/buffer.hpp"
#include "headrace/kernel/dispatch.hpp"
#include "support/backends.hpp"

namespace headrace {
namespace {

using ForEach = test::BackendTest;
HEADRACE_TEST_ON_ALL_BACKENDS(ForEach);

TEST_P(ForEach, VisitsEveryIndexOnce) {
  // The last is more than one grid of threads.
  for (const std::int64_t size :
       {0, 1, 31, 32, 33, 255, 256, 257, 8191, 8193, emulated() ? 40001 : 3000001}) {
    Buffer<std::int64_t> values(executor(), size);
    values.fill_bytes(0);
    kernel::dispatch(executor(), [&](auto& device) { test::add_ramp(device, values.view(), 3); });

    std::vector<std::int64_t> expected(size);
    for (std::int64_t index = 0; index < size; ++index) {
      expected[index] = 3 * index;
    }
    ASSERT_EQ(values.download(), expected) << "of size " << size;
  }
}

}  // namespace
}  // namespace headrace
