// Files that tests read and write.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <string_view>

namespace headrace::test {

/// A path in the checkout, such as "examples/seq/mt_human.fa".
std::filesystem::path source_path(std::string_view relative);

/// A path in the folder of reference data: $HEADRACE_DATA, or ../shared/data beside the checkout.
std::filesystem::path data_path(std::string_view relative);

/// A genome of Debian's ragout-examples, which $HEADRACE_GENOMES can say lie elsewhere.
std::filesystem::path genome_path(std::string_view species, std::string_view strain);

/// Whether an environment variable is set to 1.
bool environment_flag(const char* name);

/// All the bytes of a file. Throws if it cannot be read.
std::string read_file(const std::filesystem::path& path);

/// A new empty folder, removed with all that is in it.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

  /// Writes a file, with any folders on the way, and returns its path.
  std::filesystem::path write(std::string_view name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

}  // namespace headrace::test

/// Skips the test if a file or folder of reference data is missing, or fails it under
/// HEADRACE_REQUIRE_DATA=1.
#define HEADRACE_NEED_DATA(path)                                                \
  do {                                                                          \
    if (!std::filesystem::exists(path)) {                                       \
      ASSERT_FALSE(::headrace::test::environment_flag("HEADRACE_REQUIRE_DATA")) \
          << "the reference data " << (path) << " is missing";                  \
      GTEST_SKIP() << "the reference data " << (path) << " is missing";         \
    }                                                                           \
  } while (false)
