#include "frame/parser.hpp"

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "frame/help.hpp"

namespace headrace::cli {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Parser : public testing::Test {
 protected:
  Setter log(const std::string& name) {
    return [this, name](std::string_view text) { calls_.append(name).append("=").append(text).append(";"); };
  }

  Usage usage(Arity files = Arity::any) {
    const FlagGroup own = {
        "Own",
        {{.name = "--only", .letter = 'o', .set = log("only")},
         {.name = "--hide", .letter = 'h', .set = log("hide")},
         {.name = "--size", .alias = "-os", .value = "W H", .by_default = "no", .set = log("size")},
         {.name = "--each",
          .letter = 'e',
          .value = "X",
          .by_default = "no",
          .repeats = true,
          .set = log("e")}}};
    const FlagGroup frames = {
        "Frame's",
        {{.name = "--output", .letter = 'o', .value = "X", .by_default = "no", .set = log("out")}}};
    return {.description = "", .arguments = {{"FILE", "", log("file"), files}}, .groups = {own, frames}};
  }

  std::string calls(const std::vector<std::string_view>& words, Arity files = Arity::any) {
    calls_.clear();
    EXPECT_EQ(parse(usage(files), words), Request::run);
    return calls_;
  }

 private:
  std::string calls_;
};

TEST_F(Parser, LettersCombineAndAValueMayBeAnything) {
  EXPECT_EQ(calls({"-hoefoo"}), "hide=;only=;e=foo;");
  EXPECT_EQ(calls({"-oe", "-x", "-e", "", "--each=", "--each=a=b", "-e", "--"}),
            "only=;e=-x;e=;e=;e=a=b;e=--;");
}

TEST_F(Parser, AFlagMayTakeTwoWordsAndHaveAnAlias) {
  EXPECT_EQ(calls({"--size", "-1", "-2", "a"}), "file=a;size=-1 -2;");
  EXPECT_EQ(calls({"-os", "1", "2"}), "size=1 2;");
  EXPECT_THAT([&] { calls({"--size", "1"}); }, ThrowsMessage<UsageError>("--size needs two values: W H"));
  EXPECT_THAT(help_text("job", usage()), HasSubstr("-os, --size W H"));
}

TEST_F(Parser, AFlagCountsWhereItWasLastGiven) {
  EXPECT_EQ(calls({"-o", "--output", "a", "-h", "-o", "--output=b"}), "hide=;only=;out=b;");
}

TEST_F(Parser, ArgumentsMayBeAbsentOrMany) {
  EXPECT_EQ(calls({}), "");
  EXPECT_EQ(calls({}, Arity::optional), "");
  EXPECT_EQ(calls({"a", "-o", "-", "--", "-h", "--"}), "file=a;file=-;file=-h;file=--;only=;");
  EXPECT_THAT([&] { calls({}, Arity::one_or_more); }, ThrowsMessage<UsageError>("FILE is missing"));
  EXPECT_THAT([&] { calls({"a", "b"}, Arity::optional); }, ThrowsMessage<UsageError>(HasSubstr("'b'")));
}

TEST_F(Parser, MistakesAreNamed) {
  EXPECT_THAT([&] { calls({"-oz"}); }, ThrowsMessage<UsageError>("unknown flag -z"));
  EXPECT_THAT([&] { calls({"-oe"}); }, ThrowsMessage<UsageError>("-e needs a value"));
  EXPECT_THAT([&] { calls({"--only=1"}); }, ThrowsMessage<UsageError>("--only takes no value"));
}

TEST_F(Parser, HelpShowsOnlyTheLettersThatWork) {
  const std::string help = help_text("job", usage());
  EXPECT_THAT(help, testing::StartsWith("Usage: job [FLAGS] [FILE...]\n"));
  EXPECT_THAT(help, HasSubstr("\n  -o, --only"));
  EXPECT_THAT(help, HasSubstr("\n  --output"));
  EXPECT_THAT(help, HasSubstr("\n  --help"));
}

}  // namespace
}  // namespace headrace::cli
