#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>

namespace headrace::io {

/// A file that grows in whole records under its final name, so that it can be read while it is written: a log
/// or a series of samples. It is locked against other writers. A failed write throws ResourceError, and
/// leaves no part of its records.
class GrowingFile {
 public:
  /// Makes the file if there is none, and keeps what it holds. Throws InputError if it cannot be written, or
  /// is being written already.
  explicit GrowingFile(const std::filesystem::path& path);

  GrowingFile(GrowingFile&&) noexcept;
  GrowingFile& operator=(GrowingFile&&) noexcept;
  ~GrowingFile();

  const std::filesystem::path& path() const;
  std::int64_t size() const;

  void append(std::string_view records);
  /// Replaces a few bytes that it has, such as a header's count of the records.
  void revise(std::int64_t offset, std::string_view bytes);
  /// Drops all but the first bytes.
  void cut(std::int64_t size);
  /// Returns once all of it is on the disk.
  void sync();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace headrace::io
