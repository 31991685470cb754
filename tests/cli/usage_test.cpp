#include <gmock/gmock.h>

#include <sstream>
#include <string>
#include <vector>

#include "cli/shell.hpp"
#include "headrace/core/version.hpp"

namespace headrace::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class Usage : public ShellTest {
 protected:
  std::vector<std::string> lines_of(std::string_view line) const {
    std::istringstream text(output_of(line));
    std::vector<std::string> lines;
    for (std::string next; std::getline(text, next);) {
      lines.push_back(next);
    }
    return lines;
  }

  std::vector<std::string> commands() const {
    return lines_of(R"(headrace --help | sed -n '/^Commands:/,/^$/p' | grep -o '^  [a-z]\+\( [a-z]\+\)\?')");
  }
};

TEST_F(Usage, VersionIsTheLibrarys) {
  const std::string expected = "headrace " + std::string(version()) + "\n";
  EXPECT_EQ(output_of("headrace --version"), expected);
  EXPECT_EQ(output_of("headrace devices --version"), expected);
}

TEST_F(Usage, EveryHelpFitsTheScreenAndEndsWithAnExample) {
  ASSERT_THAT(commands(), testing::Contains("  devices"));
  for (const std::string& command : commands()) {
    const std::vector<std::string> help = lines_of("headrace " + command + " --help");
    EXPECT_THAT(help, testing::Each(testing::SizeIs(testing::Le(100))));
    EXPECT_THAT(help.back(), StartsWith("  headrace" + command.substr(1)));
  }
  EXPECT_EQ(output_of("headrace help"), output_of("headrace --help"));
  EXPECT_THAT(lines_of("headrace -h").back(), StartsWith("  headrace "));
}

TEST_F(Usage, EveryFlagWithAValueStatesItsDefault) {
  for (const std::string& command : commands()) {
    const std::string help = "headrace " + command + " --help";
    EXPECT_EQ(lines_of(help + R"( | grep -E '^  (-., )?--[a-z-]+ [A-Z]')").size(),
              lines_of(help + R"( | tr -s ' \n' ' ' | grep -o '(default: [^)]')").size())
        << command;
  }
}

TEST_F(Usage, WithoutACommandTheCommandsAreListed) {
  const Finished finished = run("headrace");
  EXPECT_TRUE(fails_with(finished, 2, "a command is missing"));
  EXPECT_THAT(finished.errors, HasSubstr("devices"));
}

TEST_F(Usage, MistakesAreNamed) {
  EXPECT_TRUE(fails_with(run("headrace device"), 2, "there is no command 'headrace device'"));
  EXPECT_TRUE(fails_with(run("headrace --json devices"), 2, "a command must come before --json"));
  EXPECT_TRUE(fails_with(run("headrace devices --fast 1"), 2, "unknown flag --fast"));
  EXPECT_TRUE(fails_with(run("headrace devices all"), 2, "unexpected argument 'all'"));
  EXPECT_TRUE(fails_with(run("headrace devices --threads"), 2, "--threads needs a value"));
  EXPECT_TRUE(fails_with(run("headrace devices --fast"), 2, "Try 'headrace devices --help'"));
}

TEST_F(Usage, BadValuesOfCommonFlagsAreNamed) {
  EXPECT_TRUE(fails_with(run("headrace devices --threads 0"), 2, "--threads: '0'"));
  EXPECT_TRUE(fails_with(run("headrace devices --threads=2.5"), 2, "--threads: '2.5'"));
  EXPECT_TRUE(fails_with(run("headrace devices --device tpu"), 2, "--device: "));
  EXPECT_TRUE(fails_with(run("headrace devices --max-memory lots"), 2, "--max-memory: 'lots'"));
  EXPECT_TRUE(fails_with(run("headrace devices -o ''"), 2, "--output: the value is empty"));
  EXPECT_TRUE(fails_with(run("headrace devices --json -o -"), 2, "--output must name a file"));
}

TEST_F(Usage, AFlagGivenTwiceTakesItsLastValue) {
  output_of("headrace devices --device cpu -o first -o second");
  EXPECT_THAT(files(), testing::ElementsAre("second"));
}

TEST_F(Usage, HelpThatCannotBeWrittenIsAnError) {
  EXPECT_TRUE(fails_with(run("headrace --help > /dev/full"), 3, "standard output"));
}

}  // namespace
}  // namespace headrace::test
