#include "headrace/seq/statistics.hpp"

#include <gmock/gmock.h>

#include "headrace/seq/genetic_code.hpp"
#include "seq/align/reference.hpp"
#include "support/files.hpp"

namespace headrace::seq {
namespace {

Scoring protein(std::string_view matrix, int gap_open, int gap_extend) {
  return {SubstitutionMatrix::named(matrix), gap_open, gap_extend};
}

// As blastp 2.12 prints them for a query of 1,314 letters in prot_db.fa.
TEST(ScoreStatistics, AreBlastsForProteins) {
  const ScoreStatistics statistics = ScoreStatistics::of(protein("BLOSUM62", 11, 1)).value();
  const auto evalue = [&](std::int64_t score, std::int64_t length) {
    return statistics.evalue(score, {.query_length = 1314,
                                     .target_length = length,
                                     .database_letters = 749'806,
                                     .database_records = 1511});
  };
  EXPECT_NEAR(evalue(950, 915), 7.03e-112, 0.005e-112);
  EXPECT_NEAR(evalue(210, 1248), 9.14e-18, 0.005e-18);
  EXPECT_NEAR(evalue(55, 138), 7.2, 0.05);
  EXPECT_NEAR(statistics.bit_score(210), 85.5, 0.05);
}

TEST(ScoreStatistics, AreKnownOnlyForTheScoringsInTheTables) {
  for (const char* name : {"BLOSUM45", "BLOSUM50", "BLOSUM62", "BLOSUM90", "PAM30", "PAM70", "PAM250"}) {
    EXPECT_NE(ScoreStatistics::known_gap_costs(SubstitutionMatrix::named(name)), "") << name;
  }
  EXPECT_FALSE(ScoreStatistics::of(protein("BLOSUM62", 5, 5)));
  EXPECT_FALSE(ScoreStatistics::of(protein("BLOSUM80", 10, 1)));
  EXPECT_FALSE(ScoreStatistics::of(Scoring::preset("emboss", Alphabet::protein)));
  EXPECT_FALSE(ScoreStatistics::of(Scoring::preset("edit", Alphabet::nucleotide)));
  EXPECT_FALSE(ScoreStatistics::of(test::dna(2, 3, 0, 0)));
  EXPECT_EQ(ScoreStatistics::of(test::dna(4, 6, 10, 4))->lambda(), 0.625 / 2);
  EXPECT_NEAR(ScoreStatistics::of(test::dna(1, 3, 5, 2))->k(), 0.711, 0.001);
  EXPECT_THAT(ScoreStatistics::known_gap_costs(SubstitutionMatrix::named("PAM250")),
              testing::HasSubstr("14/2, 15/2"));
}

TEST(ScoreStatistics, KnowAMatrixByItsScores) {
  const auto path = headrace::test::data_path("seq/BLOSUM62.txt");
  HEADRACE_NEED_DATA(path);
  EXPECT_EQ(ScoreStatistics::of({SubstitutionMatrix::read(path), 11, 1})->lambda(), 0.267);
}

void expect_no_hit_below_the_floor(const ScoreStatistics& statistics, double most, std::int64_t query,
                                   std::int64_t letters) {
  const std::int64_t floor = statistics.least_useful_score(most, query, letters);
  for (std::int64_t target = 1; target < 100 * letters; target += 1 + target / 2) {
    const std::int64_t all_letters = std::max(letters, target);
    const SearchSpace space{.query_length = query,
                            .target_length = target,
                            .database_letters = all_letters,
                            .database_records = all_letters / target};
    for (std::int64_t score = std::max<std::int64_t>(floor - 8, 1); score < floor; ++score) {
      ASSERT_GT(statistics.evalue(score, space), most) << query << ' ' << target << ' ' << score;
    }
  }
}

TEST(ScoreStatistics, NoHitLiesBelowTheLeastUsefulScore) {
  for (const Scoring& scoring : {protein("BLOSUM62", 11, 1), protein("PAM30", 9, 1),
                                 protein("BLOSUM45", 16, 1), test::dna(2, 3, 5, 2), test::dna(5, 4, 8, 6)}) {
    const ScoreStatistics statistics = ScoreStatistics::of(scoring).value();
    EXPECT_GT(statistics.least_useful_score(10, 300, 10'000'000), 20);
    for (const double most : {1e-50, 1e-3, 10.0, 1e5}) {
      for (const std::int64_t query : {1, 8, 300, 30'000}) {
        expect_no_hit_below_the_floor(statistics, most, query, 1000);
        expect_no_hit_below_the_floor(statistics, most, query, 100'000'000);
      }
    }
  }
}

TEST(GeneticCode, Translates) {
  EXPECT_EQ(GeneticCode().translate("ATGgccUGGTAATGAAGAAT"), "MAW**R");
  EXPECT_EQ(GeneticCode().translate("GCNTTYTTNYTRNNNTRA?CA"), "AFXLX*X");
  EXPECT_EQ(GeneticCode(2).translate("TGAAGAATA"), "W*M");
  EXPECT_EQ(GeneticCode(11).translate(""), "");
}

TEST(GeneticCode, ReadsTheOtherStrand) {
  const std::string bases = "ACGTRYSWKMBDHVNacgtTTACATGGCYGCRTGHATDATVGCBGCKGGMCCSACWAC";
  for (const std::size_t length : {bases.size(), bases.size() - 1, bases.size() - 2}) {
    std::string amino_acids(length / 3, ' ');
    GeneticCode().translate_reverse(bases.substr(0, length), amino_acids.data());
    EXPECT_EQ(amino_acids, GeneticCode().translate(reverse_complement(bases.substr(0, length))));
  }
}

}  // namespace
}  // namespace headrace::seq
