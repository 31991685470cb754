// Runs one test body on every backend.
//
//     using ScaleTest = test::BackendTest;
//     HEADRACE_TEST_ON_ALL_BACKENDS(ScaleTest);
//
//     TEST_P(ScaleTest, DoublesEveryValue) {
//       const int size = emulated() ? 1000 : 1000000;
//       EXPECT_EQ(scale(context(), ...), ...);
//     }
//
// In test-<module> the backends are cpu_<target> for each Highway target of this CPU, cpu_threads and gpu.
// In test-<module>-emulated they are emulator_forward and emulator_reverse.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "headrace/core/context.hpp"
#include "support/emulator/settings.hpp"

namespace headrace::test {

struct Backend {
  std::string name;
  Device device = Device::cpu();
  int threads = 1;
  std::int64_t vector_target = 0;  ///< One of Highway's, or 0 for the best.
  bool pool_memory = false;        ///< Mostly off, so that sanitizers see the bounds of each buffer.
  bool emulated = false;
  emulator::Settings emulator{};
};

std::ostream& operator<<(std::ostream& stream, const Backend& backend);

/// The backends of this program.
std::vector<Backend> backends();
std::vector<Backend> backends(Device::Kind kind);

/// Without a GPU its cases are skipped, or fail under HEADRACE_REQUIRE_GPU=1.
class BackendTest : public testing::TestWithParam<Backend> {
 public:
  /// A context that sends every job to the backend.
  Context& context() { return *context_; }
  Executor& executor() { return context_->choose({}); }

  /// The options of `context()`, from which to make one with a memory limit or a progress callback.
  static ContextOptions context_options();

  /// Whether the backend is a GPU, real or emulated.
  static bool on_gpu() { return GetParam().device.kind == Device::Kind::gpu; }
  /// The emulator is slow, so choose small inputs for it. See also emulator::settings().
  static bool emulated() { return GetParam().emulated; }

 protected:
  void SetUp() override;
  void TearDown() override;

 private:
  std::unique_ptr<Context> context_;
};

}  // namespace headrace::test

#define HEADRACE_TEST_ON(suite, list)                   \
  GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(suite); \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::ValuesIn(list), testing::PrintToStringParamName())

#define HEADRACE_TEST_ON_ALL_BACKENDS(suite) HEADRACE_TEST_ON(suite, ::headrace::test::backends())
#define HEADRACE_TEST_ON_CPU_BACKENDS(suite) \
  HEADRACE_TEST_ON(suite, ::headrace::test::backends(::headrace::Device::Kind::cpu))
#define HEADRACE_TEST_ON_GPU_BACKENDS(suite) \
  HEADRACE_TEST_ON(suite, ::headrace::test::backends(::headrace::Device::Kind::gpu))
