// Runs the real program as a user does: by lines of bash, in a folder of the test's own.
#pragma once

#include <gtest/gtest.h>
#include <sys/types.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.hpp"

namespace headrace::test {

struct Finished {
  int status = 0;  ///< Minus the signal's number if one killed the process.
  std::string output;
  std::string errors;
};

std::ostream& operator<<(std::ostream& stream, const Finished& finished);

/// Whether the run ended with this status, printed no result, and gave a message holding these words.
testing::AssertionResult fails_with(const Finished& finished, int status, std::string_view words);

enum class Errors : std::uint8_t { to_pipe, to_terminal };

/// A line of bash that is running. It is killed if it is not waited for.
class Process {
 public:
  Process(const std::string& line, Errors errors);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// Whether standard error came to hold these words before it was closed.
  bool await_errors(std::string_view words);
  /// Returns once the process has become `headrace`, as `exec` makes it, and is ready for signals.
  void await_start() const;
  void send(int signal) const;
  Finished wait();

 private:
  bool read_some();

  pid_t id_ = 0;
  int output_ = -1;
  int errors_ = -1;
  Finished finished_;
};

/// The program is the one that HEADRACE_PROGRAM names, or else the one beside this test program.
class ShellTest : public testing::Test {
 protected:
  ShellTest();

  Process start(std::string_view line, Errors errors = Errors::to_pipe) const;
  Finished run(std::string_view line, Errors errors = Errors::to_pipe) const;
  /// The standard output of a line that must succeed.
  std::string output_of(std::string_view line) const;

  bool has_gpu() const;

  void write(const std::string& name, std::string_view text) const;
  std::string read(const std::string& name) const;
  /// Every name in the folder, hidden ones too, in order.
  std::vector<std::string> files() const;

 private:
  TemporaryDirectory root_;
};

}  // namespace headrace::test

/// In a ShellTest: skips it if the program can use no GPU, or fails it under HEADRACE_REQUIRE_GPU=1.
#define HEADRACE_NEED_GPU()                                                                 \
  do {                                                                                      \
    if (!has_gpu()) {                                                                       \
      ASSERT_FALSE(::headrace::test::environment_flag("HEADRACE_REQUIRE_GPU")) << "no GPU"; \
      GTEST_SKIP() << "no GPU can be used";                                                 \
    }                                                                                       \
  } while (false)
