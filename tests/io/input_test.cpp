#include "headrace/io/input.hpp"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <chrono>
#include <fstream>
#include <random>
#include <thread>

#include "headrace/io/line_reader.hpp"
#include "headrace/io/output.hpp"
#include "support/oracle.hpp"

namespace headrace::io {
namespace {

using namespace std::literals;
using test::error_of;
using test::run_oracle;
using testing::ElementsAre;
using testing::HasSubstr;

std::string read_all(Input input, std::size_t chunk = 1000) {
  std::string bytes;
  std::string buffer(chunk, '\0');
  while (const std::size_t count = input.read(buffer)) {
    bytes.append(buffer, 0, count);
  }
  return bytes;
}

std::vector<std::string> lines_of(const std::string& bytes) {
  LineReader reader(Input::from_memory("text", bytes));
  std::vector<std::string> lines;
  while (const auto line = reader.next()) {
    lines.emplace_back(*line);
    EXPECT_EQ(reader.line_number(), std::ssize(lines));
  }
  return lines;
}

std::string random_bases(std::size_t length) {
  std::mt19937 random(1);
  std::string bases(length, 'A');
  std::ranges::generate(bases, [&random] { return "ACGT"[random() % 4]; });
  return bases;
}

class Compressed : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { HEADRACE_NEED_ORACLE(GetParam()); }

  std::string compress(const std::string& text) const {
    folder_.write("plain", text);
    return run_oracle(folder_, GetParam() + " -c plain");
  }

 private:
  test::TemporaryDirectory folder_;
};

INSTANTIATE_TEST_SUITE_P(Input, Compressed, testing::Values("gzip", "zstd", "bzip2", "xz"),
                         [](const auto& program) { return program.param; });

TEST(Input, GzipWithABadBodyIsCorrupt) {
  const std::string bytes = "\037\213\010\0\0\0\0\0\0\003\313\317r\317\036)\345*K\0\0\004\0\0-\0\0\0\0\0"s;
  EXPECT_THAT(error_of([&] { read_all(Input::from_memory("bad", bytes), 6); }), HasSubstr("corrupt"));
}

TEST(Input, PeekingLeavesAllToBeRead) {
  Input input = Input::from_memory("text", "first\nsecond\n");
  EXPECT_EQ(input.peek(8), "first\nse");
  EXPECT_EQ(input.peek(100), "first\nsecond\n");
  EXPECT_EQ(input.size(), 13);
  EXPECT_EQ(LineReader(std::move(input)).next(), "first");
}

TEST(Input, TextMayBeginAsBzip2Does) {
  EXPECT_EQ(read_all(Input::from_memory("text", "BZh91 is a word\n")), "BZh91 is a word\n");
}

TEST_P(Compressed, IsToldByContent) {
  const std::string text = random_bases(400'000);
  EXPECT_EQ(read_all(Input::from_memory("named.txt", compress(text))), text);
}

TEST_P(Compressed, ReadsEveryMemberAndSkipsPadding) {
  const std::string bytes = compress("one ") + compress("") + compress("two") + std::string(512, '\0');
  EXPECT_EQ(read_all(Input::from_memory("file", bytes), 1), "one two");
}

TEST_P(Compressed, EveryCutIsAnError) {
  const std::string bytes = compress(random_bases(300));
  for (std::size_t length = 6; length < bytes.size(); ++length) {
    EXPECT_EQ(error_of([&] { read_all(Input::from_memory("cut", bytes.substr(0, length))); }),
              "cut: the " + GetParam() + " data is cut off");
  }
}

TEST_P(Compressed, DamageAndTrailingTextAreErrors) {
  const std::string bytes = compress(random_bases(3000));
  std::string damaged = bytes;
  damaged[damaged.size() / 2] ^= 0x55;
  EXPECT_THAT(error_of([&] { read_all(Input::from_memory("bad", damaged)); }),
              HasSubstr("bad: the " + GetParam()));
  EXPECT_THAT(error_of([&] { read_all(Input::from_memory("bad", bytes + ">appended record\nACGT\n")); }),
              HasSubstr("corrupt"));
}

TEST(Input, BgzfCutBetweenMembersIsAnError) {
  const test::TemporaryDirectory folder;
  Output output(folder / "whole.gz");
  output.write("ACGT");
  output.commit();
  const std::string bytes = test::read_file(folder / "whole.gz");
  constexpr std::size_t last_block = 28;
  EXPECT_EQ(read_all(Input::from_memory("whole", bytes)), "ACGT");
  EXPECT_THAT(
      error_of([&] { read_all(Input::from_memory("cut", bytes.substr(0, bytes.size() - last_block))); }),
      HasSubstr("cut off"));
}

TEST(Input, SaysWhyAPathCannotBeRead) {
  const test::TemporaryDirectory folder;
  EXPECT_THAT(error_of([&] { read_all(Input(folder / "absent.fa")); }),
              HasSubstr("absent.fa: cannot be read: No such file"));
  EXPECT_THAT(error_of([&] { read_all(Input(folder.path())); }), HasSubstr("is a directory"));
}

TEST(Input, WaitsForASlowPipe) {
  const test::TemporaryDirectory folder;
  folder.write("plain", "slow text");
  const std::string bytes = run_oracle(folder, "gzip -c plain");
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  const std::jthread writer([&] {
    std::this_thread::sleep_for(80ms);
    std::ofstream pipe(folder / "pipe");
    for (const char byte : bytes) {
      pipe << byte << std::flush;
      std::this_thread::sleep_for(1ms);
    }
  });
  EXPECT_EQ(read_all(Input(folder / "pipe")), "slow text");
}

TEST(Input, StopsWhileWaitingOnASilentPipe) {
  const test::TemporaryDirectory folder;
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  const Cancellation cancellation;
  const std::jthread stopper([&] {
    std::this_thread::sleep_for(20ms);
    cancellation.request();
  });
  EXPECT_THROW(read_all(Input(folder / "pipe", cancellation)), Cancelled);
}

TEST(LineReader, TakesEveryLineEnding) {
  EXPECT_THAT(lines_of("a\nb\r\nc\rd\r\r\n\ne"), ElementsAre("a", "b", "c", "d", "", "", "e"));
  EXPECT_THAT(lines_of("a\r\n"), ElementsAre("a"));
  EXPECT_THAT(lines_of(""), ElementsAre());
}

TEST(LineReader, JoinsCrlfAcrossReads) {
  constexpr std::size_t count = 100'000;
  for (const std::string& shift : {""s, "x"s, "xx"s}) {
    std::string text = shift;
    for (std::size_t line = 0; line < count; ++line) {
      text += "a\r\n";
    }
    EXPECT_EQ(lines_of(text).size(), count);
  }
}

TEST(LineReader, DecodesWhatAByteOrderMarkAnnounces) {
  const test::TemporaryDirectory folder;
  std::string line = "a";
  for (int repeat = 0; repeat < 30'000; ++repeat) {
    line += "é🧬";
  }
  folder.write("text", "\xEF\xBB\xBF" + line + "\r\nb");
  for (const std::string encoding : {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"}) {
    EXPECT_TRUE(lines_of(run_oracle(folder, "iconv -f UTF-8 -t " + encoding + " text | gzip")) ==
                std::vector({line, "b"s}))
        << encoding;
  }
}

TEST(LineReader, RefusesBrokenUtf16) {
  EXPECT_THAT(error_of([] { lines_of("\xFF\xFEx\0y"s); }), HasSubstr("cut off"));
  EXPECT_THAT(error_of([] { lines_of("\xFF\xFEx\0\0\xDCy\0"s); }), HasSubstr("starts as UTF-16LE"));
}

TEST(LineReader, GivesALongLineInBoundedParts) {
  const std::string line = random_bases(1'000'000);
  LineReader reader(Input::from_memory("text", line + "\nnext"));
  std::string joined;
  for (LineReader::Part part; !part.ends_line; joined += part.text) {
    part = reader.next_part();
    EXPECT_LT(part.text.size(), line.size() / 4);
    EXPECT_EQ(reader.line_number(), 1);
  }
  EXPECT_EQ(joined, line);
  EXPECT_EQ(reader.next(), "next");
  EXPECT_EQ(error_of([&] { reader.fail("why"); }), "text:2: why");
}

TEST(Quote, KeepsMessagesShortAndPrintable) {
  EXPECT_EQ(quote("a\x1B[0m\xFF"), R"('a\x1B[0m\xFF')");
  EXPECT_EQ(quote(std::string(1000, 'x')), "'" + std::string(60, 'x') + "...'");
}

}  // namespace
}  // namespace headrace::io
