// Other people's programs as judges of our files, and the messages of our errors.
#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <sstream>
#include <string>

#include "headrace/core/error.hpp"
#include "support/files.hpp"

namespace headrace::test {

inline bool is_installed(const std::string& program) {
  const char* search_path = std::getenv("PATH");
  std::istringstream folders(search_path == nullptr ? "" : search_path);
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (access((std::filesystem::path(folder) / program).c_str(), X_OK) == 0) {
      return true;
    }
  }
  return false;
}

/// Runs a shell command in a folder and returns what it printed. It must succeed without a word on standard
/// error.
inline std::string run_oracle(const TemporaryDirectory& folder, const std::string& command) {
  const TemporaryDirectory printed;
  const std::string line = "cd '" + folder.path().string() + "' && (" + command + ") >'" +
                           (printed / "output").string() + "' 2>'" + (printed / "errors").string() + "'";
  // NOLINTNEXTLINE(bugprone-command-processor): the tests write their oracles as shell pipelines.
  EXPECT_EQ(std::system(line.c_str()), 0) << command;
  EXPECT_EQ(read_file(printed / "errors"), "") << command;
  return read_file(printed / "output");
}

/// The message of the exception that `action` throws, or `no error`.
template <class Exception = InputError, class Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const Exception& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace headrace::test

/// Skips the test if an oracle is missing.
#define HEADRACE_NEED_ORACLE(program)                   \
  do {                                                  \
    if (!::headrace::test::is_installed(program)) {     \
      GTEST_SKIP() << (program) << " is not installed"; \
    }                                                   \
  } while (false)
