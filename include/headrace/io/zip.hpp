// ZIP archives, such as NumPy's .npz files.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/executor.hpp"
#include "headrace/io/input.hpp"

namespace headrace::io {

/// Whether a file that begins with these four bytes or more is an archive.
bool is_zip(std::string_view start);

/// An archive of stored or deflated members, ZIP64 too. It is held in memory, because its directory is at the
/// end and it may come through a pipe. A cut-off or corrupt one throws InputError, and one that is too large
/// for the executor's memory MemoryError.
class ZipArchive {
 public:
  struct Member {
    std::string name{};
    std::uint64_t size = 0;
    std::uint64_t packed_size = 0;
    std::uint64_t header_offset = 0;
    std::uint32_t checksum = 0;
    std::uint16_t method = 0;
    bool encrypted = false;
  };

  ZipArchive(CpuExecutor& cpu, Input input);

  const std::vector<Member>& members() const { return members_; }
  /// Null if there is none of that name.
  const Member* find(std::string_view name) const;
  /// Its bytes, tested against its checksum.
  std::string extract(const Member& member) const;

  const std::string& name() const { return name_; }
  /// Throws an InputError of the form `file: cause`.
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  std::string_view part(std::uint64_t offset, std::uint64_t size) const;
  void read_directory();
  std::uint64_t read_member(std::uint64_t offset);
  void require_memory(std::uint64_t bytes) const;

  CpuExecutor* cpu_;
  std::string name_;
  std::string bytes_;
  std::vector<Member> members_;
};

}  // namespace headrace::io
