// The offsets within records are those of PKWARE's APPNOTE.TXT, sections 4.3 and 4.5.3.
#include "headrace/io/zip.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <limits>
#include <memory>
#include <new>
#include <span>
#include <utility>

#include "headrace/core/bytes.hpp"
#include "headrace/core/error.hpp"
#include "headrace/io/line_reader.hpp"
#include "headrace/io/number_type.hpp"

namespace headrace::io {
namespace {

constexpr std::string_view member_signature = "PK\3\4";
constexpr std::string_view entry_signature = "PK\1\2";
constexpr std::string_view end_signature = "PK\5\6";
constexpr std::string_view wide_end_signature = "PK\6\6";
constexpr std::string_view locator_signature = "PK\6\7";

constexpr std::uint16_t stored = 0;
constexpr std::uint16_t deflated = 8;
constexpr std::uint64_t greatest_deflate_ratio = 1032;
constexpr std::size_t step_bytes = std::size_t{1} << 22;

template <class T>
T field(std::string_view record, std::size_t offset) {
  return load<T>(&record[offset]);
}

/// A field of all ones stands for the next number in the ZIP64 record among the extra fields.
void widen(ZipArchive::Member& member, std::string_view extra) {
  constexpr std::uint16_t zip64 = 1;
  while (extra.size() >= 4) {
    const bool is_wanted = field<std::uint16_t>(extra, 0) == zip64;
    std::string_view numbers = extra.substr(4, field<std::uint16_t>(extra, 2));
    extra.remove_prefix(4 + numbers.size());
    for (std::uint64_t* const value : {&member.size, &member.packed_size, &member.header_offset}) {
      if (is_wanted && *value == std::numeric_limits<std::uint32_t>::max() && numbers.size() >= 8) {
        *value = field<std::uint64_t>(numbers, 0);
        numbers.remove_prefix(8);
      }
    }
  }
}

/// Whether the stream is sound, and fills `plain` exactly.
bool inflate_into(std::string_view packed, std::string& plain, const Cancellation& cancellation) {
  z_stream stream{};
  if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, int (*)(z_stream*)> ender(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
  stream.next_out = reinterpret_cast<Bytef*>(plain.data());
  int status = Z_OK;
  while (status == Z_OK) {
    cancellation.throw_if_requested();
    stream.avail_in = std::min<std::size_t>(packed.size() - stream.total_in, step_bytes);
    stream.avail_out = std::min<std::size_t>(plain.size() - stream.total_out, step_bytes);
    status = inflate(&stream, Z_NO_FLUSH);
  }
  return status == Z_STREAM_END && stream.total_out == plain.size();
}

}  // namespace

bool is_zip(std::string_view start) {
  return start.starts_with(member_signature) || start.starts_with(end_signature);
}

ZipArchive::ZipArchive(CpuExecutor& cpu, Input input) : cpu_(&cpu), name_(input.name()) {
  const std::int64_t expected = input.size().value_or(0);
  require_memory(expected);
  bytes_.reserve(expected);
  std::vector<char> buffer(std::size_t{1} << 16);
  while (const std::size_t count = input.read(buffer)) {
    cpu.cancellation().throw_if_requested();
    if (bytes_.size() + count > bytes_.capacity()) {
      require_memory(2 * bytes_.size() + count);
    }
    bytes_.append(buffer.data(), count);
  }
  read_directory();
}

void ZipArchive::read_directory() {
  constexpr std::size_t end_size = 22;
  constexpr std::size_t locator_size = 20;
  const std::size_t end =
      bytes_.size() < end_size ? std::string::npos : bytes_.rfind(end_signature, bytes_.size() - end_size);
  if (end == std::string::npos) {
    fail("the archive is cut off: it has no directory");
  }
  std::uint64_t count = field<std::uint16_t>(bytes_, end + 10);
  std::uint64_t offset = field<std::uint32_t>(bytes_, end + 16);
  if (end >= locator_size && part(end - locator_size, 4) == locator_signature) {
    const std::string_view wide_end = part(field<std::uint64_t>(bytes_, end - locator_size + 8), 56);
    if (!wide_end.starts_with(wide_end_signature)) {
      fail("the archive's ZIP64 directory is corrupt");
    }
    count = field<std::uint64_t>(wide_end, 32);
    offset = field<std::uint64_t>(wide_end, 48);
  }
  for (std::uint64_t index = 0; index < count; ++index) {
    offset = read_member(offset);
  }
}

/// Returns the offset of the directory's next entry.
std::uint64_t ZipArchive::read_member(std::uint64_t offset) {
  const std::string_view entry = part(offset, 46);
  if (!entry.starts_with(entry_signature)) {
    fail("the archive's directory is corrupt");
  }
  const std::string_view name = part(offset + entry.size(), field<std::uint16_t>(entry, 28));
  const std::string_view extra = part(offset + entry.size() + name.size(), field<std::uint16_t>(entry, 30));
  members_.push_back({.name = std::string(name),
                      .size = field<std::uint32_t>(entry, 24),
                      .packed_size = field<std::uint32_t>(entry, 20),
                      .header_offset = field<std::uint32_t>(entry, 42),
                      .checksum = field<std::uint32_t>(entry, 16),
                      .method = field<std::uint16_t>(entry, 10),
                      .encrypted = (field<std::uint16_t>(entry, 8) & 1) != 0});
  widen(members_.back(), extra);
  return offset + entry.size() + name.size() + extra.size() + field<std::uint16_t>(entry, 32);
}

const ZipArchive::Member* ZipArchive::find(std::string_view name) const {
  const auto found = std::ranges::find(members_, name, &Member::name);
  return found == members_.end() ? nullptr : &*found;
}

std::string ZipArchive::extract(const Member& member) const {
  if (member.encrypted || (member.method != stored && member.method != deflated)) {
    fail(fmt::format("{} is {}, and only stored and deflated members are read", quote(member.name),
                     member.encrypted ? "encrypted" : fmt::format("packed by method {}", member.method)));
  }
  const std::string corrupt = fmt::format("the member {} is corrupt", quote(member.name));
  const std::string_view header = part(member.header_offset, 30);
  const std::uint64_t start = member.header_offset + header.size() + field<std::uint16_t>(header, 26) +
                              field<std::uint16_t>(header, 28);
  const std::string_view packed = part(start, member.packed_size);
  const bool may_fit = member.method == stored ? member.size == packed.size()
                                               : member.size <= packed.size() * greatest_deflate_ratio;
  if (!header.starts_with(member_signature) || !may_fit) {
    fail(corrupt);
  }
  require_memory(bytes_.size() + member.size);
  std::string plain = member.method == stored ? std::string(packed) : std::string(member.size, '\0');
  if (member.method == deflated && !inflate_into(packed, plain, cpu_->cancellation())) {
    fail(corrupt);
  }
  if (crc32_z(0, reinterpret_cast<const Bytef*>(plain.data()), plain.size()) != member.checksum) {
    fail(corrupt + ": its checksum is wrong");
  }
  return plain;
}

std::string_view ZipArchive::part(std::uint64_t offset, std::uint64_t size) const {
  if (offset > bytes_.size() || size > bytes_.size() - offset) {
    fail("the archive is cut off or corrupt: a record reaches past its end");
  }
  return std::string_view(bytes_).substr(offset, size);
}

void ZipArchive::require_memory(std::uint64_t bytes) const {
  const std::int64_t available = cpu_->available_memory();
  if (std::cmp_greater(bytes, available)) {
    throw MemoryError(fmt::format("{}: the archive needs {} of memory, and {} is available", name_,
                                  format_bytes(static_cast<std::int64_t>(bytes)), format_bytes(available)));
  }
}

void ZipArchive::fail(std::string_view cause) const {
  throw InputError(fmt::format("{}: {}", name_, cause));
}

}  // namespace headrace::io
