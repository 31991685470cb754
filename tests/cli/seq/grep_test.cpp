#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <random>
#include <string>

#include "cli/json.hpp"
#include "cli/shell.hpp"
#include "support/oracle.hpp"

namespace headrace::test {
namespace {

using testing::HasSubstr;
using namespace std::string_view_literals;

#ifdef NDEBUG
constexpr int rounds = 150;
#else
constexpr int rounds = 25;
#endif

class GrepCommand : public ShellTest {
 protected:
  GrepCommand() { write("text", "one fish\ntwo fish\n\nred-fish\r\nFishing"); }

  std::size_t below(std::size_t limit) { return random_() % limit; }

  std::string letters(std::string_view alphabet, std::size_t length) {
    std::string text(length, ' ');
    std::ranges::generate(text, [&] { return alphabet[below(alphabet.size())]; });
    return text;
  }

  void expect_as_grep(const std::string& words) const {
    const Finished ours = run("headrace seq grep " + words);
    const Finished theirs = run("LC_ALL=C grep -F -a " + words);
    EXPECT_EQ(ours.output, theirs.output) << words;
    EXPECT_EQ(ours.status, theirs.status) << words;
    EXPECT_EQ(ours.errors.empty(), theirs.errors.empty()) << words << '\n' << ours.errors;
  }

 private:
  std::mt19937_64 random_{3};
};

TEST_F(GrepCommand, AgreesWithGnuGrepOnRandomFlags) {
  HEADRACE_NEED_ORACLE("grep");
  output_of("mkdir folder");
  constexpr std::array files{" one", " one", " two", " two", " -", " missing", " folder"};
  for (int round = 0; round < rounds && !HasFailure(); ++round) {
    for (const char* const name : {"one", "two", "input"}) {
      write(name, letters("aaaAbbb  _-\r\0\xe9\n\n\n"sv, below(std::size_t{2} << below(9))));
    }
    write("patterns", letters("aaAbb -\0\n\n"sv, below(12)));
    std::string words = fmt::format("-F{}", letters("ciiwwxvoooonnbblqHh", below(5)));
    for (std::size_t count = 1 + below(3); count > 0; --count) {
      words += below(5) == 0 ? " -f patterns" : fmt::format(" -e '{}'", letters("aaaaAbbbb  _-\n", below(5)));
    }
    for (std::size_t count = below(4); count > 0; --count) {
      words += files[below(files.size())];
    }
    expect_as_grep(words + " < input");
  }
}

TEST_F(GrepCommand, AgreesWithGnuGrepInItsCorners) {
  HEADRACE_NEED_ORACLE("grep");
  write("empty", "");
  for (const char* const words :
       {"fish text",
        "-- -fish text",
        "'' text",
        "-c -f empty text missing",
        "-cv -f empty text",
        "-cv '' text",
        "-cvx '' text",
        "-w '' text",
        "$'one\\nred' text",
        "-efish -Hh text",
        "fish -hH text",
        "-c a empty",
        "-q fish missing text",
        "-q fish text missing",
        "-f missing text",
        "fish '' text",
        "-cl fish text",
        "-ow -e red -e -fish text",
        "-ow -e -a <<< -a-a",
        "-owx -e '' -e Fishing text",
        "-owx Fishing text",
        "--regexp=fish --only-matching --byte-offset --line-number --with-filename --ignore-case text",
        "--file=text --count --line-regexp --no-filename text text",
        "--silent --word-regexp Fish text",
        "--files-with-matches --invert-match fish - < text",
        "-f - text < text"}) {
    expect_as_grep(words);
  }
}

TEST_F(GrepCommand, AgreesWithTreAgrep) {
  HEADRACE_NEED_ORACLE("tre-agrep");
  for (int round = 0; round < rounds / 10; ++round) {
    write("lines", letters("aaabbbccCd \n", 3000) + '\n');
    const std::string flags =
        fmt::format("-n{} -e '{}' lines", letters("ivc", below(3)), letters("abcd ", 2 + below(8)));
    const std::size_t errors = 1 + below(3);
    const Finished ours = run(fmt::format("headrace seq grep -k {} {}", errors, flags));
    const Finished theirs = run(fmt::format("LC_ALL=C tre-agrep -k -E {} {}", errors, flags));
    ASSERT_EQ(ours.output, theirs.output) << errors << flags;
    ASSERT_EQ(ours.status, theirs.status) << errors << flags;
  }
}

TEST_F(GrepCommand, WithErrorsTakesWordsAndLinesButNotMatches) {
  EXPECT_EQ(output_of("headrace seq grep -k1 -b Fich text"), "29:Fishing\n");
  EXPECT_EQ(output_of("headrace seq grep -k1 -iwc dish text"), "3\n");
  EXPECT_EQ(output_of("headrace seq grep -k2 -x 'to dish' text"), "two fish\n");
  EXPECT_TRUE(fails_with(run("headrace seq grep -k1 -o fish text"), 2, "-o cannot be used with -k"));
  EXPECT_TRUE(fails_with(run("headrace seq grep -k -1 fish text"), 2, "--errors: '-1'"));
  EXPECT_TRUE(fails_with(run("headrace seq grep"), 2, "PATTERNS is missing"));
}

TEST_F(GrepCommand, KeepsTheFramesLongFlags) {
  const Json json(output_of("headrace seq grep --quiet --json --output found -e fish -e two text"));
  EXPECT_EQ(read("found"), "one fish\ntwo fish\nred-fish\r\n");
  EXPECT_EQ(json["selected_lines"], "3");
  EXPECT_EQ(json["patterns"], "2");
  EXPECT_TRUE(fails_with(run("headrace seq grep fish text >> text"), 2, "will not write over the input"));
}

TEST_F(GrepCommand, DecompressesAndNamesACutOffFile) {
  EXPECT_EQ(output_of("gzip -c text | headrace seq grep -b two"), "9:two fish\n");
  const Finished cut =
      run("seq 100000 | gzip | head -c 50000 > cut.gz; headrace seq grep -hx -e 7 -e 'two fish' cut.gz text");
  EXPECT_EQ(cut.status, 2);
  EXPECT_EQ(cut.output, "7\ntwo fish\n");
  EXPECT_THAT(cut.errors, HasSubstr("cut.gz: the gzip data is cut off"));
}

TEST_F(GrepCommand, WarnsOfPatternsSavedOnWindows) {
  write("patterns", "\xEF\xBB\xBFone\r\nfish\r\n");
  const Finished finished = run("headrace seq grep -f patterns text");
  EXPECT_EQ(finished.output, "red-fish\r\n");
  EXPECT_THAT(finished.errors, testing::AllOf(HasSubstr("byte-order mark"), HasSubstr("end in CR")));
}

TEST_F(GrepCommand, StopsEarlyOnAnEndlessOrSilentPipe) {
  EXPECT_EQ(output_of("timeout 20 headrace seq grep -q y < <(yes)"), "");
  EXPECT_EQ(output_of("timeout 20 headrace seq grep -l -e y -e two - text < <(yes)"),
            "(standard input)\ntext\n");
  EXPECT_EQ(output_of("headrace seq grep y < <(yes) | head -n 1"), "y\n");
  // The shell holds the pipe open, and says no more.
  const std::string silent = "exec 3<> pipe; echo y >&3; timeout 20 headrace seq grep ";
  output_of("mkfifo pipe");
  EXPECT_EQ(output_of(silent + "-q y pipe"), "");
  EXPECT_EQ(output_of(silent + "-l -e y -e two pipe text"), "pipe\ntext\n");
  EXPECT_EQ(output_of("exec 3<> pipe; timeout 20 headrace seq grep -q two text pipe"), "");
}

TEST_F(GrepCommand, PrintsALineBeforeTheNextArrives) {
  EXPECT_EQ(output_of("coproc headrace seq grep -n a; for line in a ba; do echo $line >&${COPROC[1]}; "
                      "read -t 20 -r answer <&${COPROC[0]}; echo $answer; done"),
            "1:a\n2:ba\n");
}

TEST_F(GrepCommand, IsInterruptedWhileItWaits) {
  Process process = start("mkfifo pipe; exec headrace seq grep a <> pipe");
  process.await_start();
  process.send(SIGINT);
  EXPECT_TRUE(fails_with(process.wait(), 130, "interrupted"));
}

TEST_F(GrepCommand, TakesThousandsOfFilesAndALargeOne) {
  HEADRACE_NEED_ORACLE("grep");
  output_of("seq 20000 | split -l 10 -a 3 - part");
  expect_as_grep("-n 77 part*");
  expect_as_grep("-c 77 part*");
  expect_as_grep("-l 777 part*");
  // Large enough to be read by several threads.
  output_of("seq 4500000 > large");
  EXPECT_EQ(output_of("headrace seq grep --threads 4 -nb 99999 large"), output_of("grep -nb 99999 large"));
}

}  // namespace
}  // namespace headrace::test
