// The test program for the real devices.
#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cctype>

#include "support/backends.hpp"

namespace headrace::test {

std::vector<Backend> backends() {
  std::vector<Backend> all;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    std::string name = std::string("cpu_") + hwy::TargetName(target);
    std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
    all.push_back({.name = name, .vector_target = target});
  }
  // An odd number, so that work does not divide evenly.
  all.push_back({.name = "cpu_threads", .threads = 5, .pool_memory = true});
  all.push_back({.name = "gpu", .device = Device::gpu(), .threads = 2});
  return all;
}

}  // namespace headrace::test

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
