// Blocks of lines, ZIP archives and the header of .npy files.
#include <gmock/gmock.h>

#include <algorithm>
#include <string>

#include "headrace/core/context.hpp"
#include "headrace/io/line_blocks.hpp"
#include "headrace/io/npy.hpp"
#include "headrace/io/zip.hpp"
#include "support/oracle.hpp"

namespace headrace::io {
namespace {

using namespace std::literals;
using test::error_of;
using testing::HasSubstr;

TEST(LineBlocks, GiveEveryLineOnceAndInOrder) {
  std::string text;
  std::string expected;
  for (int line = 0; line < 300'000; ++line) {
    const std::string content = line == 1000 ? std::string(400'000, 'x') : std::to_string(line);
    text += content + (line % 3 == 0 ? "\r\n" : "\n");
    expected += content + "\n";
  }
  for (const int threads : {1, 3}) {
    Context context({.device = Device::cpu(), .threads = threads});
    LineReader lines(Input::from_memory("a", "header\n" + text + "last"));
    lines.next();
    std::string joined;
    std::int64_t next_line = 2;
    parse_line_blocks<std::string>(
        context.cpu(), lines, [](const LineBlock& block, std::string& copy) { copy = block.text; },
        [&](const LineBlock& block, const std::string& copy) {
          EXPECT_EQ(block.first_line, next_line);
          EXPECT_EQ(block.lines, std::ranges::count(copy, '\n'));
          EXPECT_EQ(block.lacked_line_end, copy.ends_with("last\n"));
          next_line += block.lines;
          joined += copy;
        });
    EXPECT_TRUE(joined == expected + "last\n");
  }
}

TEST(LineBlocks, ThrowTheEarliestErrorAndHeedAStop) {
  Context context({.device = Device::cpu(), .threads = 3});
  const auto parse_all = [&] {
    LineReader lines(Input::from_memory("a", std::string(4'000'000, '\n')));
    const auto fail = [](const LineBlock& block, int /*result*/) {
      throw InputError(std::to_string(block.first_line));
    };
    parse_line_blocks<int>(context.cpu(), lines, fail, fail);
  };
  EXPECT_EQ(error_of(parse_all), "1");
  context.options().cancellation.request();
  EXPECT_THROW(parse_all(), Cancelled);
}

std::string little(std::uint64_t value, int bytes) {
  std::string text;
  for (int byte = 0; byte < bytes; ++byte, value >>= 8) {
    text += static_cast<char>(value & 0xFF);
  }
  return text;
}

constexpr std::string_view plain = "123456789";
constexpr std::string_view deflated = "\x33\x34\x32\x36\x31\x35\x33\xB7\xB0\x04\x00"sv;

/// One member named `m`, with the checksum of `plain`.
std::string archive_of(std::string_view packed, int method, bool zip64, std::uint64_t size = plain.size()) {
  const auto narrow = [&](std::uint64_t value) { return little(zip64 ? ~0U : value, 4); };
  const std::string extra =
      zip64 ? little(1, 2) + little(24, 2) + little(size, 8) + little(packed.size(), 8) + little(0, 8) : "";
  const std::string common = little(45, 4) + little(method, 6) + little(0xCBF43926, 4) +
                             narrow(packed.size()) + narrow(size) + little(1, 2) + little(extra.size(), 2);
  const std::string member = "PK\3\4" + common + "m" + extra + std::string(packed);
  const std::string entry = "PK\1\2" + little(45, 2) + common + little(0, 10) + narrow(0) + "m" + extra;
  const std::string wide_end = "PK\6\6" + little(44, 8) + little(0, 12) + little(1, 8) + little(1, 8) +
                               little(entry.size(), 8) + little(member.size(), 8) + "PK\6\7" + little(0, 4) +
                               little(member.size() + entry.size(), 8) + little(1, 4);
  return member + entry + (zip64 ? wide_end : "") + "PK\5\6" + little(0, 4) + narrow(0x10001) +
         narrow(entry.size()) + narrow(member.size()) + little(0, 2);
}

std::string extracted(const std::string& bytes) {
  Context context({.device = Device::cpu(), .threads = 1});
  const ZipArchive archive(context.cpu(), Input::from_memory("a.zip", bytes));
  EXPECT_EQ(archive.find("m"), &archive.members().at(0));
  EXPECT_EQ(archive.find("n"), nullptr);
  return archive.extract(archive.members().at(0));
}

TEST(ZipArchive, ExtractsStoredAndDeflatedMembers) {
  for (const bool zip64 : {false, true}) {
    EXPECT_EQ(extracted(archive_of(plain, 0, zip64)), plain);
    EXPECT_EQ(extracted(archive_of(deflated, 8, zip64)), plain);
  }
}

TEST(ZipArchive, RefusesDamage) {
  EXPECT_THAT(error_of([] { extracted(archive_of("123456780", 0, false)); }), HasSubstr("checksum is wrong"));
  EXPECT_THAT(error_of([] { extracted(archive_of(plain, 12, false)); }), HasSubstr("method 12"));
  for (const std::uint64_t size : {8ULL, 10ULL, 1ULL << 50}) {
    EXPECT_EQ(error_of([&] { extracted(archive_of(deflated, 8, true, size)); }),
              "a.zip: the member 'm' is corrupt");
  }
  const std::string whole = archive_of(deflated, 8, true);
  for (std::size_t size = 0; size < whole.size(); size += 7) {
    EXPECT_THAT(error_of([&] { extracted(whole.substr(0, size)); }), HasSubstr("cut off"));
  }
}

TEST(NpyHeader, IsAlignedAndReadsBack) {
  const std::string text = format_npy_header({NumberType::uint16, std::endian::big, true, {3, 0, 5}});
  EXPECT_EQ(text.size() % 64, 0);
  ByteReader bytes(Input::from_memory("a", text));
  const NpyHeader header = read_npy_header(bytes);
  EXPECT_TRUE(header.type == NumberType::uint16 && header.order == std::endian::big && header.by_columns);
  EXPECT_EQ(header.shape, (std::vector<std::int64_t>{3, 0, 5}));
  EXPECT_TRUE(bytes.at_end());
}

}  // namespace
}  // namespace headrace::io
