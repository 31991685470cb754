#include "io/compress.hpp"

#include <bzlib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include <cstdint>
#include <memory>

#include "headrace/core/error.hpp"

namespace headrace::io {
namespace {

using namespace std::string_view_literals;

// With room for the worst case, the libraries can fail only for want of memory.
void require(bool succeeded) {
  if (!succeeded) {
    throw ResourceError("there is not enough memory to compress the output");
  }
}

std::string room_for(std::string_view block) {
  std::string room(block.size() + (block.size() / 16) + 1024, '\0');
  return room;
}

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}
unsigned char* writable_bytes_of(std::string& text) {
  return reinterpret_cast<unsigned char*>(text.data());
}

void append_little_endian(std::string& text, std::uint64_t value, int bytes) {
  for (int byte = 0; byte < bytes; ++byte) {
    text += static_cast<char>(value >> (8 * byte));
  }
}

std::string deflated(std::string_view block) {
  constexpr int memory_level = 8;
  std::string result = room_for(block);
  z_stream stream{};
  require(deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -MAX_WBITS, memory_level,
                       Z_DEFAULT_STRATEGY) == Z_OK);
  stream.next_in = bytes_of(block);
  stream.avail_in = static_cast<unsigned>(block.size());
  stream.next_out = writable_bytes_of(result);
  stream.avail_out = static_cast<unsigned>(result.size());
  const int status = deflate(&stream, Z_FINISH);
  result.resize(stream.total_out);
  deflateEnd(&stream);
  require(status == Z_STREAM_END);
  return result;
}

// BGZF is gzip whose members tell their size, which lets tabix and bcftools index the file (SAM
// specification, 4.1).
std::string bgzf_member(std::string_view block) {
  constexpr std::string_view header = "\x1F\x8B\x08\x04\0\0\0\0\0\xFF\x06\0BC\x02\0"sv;
  constexpr std::size_t framing = header.size() + 2 + 4 + 4;
  const std::string body = deflated(block);
  std::string member(header);
  append_little_endian(member, body.size() + framing - 1, 2);
  member += body;
  append_little_endian(member, crc32_z(0, bytes_of(block), block.size()), 4);
  append_little_endian(member, block.size(), 4);
  return member;
}

std::string zstd_member(std::string_view block) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  require(context != nullptr);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string member = room_for(block);
  const std::size_t size =
      ZSTD_compress2(context.get(), member.data(), member.size(), block.data(), block.size());
  require(ZSTD_isError(size) == 0);
  member.resize(size);
  return member;
}

std::string bzip2_member(std::string_view block) {
  constexpr int level = 9;
  std::string plain(block);  // libbz2 takes no const input.
  std::string member = room_for(block);
  auto size = static_cast<unsigned>(member.size());
  require(BZ2_bzBuffToBuffCompress(member.data(), &size, plain.data(), static_cast<unsigned>(plain.size()),
                                   level, 0, 0) == BZ_OK);
  member.resize(size);
  return member;
}

std::string xz_member(std::string_view block) {
  constexpr std::uint32_t level = 1;  // Higher levels take too long over a block to stop promptly.
  std::string member = room_for(block);
  std::size_t size = 0;
  require(lzma_easy_buffer_encode(level, LZMA_CHECK_CRC64, nullptr, bytes_of(block), block.size(),
                                  writable_bytes_of(member), &size, member.size()) == LZMA_OK);
  member.resize(size);
  return member;
}

}  // namespace

BlockFormat block_format_of(const std::filesystem::path& path) {
  const std::filesystem::path extension = path.extension();
  if (extension == ".gz" || extension == ".bgz") {
    // A member must fit in 64 KiB even if its block does not compress.
    return {.block_size = 0xFF00, .encode = bgzf_member, .ends_with_empty_block = true};
  }
  if (extension == ".zst") {
    return {.block_size = std::size_t{1} << 22, .encode = zstd_member};
  }
  if (extension == ".bz2") {
    return {.block_size = 880'000, .encode = bzip2_member};
  }
  if (extension == ".xz") {
    return {.block_size = std::size_t{1} << 20, .encode = xz_member};
  }
  return {.block_size = std::size_t{1} << 16};
}

}  // namespace headrace::io
