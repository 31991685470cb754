// The core's small value types.
#include <gmock/gmock.h>

#include <cstdint>
#include <limits>
#include <vector>

#include "headrace/core/bytes.hpp"
#include "headrace/core/device.hpp"
#include "headrace/core/integers.hpp"
#include "headrace/core/view.hpp"

namespace headrace {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();

TEST(Device, ReadsWhatItPrints) {
  for (const Device device : {Device{}, Device::cpu(), Device::gpu(), Device::gpu(12)}) {
    EXPECT_EQ(Device::parse(to_string(device)), device);
  }
  EXPECT_EQ(Device::parse("gpu"), Device::gpu(0));
}

TEST(Device, RefusesAnythingElse) {
  for (const char* text : {"", "cuda", "gpu:", "gpu:-1", "gpu:1x", "gpu: 1", "gpu:99999999999", "cpu:0"}) {
    EXPECT_THAT([&] { Device::parse(text); }, ThrowsMessage<InputError>(HasSubstr("gpu:N"))) << text;
  }
}

TEST(Integers, RoundUpWithoutOverflow) {
  EXPECT_EQ(ceil_div(0, 32), 0);
  EXPECT_EQ(ceil_div(32, 32), 1);
  EXPECT_EQ(ceil_div(33, 32), 2);
  EXPECT_EQ(ceil_div(largest, 2), std::int64_t{1} << 62);
  EXPECT_EQ(round_up(64, 32), 64);
  EXPECT_EQ(round_up(65, 32), 96);
}

TEST(Integers, NarrowOnlyWhatFits) {
  EXPECT_EQ(narrow<std::int16_t>(-32768), -32768);
  EXPECT_THROW(narrow<unsigned>(-1), ResourceError);
  EXPECT_THAT([] { narrow<int>(std::int64_t{1} << 31, "the length"); },
              ThrowsMessage<ResourceError>("the length is out of range: 2147483648"));
}

TEST(Bytes, TakeTheLargestUnitThatFits) {
  EXPECT_EQ(format_bytes(1023), "1023 B");
  EXPECT_EQ(format_bytes(1536), "1.5 KiB");
  EXPECT_EQ(format_bytes((1 << 20) - 1), "1.0 MiB");
  EXPECT_EQ(format_bytes(largest), "8.0 EiB");
}

TEST(View, SeesTheOwnersElements) {
  std::vector<int> values{1, 2, 3, 4};
  view_of(values).subview(1, 2)[1] = 9;
  const View<const int> all = view_of(values);
  EXPECT_EQ(std::vector(all.begin(), all.end()), (std::vector{1, 2, 9, 4}));
}

}  // namespace
}  // namespace headrace
