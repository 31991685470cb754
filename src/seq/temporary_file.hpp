#pragma once

#include <cstddef>
#include <cstdio>
#include <memory>
#include <string>

namespace headrace::seq {

/// A file in TMPDIR to write and then read back. It has no name, so it is gone however the process ends.
/// Every call throws ResourceError if it fails.
class TemporaryFile {
 public:
  /// `contents` completes "cannot keep ...".
  explicit TemporaryFile(std::string contents);

  void write(const void* bytes, std::size_t size);
  void rewind();
  /// So much must be left.
  void read(void* bytes, std::size_t size);
  /// How much has been written.
  std::size_t size() const { return size_; }

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  void require(bool success) const;

  std::string contents_;
  std::string folder_;
  std::unique_ptr<std::FILE, Close> file_;
  std::size_t size_ = 0;
};

}  // namespace headrace::seq
