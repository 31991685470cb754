// The stages that an Input chains: the file, then decompression, then text decoding.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "headrace/core/cancellation.hpp"
#include "headrace/core/executor.hpp"

namespace headrace::io {

class Source {
 public:
  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  /// As those of Input.
  virtual std::size_t read(std::span<char> buffer) = 0;
  virtual std::size_t read_in_parallel(std::span<char> buffer, CpuExecutor& /*cpu*/) { return read(buffer); }
  virtual bool ready() { return true; }
  virtual std::optional<std::int64_t> size() const { return std::nullopt; }
};

/// Decompresses `source` if its first bytes, `start`, are those of a compressed file. Otherwise returns it.
std::unique_ptr<Source> decompressed(std::unique_ptr<Source> source, std::string_view start,
                                     const std::string& name, const Cancellation& cancellation);

/// Converts from an encoding that iconv knows.
std::unique_ptr<Source> converted_to_utf8(std::unique_ptr<Source> source, const std::string& encoding,
                                          const std::string& name);

}  // namespace headrace::io
