// Bytes from a file or a pipe, decompressed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "headrace/core/cancellation.hpp"

namespace headrace {
class CpuExecutor;
}

namespace headrace::io {

class Source;

/// A stream of bytes. gzip, BGZF, zstd, bzip2 and xz are told by content and decompressed, over any number of
/// members. A file that is missing, unreadable, cut off or corrupt throws an InputError that names it.
class Input {
 public:
  /// `-` is standard input. A request to stop is heeded within a tenth of a second, even on a silent pipe.
  explicit Input(const std::filesystem::path& path, const Cancellation& cancellation = {});
  static Input from_memory(std::string name, std::string bytes);

  Input(Input&&) noexcept;
  Input& operator=(Input&&) noexcept;
  ~Input();

  /// Fills some of a buffer that is not empty, and returns how much: 0 only at the end.
  std::size_t read(std::span<char> buffer);
  /// The same, with several threads if this is a large plain file.
  std::size_t read(std::span<char> buffer, CpuExecutor& cpu);

  /// The next `size` bytes, or all that are left, which stay to be read. It waits for them.
  std::string peek(std::size_t size);

  /// Whether there is more to read, or the end, within a millisecond. A file always is ready.
  bool ready();

  /// From here on, drops a byte-order mark and turns the UTF-16 or UTF-32 that it announces into UTF-8.
  void decode_text();

  /// For messages: the path, or `standard input`.
  const std::string& name() const { return name_; }

  /// The size of a plain file, as a hint of how much there is to read. Nothing for pipes or compressed input.
  std::optional<std::int64_t> size() const;

 private:
  Input(std::string name, std::unique_ptr<Source> source, const Cancellation& cancellation);

  std::string name_;
  std::unique_ptr<Source> source_;
};

}  // namespace headrace::io
