#include "headrace/seq/scoring.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "support/oracle.hpp"

namespace headrace::seq {
namespace {

using test::error_of;
using testing::HasSubstr;

constexpr std::string_view residues = "ABCDEFGHIJKLMNOPQRSTUVWXYZ*";

std::vector<int> scores_of(const SubstitutionMatrix& matrix) {
  std::vector<int> scores;
  for (const char query : residues) {
    for (const char target : residues) {
      scores.push_back(matrix.knows(query) && matrix.knows(target) ? matrix.score(query, target)
                                                                   : max_score_magnitude);
    }
  }
  return scores;
}

SubstitutionMatrix matrix_from(std::string_view text) {
  const test::TemporaryDirectory folder;
  return SubstitutionMatrix::read(folder.write("matrix.txt", text));
}

TEST(SubstitutionMatrix, Blosum62IsTheClassicTable) {
  const auto path = test::data_path("seq/BLOSUM62.txt");
  HEADRACE_NEED_DATA(path);
  EXPECT_EQ(scores_of(SubstitutionMatrix::named("blosum62")), scores_of(SubstitutionMatrix::read(path)));
}

TEST(SubstitutionMatrix, BuiltInTablesEqualThoseOfEmboss) {
  const std::filesystem::path folder = "/usr/share/EMBOSS/data";
  if (!std::filesystem::exists(folder)) {
    GTEST_SKIP() << "the package emboss-data is not installed";
  }
  for (const std::string& name : SubstitutionMatrix::names()) {
    if (name != "BLOSUM100") {  // EMBOSS lacks it.
      EXPECT_EQ(scores_of(SubstitutionMatrix::named(name)),
                scores_of(SubstitutionMatrix::read(folder / ("E" + name))))
          << name;
    }
  }
}

TEST(SubstitutionMatrix, MissingLettersScoreAsTheirStandIns) {
  const auto protein = SubstitutionMatrix::named("BLOSUM62");
  EXPECT_EQ(protein.score('U', 'c'), protein.score('X', 'C'));
  EXPECT_FALSE(protein.is_match('U', 'X'));
  EXPECT_FALSE(protein.is_match('U', 'T'));
  const auto nucleotide = SubstitutionMatrix::named("EDNAFULL");
  EXPECT_EQ(nucleotide.alphabet(), Alphabet::nucleotide);
  EXPECT_EQ(nucleotide.score('u', 'T'), 5);
  EXPECT_TRUE(nucleotide.is_match('u', 'T'));
  for (const char stranger : {'E', '-', '\n', '\xC1'}) {
    EXPECT_FALSE(nucleotide.knows(stranger));
  }
}

TEST(SubstitutionMatrix, AmbiguityMatchesOnlyUnderEditDistance) {
  const auto uniform = Scoring::default_for(Alphabet::nucleotide).matrix;
  EXPECT_EQ(uniform.score('a', 'A'), 2);
  EXPECT_EQ(uniform.score('N', 'N'), -3);
  EXPECT_FALSE(uniform.is_match('R', 'R'));
  const auto identity = Scoring::preset("edit", Alphabet::nucleotide).matrix;
  EXPECT_EQ(identity.score('N', 'n'), 0);
  EXPECT_EQ(identity.score('N', 'A'), -1);
  EXPECT_TRUE(identity.is_match('N', 'N'));
}

TEST(SubstitutionMatrix, FileRowsAreQueryLettersInAnyOrder) {
  const auto matrix = matrix_from("# comment\r\n\r\n  a  c\r\nc -1 +2.0\r\na  3 -40 # another\r\n");
  EXPECT_EQ(matrix.score('A', 'C'), -40);
  EXPECT_EQ(matrix.score('C', 'A'), -1);
  EXPECT_EQ(matrix.score('C', 'C'), 2);
  EXPECT_FALSE(matrix.knows('G'));
  EXPECT_EQ(matrix.name(), "matrix.txt");
}

TEST(SubstitutionMatrix, FileErrorsGiveLineAndCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "there is no matrix"},
      {">name\nACGT\n", ":1: expected a letter"},
      {"A A\n", ":1: there are two columns for A"},
      {"A C\nA 1\n", ":2: the row for A has 1 scores"},
      {"A C\nA 1 2\n", ":2: the file ends without a row for C"},
      {"A C\nA 1 2\nA 1 2\n", ":3: there are two rows for A"},
      {"A C\nG 1 2\n", ":2: there is a row for G but no column"},
      {"A\nA 1.5\n", ":2: '1.5' is not a whole number"},
      {"A\nA 1000001\n", ":2: '1000001' is not a whole number"}};
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(error_of([&] { matrix_from(text); }), HasSubstr(message));
  }
}

TEST(Scoring, Presets) {
  const auto described = [](std::string_view name, Alphabet alphabet) {
    return to_string(Scoring::preset(name, alphabet));
  };
  EXPECT_EQ(described("blastn", Alphabet::nucleotide), "match 2, mismatch 3, gap open 5, gap extend 2");
  EXPECT_EQ(described("blastp", Alphabet::protein), "BLOSUM62, gap open 11, gap extend 1");
  EXPECT_EQ(described("emboss", Alphabet::nucleotide), "NUC.4.4, gap open 9.5, gap extend 0.5");
  EXPECT_EQ(described("edit", Alphabet::protein), "match 0, mismatch 1, gap open 0, gap extend 1");
  EXPECT_EQ(Scoring::preset("emboss", Alphabet::protein).matrix.score('W', 'W'), 22);
}

TEST(Scoring, FractionsChooseTheScale) {
  const Scoring scoring = make_scoring({.match = 1.5, .gap_extend = 0.2}, Alphabet::nucleotide);
  EXPECT_EQ(scoring.scale, 10);
  EXPECT_EQ(scoring.matrix.score('A', 'A'), 15);
  EXPECT_EQ(scoring.matrix.score('A', 'C'), -30);
  EXPECT_EQ(scoring.gap_open, 50);
  EXPECT_EQ(scoring.gap_extend, 2);
}

TEST(Scoring, ChoicesReplacePartsOfAPreset) {
  const Scoring emboss =
      make_scoring({.preset = "emboss", .matrix = "pam250", .gap_open = 0.25}, Alphabet::protein);
  EXPECT_EQ(to_string(emboss), "PAM250, gap open 0.25, gap extend 0.5");
  EXPECT_EQ(emboss.matrix.score('W', 'W'), 17 * emboss.scale);
  EXPECT_TRUE(
      make_scoring({.preset = "edit", .mismatch = 2}, Alphabet::nucleotide).matrix.is_match('N', 'N'));
  EXPECT_EQ(make_scoring({.matrix = "BLOSUM45"}, Alphabet::nucleotide).gap_open, 11);
  EXPECT_EQ(make_scoring({.match = 1, .mismatch = 1}, Alphabet::protein).matrix.score('W', 'W'), 1);
}

TEST(Scoring, BadChoicesSayWhatIsWrong) {
  const auto error_for = [](const ScoringChoices& choices) {
    return error_of([&] { make_scoring(choices, Alphabet::protein); });
  };
  EXPECT_THAT(error_for({.preset = "blastx"}), HasSubstr("choose blastn"));
  EXPECT_THAT(error_for({.matrix = "BLOSUM63"}), HasSubstr("neither a file nor a matrix"));
  EXPECT_THAT(error_for({.matrix = "PAM30", .match = 1}), HasSubstr("not both"));
  EXPECT_THAT(error_for({.match = 1}), HasSubstr("give both"));
  EXPECT_THAT(error_for({.match = 1, .mismatch = -3}), HasSubstr("zero or more"));
  EXPECT_THAT(error_for({.gap_open = std::nan("")}), HasSubstr("zero or more"));
  EXPECT_THAT(error_for({.gap_open = 0.0001}), HasSubstr("three decimals"));
  EXPECT_THAT(error_for({.gap_open = 1e30}), HasSubstr("at most 1000000"));
  EXPECT_THAT(error_for({.gap_open = 600'000, .gap_extend = 0.5}), HasSubstr("at most 500000"));
}

}  // namespace
}  // namespace headrace::seq
