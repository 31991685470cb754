#include "headrace/seq/patterns.hpp"

#include <gmock/gmock.h>

#include "support/oracle.hpp"

namespace headrace::seq {
namespace {

using test::error_of;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

SequenceFile parse(const std::string& text) {
  return read_patterns(io::Input::from_memory("list.txt", text));
}

Record listed(const std::string& letters) {
  return {.name = letters, .letters = letters};
}

TEST(PatternFile, WithoutHeadersHasAPatternOnEachLine) {
  const SequenceFile file = parse("\xEF\xBB\xBF# 5'->3', @lab\r\n GATTACA\xC2\xA0\r\n\r\n; more\n\tgtyat*");
  EXPECT_THAT(file.records, ElementsAre(listed("GATTACA"), listed("gtyat*")));
  EXPECT_THAT(file.notes, ElementsAre(HasSubstr("each line is a pattern")));
  EXPECT_THAT(parse("GATTACA\n").notes, IsEmpty());
}

TEST(PatternFile, MayHaveLinesOfAnyLength) {
  const std::string letters(300'000, 'A');
  EXPECT_THAT(parse(letters + '\n' + std::string(300'000, ' ') + "\nC\n").records,
              ElementsAre(listed(letters), listed("C")));
}

TEST(PatternFile, WithHeadersIsFastaOrFastq) {
  EXPECT_THAT(parse("# guides\n\n>a\nGATT\nACA\n").records,
              ElementsAre(Record{.name = "a", .letters = "GATTACA"}));
  EXPECT_THAT(parse("@b\nGT\n+\n12\n").records,
              ElementsAre(Record{.name = "b", .letters = "GT", .quality = "12"}));
}

TEST(PatternFile, NamesTheLineOfAFault) {
  for (const auto& [text, message] : {std::pair{"", "list.txt: there are no sequences"},
                                      {"# none\n\n", "list.txt: there are no sequences"},
                                      {"ACGT\n\nname ACGT\n", "list.txt:3: ' ' is not a sequence letter"},
                                      {"ACGT\n>late\nACGT\n", "list.txt:2: '>' is not a sequence letter"},
                                      {"<html>\n", "list.txt:1: this looks like HTML"}}) {
    EXPECT_THAT(error_of([&] { parse(text); }), HasSubstr(message));
  }
}

}  // namespace
}  // namespace headrace::seq
