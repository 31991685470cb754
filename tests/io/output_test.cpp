#include "headrace/io/output.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <random>
#include <thread>

#include "headrace/io/growing_file.hpp"
#include "io/descriptor.hpp"
#include "support/oracle.hpp"

namespace headrace::io {
namespace {

namespace fs = std::filesystem;
using namespace std::literals;
using test::error_of;
using test::read_file;
using testing::HasSubstr;

void save(const fs::path& path, std::string_view text, const OutputOptions& options = {}) {
  Output output(path, options);
  output.write(text);
  output.commit();
}

std::ptrdiff_t entries_in(const test::TemporaryDirectory& folder) {
  return std::distance(fs::directory_iterator(folder.path()), {});
}

std::string path_of(const Descriptor& file) {
  return fmt::format("/dev/fd/{}", file.number());
}

struct Pipe {
  Descriptor reading;
  Descriptor writing;
};

Pipe make_pipe() {
  std::array<int, 2> ends{};
  EXPECT_EQ(pipe(ends.data()), 0);
  return {.reading = Descriptor(ends[0]), .writing = Descriptor(ends[1])};
}

TEST(Output, ReplacesAFileOnlyWhenWhole) {
  const test::TemporaryDirectory folder;
  const fs::path path = folder.write("result", "old");
  Output output(path);
  output.write("new");
  output.flush();
  EXPECT_EQ(read_file(path), "old");
  output.commit();
  EXPECT_EQ(read_file(path), "new");
  EXPECT_EQ(entries_in(folder), 1);
}

TEST(Output, LeavesNothingWhenInterrupted) {
  const test::TemporaryDirectory folder;
  const OutputOptions options;
  options.cancellation.request();
  EXPECT_THROW(save(folder / "result", "text", options), Cancelled);
  EXPECT_EQ(entries_in(folder), 0);
}

TEST(Output, RefusesAnInputUnderAnyName) {
  const test::TemporaryDirectory folder;
  const fs::path input = folder.write("input", "precious");
  fs::create_symlink("input", folder / "soft");
  fs::create_hard_link(input, folder / "hard");
  const Descriptor appending(open(input.c_str(), O_WRONLY | O_APPEND));
  for (const fs::path& path :
       {input, folder / "./input", folder / "soft", folder / "hard", fs::path(path_of(appending))}) {
    EXPECT_THAT(error_of([&] { save(path, "", {.inputs = {input}}); }),
                HasSubstr("will not write over the input"))
        << path;
  }
  EXPECT_EQ(read_file(input), "precious");
}

TEST(Output, RefusesTheFileOnStandardInput) {
  const test::TemporaryDirectory folder;
  const fs::path input = folder.write("input", "precious");
  const Descriptor saved(dup(STDIN_FILENO));
  dup2(Descriptor(open(input.c_str(), O_RDONLY)).number(), STDIN_FILENO);
  EXPECT_THAT(error_of([&] { save(input, "", {.inputs = {"-"}}); }), HasSubstr("(standard input)"));
  dup2(saved.number(), STDIN_FILENO);
}

TEST(Output, FollowsLinksAndKeepsPermissions) {
  const test::TemporaryDirectory folder;
  constexpr fs::perms permissions = fs::perms::owner_all | fs::perms::group_read;
  fs::create_symlink("real", folder / "link");
  save(folder / "link", "first");
  fs::permissions(folder / "real", permissions);
  save(folder / "link", "second");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(read_file(folder / "real"), "second");
  EXPECT_EQ(fs::status(folder / "real").permissions(), permissions);
}

TEST(Output, HasOneWriterAtATime) {
  const test::TemporaryDirectory folder;
  Output first(folder / "result");
  EXPECT_THAT(error_of([&] { save(folder / "result", "second"); }), HasSubstr("being written already"));
  first.write("first");
  first.commit();
  EXPECT_EQ(read_file(folder / "result"), "first");
}

TEST(Output, ReplacesWhatAKilledRunLeft) {
  const test::TemporaryDirectory folder;
  folder.write(".result.partial", "half of an older result");
  save(folder / "result", "whole");
  EXPECT_EQ(read_file(folder / "result"), "whole");
  EXPECT_EQ(entries_in(folder), 1);
}

TEST(Output, TakesTheLongestName) {
  const test::TemporaryDirectory folder;
  const fs::path path = folder / std::string(255, 'n');
  save(path, "text");
  EXPECT_EQ(read_file(path), "text");
}

TEST(Output, RefusesBadNamesAtOnce) {
  const test::TemporaryDirectory folder;
  fs::create_symlink("loop", folder / "loop");
  const auto error_for = [](const fs::path& path) { return error_of([&] { const Output output(path); }); };
  EXPECT_THAT(error_for(folder / "absent/result"), HasSubstr("No such file or directory"));
  EXPECT_THAT(error_for(folder / "absent/"), HasSubstr("No such file or directory"));
  EXPECT_THAT(error_for(folder.path()), HasSubstr("Is a directory"));
  EXPECT_THAT(error_for(folder / "loop"), HasSubstr("symbolic links"));
  EXPECT_THAT(error_for(""), HasSubstr("empty"));
}

TEST(Output, AppendsThroughADescriptorThatAppends) {
  const test::TemporaryDirectory folder;
  const fs::path log = folder.write("log", "one ");
  const Descriptor appending(open(log.c_str(), O_WRONLY | O_APPEND));
  save(path_of(appending), "two");
  EXPECT_EQ(read_file(log), "one two");
}

TEST(Output, WritesANamedPipeDirectly) {
  const test::TemporaryDirectory folder;
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  const std::string text(300'000, 'x');
  const std::jthread writer([&] { save(folder / "pipe", text); });
  EXPECT_EQ(test::run_oracle(folder, "cat pipe"), text);
  EXPECT_TRUE(fs::is_fifo(folder / "pipe"));
}

TEST(Output, ReportsAClosedPipeWithoutASignal) {
  Pipe ends = make_pipe();
  ends.reading = {};
  EXPECT_THROW(save(path_of(ends.writing), "text"), ClosedPipe);
}

TEST(Output, StopsWhileAPipeIsFull) {
  const Pipe ends = make_pipe();
  const OutputOptions options;
  const std::jthread stopper([&] {
    std::this_thread::sleep_for(20ms);
    options.cancellation.request();
  });
  EXPECT_THROW(save(path_of(ends.writing), std::string(1 << 22, 'x'), options), Cancelled);
}

TEST(Output, ReportsAFullDisk) {
  EXPECT_THAT(error_of<ResourceError>([] { save("/dev/full", "text"); }), HasSubstr("No space left"));
}

TEST(Output, CompressesByName) {
  const test::TemporaryDirectory folder;
  std::mt19937 random(1);
  std::string noise(1'100'000, '\0');
  std::ranges::generate(noise, [&random] { return static_cast<char>(random()); });
  for (const auto& [name, program] :
       {std::pair{"a.gz", "gzip"}, {"a.zst", "zstd"}, {"a.bz2", "bzip2"}, {"a.xz", "xz"}}) {
    HEADRACE_NEED_ORACLE(program);
    for (const std::string& text : {noise, ""s}) {
      save(folder / name, text);
      EXPECT_TRUE(test::run_oracle(folder, fmt::format("{0} -tq {1} && {0} -dc {1}", program, name)) == text)
          << name;
    }
  }
}

TEST(GrowingFile, CanBeReadAsItGrowsButHasOneWriter) {
  const test::TemporaryDirectory folder;
  const fs::path path = folder.write("log", "old\n");
  {
    GrowingFile file(path);
    file.append("one\n");
    EXPECT_EQ(read_file(path), "old\none\n");
    EXPECT_THAT(error_of([&] { return GrowingFile(path); }), HasSubstr(path.string()));
    file.cut(4);
    file.append("two\n");
  }
  EXPECT_EQ(GrowingFile(path).size(), 8);
  EXPECT_EQ(read_file(path), "old\ntwo\n");
}

}  // namespace
}  // namespace headrace::io
