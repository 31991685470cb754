#include "support/backends.hpp"

#include <hwy/targets.h>

#include "headrace/core/error.hpp"
#include "support/files.hpp"

namespace headrace::test {

std::ostream& operator<<(std::ostream& stream, const Backend& backend) {
  return stream << backend.name;
}

std::vector<Backend> backends(Device::Kind kind) {
  std::vector<Backend> chosen = backends();
  std::erase_if(chosen, [kind](const Backend& backend) { return backend.device.kind != kind; });
  return chosen;
}

ContextOptions BackendTest::context_options() {
  const Backend& backend = GetParam();
  return {.device = backend.device, .threads = backend.threads, .pool_memory = backend.pool_memory};
}

void BackendTest::SetUp() {
  hwy::SetSupportedTargetsForTest(GetParam().vector_target);
  emulator::settings() = GetParam().emulator;
  context_ = std::make_unique<Context>(context_options());
  try {
    executor();
  } catch (const ResourceError& error) {
    ASSERT_FALSE(emulated() || environment_flag("HEADRACE_REQUIRE_GPU")) << error.what();
    GTEST_SKIP() << error.what();
  }
}

void BackendTest::TearDown() {
  context_.reset();
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace headrace::test
