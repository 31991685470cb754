#include <fmt/core.h>
#include <gmock/gmock.h>

#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "cli/json.hpp"
#include "cli/shell.hpp"
#include "headrace/core/devices.hpp"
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

TEST_F(Usage, VersionIsTheLibrarysAndThenTheFeatures) {
  const std::string text = output_of("headrace --version");
  EXPECT_THAT(text, StartsWith("headrace " + std::string(version()) + "\nModules:"));
  EXPECT_THAT(text, HasSubstr("(here " + describe_cpu().vector_target + ")\n"));
  EXPECT_THAT(text, testing::ContainsRegex("\nCompression: +zlib [0-9].*, bzip2 [0-9.]+, xz [0-9.]+\n"));
  EXPECT_EQ(output_of("headrace devices --version"), text);
  EXPECT_THAT(output_of("HEADRACE_MPI_PLUGIN=none headrace --version"), HasSubstr("MPI plug-in:    none\n"));
  EXPECT_THAT(output_of("HEADRACE_MPI_PLUGIN=/dev/null headrace --version"),
              HasSubstr("plug-in:    /dev/null\n"));
}

TEST_F(Usage, VersionAgreesWithTheDevices) {
  const std::string text = output_of("headrace --version --json");
  EXPECT_EQ(output_of("headrace --json --version"), text);
  const Json built(text);
  const Json devices(output_of("headrace devices --json"));
  EXPECT_EQ(built.text("version"), version());
  EXPECT_EQ(built.text("vector_target"), devices.text("cpu/vector_target"));
  EXPECT_EQ(built["cuda_version"], devices["cuda/runtime_version"]);
  EXPECT_EQ(built["cuda_version"] != "null",
            built.has("code_architectures/0") || built.has("ptx_architectures/0"));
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
    EXPECT_EQ(lines_of(help + R"( | grep -E '^  (--?[A-Za-z_]+, )?--[a-z0-9-]+ [A-Z]')").size(),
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

TEST_F(Usage, WhatWasMeantIsGuessed) {
  std::vector<std::pair<std::string, std::string>> cases{{"device", "headrace devices"},
                                                         {"DEVICES", "headrace devices"},
                                                         {"version", "headrace --version"},
                                                         {"--verison", "--version"},
                                                         {"devices --thraeds=2", "--threads"},
                                                         {"devices --max-mem 1G", "--max-memory"},
                                                         {"devices -quiet", "--quiet"},
                                                         {"devices --device gup", "gpu"},
                                                         {"devices --device tpu", "cpu' or 'gpu"},
                                                         {"completion bsah", "bash"}};
  if (output_of("headrace --help").find("seq align") != std::string::npos) {
    cases.insert(cases.end(), {{"seq algin a b", "headrace seq align"},
                               {"sqe align a b", "headrace seq align"},
                               {"sqe serch", "headrace seq search"},
                               {"sqe", "headrace seq"},
                               {"align a b", "headrace seq align"},
                               {"seq-align", "headrace seq align"},
                               {"seq devices", "headrace devices"},
                               {"seq align --mode Globl", "global"},
                               {"seq align --preset embos", "emboss"},
                               {"seq align --free-ends none,qurey-end", "query-end"}});
  }
  for (const auto& [words, meant] : cases) {
    EXPECT_TRUE(fails_with(run("headrace " + words), 2, "; did you mean '" + meant + "'?\n")) << words;
  }
}

TEST_F(Usage, NothingIsGuessedWhenNothingIsNear) {
  for (const char* words : {"banana", "x", "''", "devices --fast", "devices -z", "devices --device abacus",
                            "devices --threads many", "completion powershell"}) {
    const Finished finished = run(std::string("headrace ") + words);
    EXPECT_EQ(finished.status, 2) << words;
    EXPECT_THAT(finished.errors, testing::Not(HasSubstr("did you mean")));
  }
}

// Flags are set in order, so a complaint about the last shows that the first was accepted.
TEST_F(Usage, EveryChoiceThatIsOfferedIsTaken) {
  int choices = 0;
  for (const std::string& command : commands()) {
    const std::string offered = "headrace __complete" + command + " {} | tail -n +3 | cut -f 1";
    for (const std::string& flag : lines_of(fmt::format(fmt::runtime(offered), "--"))) {
      for (const std::string& choice :
           lines_of(fmt::format(fmt::runtime(offered), flag + "=") + " | head -n 8")) {
        const std::string line = fmt::format("headrace{} {}={} --threads 0", command, flag, choice);
        EXPECT_TRUE(fails_with(run(line), 2, "--threads: '0'")) << line;
        ++choices;
      }
    }
  }
  EXPECT_GE(choices, 8);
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
