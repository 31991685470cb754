// The test program whose GPU is the block emulator.
#include <gmock/gmock.h>

#include "support/backends.hpp"

namespace headrace::test {

std::vector<Backend> backends() {
  using emulator::Order;
  return {
      {.name = "emulator_forward", .device = Device::gpu(), .emulated = true},
      {.name = "emulator_reverse",
       .device = Device::gpu(),
       .emulated = true,
       .emulator = {.thread_order = Order::reverse, .block_order = Order::reverse, .resident_blocks = 3}}};
}

}  // namespace headrace::test

int main(int argc, char** argv) {
  // The tests that take no backend have their turn in the other program.
  GTEST_FLAG_SET(filter, "*/emulator_*");
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
