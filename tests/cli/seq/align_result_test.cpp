// What the flags of `seq align` do to its answer.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "cli/seq/fixture.hpp"
#include "headrace/seq/alphabet.hpp"

namespace headrace::test {
namespace {

using testing::HasSubstr;

std::string ranges_of(const Json& json) {
  return fmt::format("{}-{} {}-{}", json["query_start"], json["query_end"], json["target_start"],
                     json["target_end"]);
}

using AlignResult = AlignTest;

TEST_F(AlignResult, OfTheMitochondriaIsTheKnownOne) {
  copy_mitochondria();
  const Json json = align_json("query.fa target.fa");
  EXPECT_EQ(json["score"], "20288");
  EXPECT_EQ(ranges_of(json), "577-16569 1-16025");
  EXPECT_EQ(json["query_length"], "16569");
  EXPECT_EQ(json["target_length"], "16499");
  const double aligned = json.number("matches") + json.number("mismatches");
  EXPECT_EQ(aligned + json.number("insertions"), 16569 - 576);
  EXPECT_EQ(aligned + json.number("deletions"), 16025);
}

TEST_F(AlignResult, OfTheMitochondriaIsTheKnownOneInEveryMode) {
  copy_mitochondria();
  const std::string line =
      "query.fa target.fa --match 1 --mismatch 3 --gap-open 3 --gap-extend 2 --score-only ";
  EXPECT_EQ(align_json(line + "--mode local")["score"], "6680");
  EXPECT_EQ(align_json(line + "--mode global")["score"], "4582");
  EXPECT_EQ(align_json(line + "--mode semiglobal")["score"], "5533");
  EXPECT_EQ(align_json(line + "--mode overlap")["score"], "6679");
  EXPECT_EQ(align_json("query.fa target.fa --preset edit --mode global --score-only")["score"], "-3315");
}

TEST_F(AlignResult, HasAllItsFiguresAtTheTopLevel) {
  const Json json = align_json("query.fa target.fa --match 5 --mismatch 4 --gap-open 12 --gap-extend 4");
  EXPECT_EQ(json["score"], "85");
  EXPECT_EQ(json.text("query") + json.text("target") + json.text("strand"), "qt+");
  EXPECT_EQ(ranges_of(json), "1-23 1-21");
  EXPECT_THAT(json.text("cigar"), testing::AnyOf("9=2I12=", "12=2I9="));
  EXPECT_DOUBLE_EQ(json.number("identity"), 21.0 / 23);
  EXPECT_EQ(json.text("mode"), "local");
  EXPECT_EQ(json["scoring/mismatch"], "4");
  EXPECT_EQ(json["pairs"], "1");
  EXPECT_FALSE(json.has("alignments/0/score"));
  EXPECT_EQ(json.text("device"), "cpu");
  EXPECT_GE(json.number("gcups"), 23 * 21 / json.number("seconds/total") / 1e9);
  EXPECT_LE(json.number("seconds/read") + json.number("seconds/startup") + json.number("seconds/compute") +
                json.number("seconds/write"),
            json.number("seconds/total") + 1e-9);
}

TEST_F(AlignResult, ThatIsEmptyHasNoPositions) {
  write_pair("AAAA", "CCCC");
  const Json json = align_json("query.fa target.fa");
  EXPECT_EQ(json["score"], "0");
  EXPECT_EQ(ranges_of(json), "null-null null-null");
  EXPECT_EQ(json["identity"], "null");
}

TEST_F(AlignResult, FreesEachEndOnItsOwn) {
  // Each overhang that is not free costs a gap: 5 + 2 * length.
  write_pair("CCGATTACAGATTACA", "GATTACAGATTACATTT");
  EXPECT_EQ(align_json("query.fa target.fa --free-ends none")["score"], "8");
  EXPECT_EQ(align_json("query.fa target.fa --free-ends query-start")["score"], "17");
  EXPECT_EQ(align_json("query.fa target.fa --free-ends target-end")["score"], "19");
  EXPECT_EQ(align_json("target.fa query.fa --free-ends target-start")["score"], "17");
  EXPECT_EQ(align_json("target.fa query.fa --free-ends query-end")["score"], "19");
  EXPECT_EQ(align_json("query.fa target.fa --free-ends query-start,target-end")["score"], "28");
  EXPECT_EQ(align_json("--free-ends query-start --free-ends target-end query.fa target.fa")["score"], "28");
  EXPECT_EQ(align_json("query.fa target.fa --free-ends all")["score"], "28");
  EXPECT_EQ(align_json("query.fa target.fa --mode semiglobal --free-ends query-start")["score"], "28");
}

TEST_F(AlignResult, SaysWhichEndsWereFreed) {
  const std::string line = "query.fa target.fa --free-ends target-end,query-start";
  EXPECT_EQ(align_json(line).text("free_ends"), "query-start,target-end");
  EXPECT_THAT(align_output(line + " --format pair"), HasSubstr("global, free ends query-start,target-end\n"));
  EXPECT_EQ(align_json("query.fa target.fa --mode global")["free_ends"], "null");
}

TEST_F(AlignResult, FollowsPresetsAndWhatReplacesTheirParts) {
  // 21 matches and a gap of 2.
  EXPECT_EQ(align_json("query.fa target.fa --preset blastn")["score"], "33");
  EXPECT_EQ(align_json("query.fa target.fa --gap-open 0")["score"], "38");
  EXPECT_EQ(align_json("query.fa target.fa --preset emboss")["score"], "94.5");
  EXPECT_EQ(align_json("query.fa target.fa --preset emboss --gap-open 10")["score"], "94");
  EXPECT_EQ(align_json("query.fa target.fa --match 1.25 --gap-extend 0.125")["score"], "21");
  EXPECT_EQ(align_json("query.fa target.fa --matrix nuc.4.4")["score"], "96");
}

TEST_F(AlignResult, ThatCanOnlyScoreZeroIsWarnedOf) {
  EXPECT_THAT(align("query.fa target.fa --preset edit").errors, HasSubstr("give --mode global"));
  EXPECT_EQ(align("query.fa target.fa --preset edit --mode global").errors, "");
  EXPECT_EQ(align("query.fa target.fa --preset edit --match 1").errors, "");
}

TEST_F(AlignResult, FollowsAMatrixFile) {
  write("matrix.txt", "# a comment\n  A C G T\nA 9 -9 -9 -9\nC -9 1 -9 -9\nG -9 -9 1 -9\nT -9 -9 -9 1\n");
  EXPECT_EQ(align_json("query.fa target.fa --matrix matrix.txt --mode global")["score"], "52");
}

TEST_F(AlignResult, OfProteinsIsByBlosum62) {
  write_pair("MKWLEF", "MKWLEF");
  const Json json = align_json("query.fa target.fa");
  EXPECT_EQ(json["score"], "36");
  EXPECT_EQ(json.text("scoring/matrix"), "BLOSUM62");
  EXPECT_EQ(json["scoring/gap_open"], "11");
}

TEST_F(AlignResult, FollowsTheAlphabetThatIsGiven) {
  write_pair("GATTACA", "GATTACA");
  EXPECT_EQ(align_json("query.fa target.fa --alphabet auto")["score"], "14");
  EXPECT_EQ(align_json("query.fa target.fa --alphabet protein")["score"], "37");
  EXPECT_EQ(align_json("query.fa target.fa --preset blastp")["score"], "37");
  write_pair("MKWRDHA", "MKWRDHA");
  EXPECT_EQ(align_json("query.fa target.fa")["score"], "44");
  EXPECT_EQ(align_json("query.fa target.fa --alphabet dna")["score"], "2");
}

TEST_F(AlignResult, ThatRestsOnAGuessedAlphabetIsWarnedOf) {
  write_pair("GSGSGSGSGS", "GSGSGSGSGS");
  EXPECT_THAT(align("query.fa target.fa").errors, HasSubstr("are taken as nucleotide"));
  EXPECT_THAT(align("query.fa target.fa --preset emboss").errors, HasSubstr("are taken as nucleotide"));
  EXPECT_EQ(align("query.fa target.fa --alphabet protein").errors, "");
  EXPECT_EQ(align("query.fa target.fa --matrix BLOSUM62").errors, "");
  write_pair("GATTACA", "GATNACA");
  EXPECT_EQ(align("query.fa target.fa").errors, "");
}

TEST_F(AlignResult, OfRegionsIsInTheAlphabetOfTheirRecords) {
  write_pair("MEFLGATTACAPQ", "MEFLGATTACAPQ");
  EXPECT_EQ(align_json("query.fa target.fa --query-region q:5-11 --target-region t:5-11")["score"], "37");
}

TEST_F(AlignResult, IsFoundOnTheOtherStrandOrWarnedOf) {
  const std::string target = random_bases(2000, 1);
  write_pair(seq::reverse_complement(target.substr(500, 1000)), target);
  EXPECT_THAT(align("query.fa target.fa").errors, HasSubstr("warning: the reverse complement of q"));
  EXPECT_EQ(align("query.fa target.fa --quiet").errors, "");
  EXPECT_EQ(align("target.fa target.fa").errors, "");
  EXPECT_EQ(align("query.fa target.fa --strand both").errors, "");
  const Json json = align_json("query.fa target.fa --strand both");
  EXPECT_EQ(json.text("strand"), "-");
  EXPECT_EQ(ranges_of(json), "1-1000 501-1500");
  EXPECT_EQ(ranges_of(align_json("query.fa target.fa --strand both --score-only")), "1-null null-1500");
}

TEST_F(AlignResult, OfRegionsIsInTheCoordinatesOfWholeRecords) {
  const std::string letters = random_bases(300, 2);
  write("two.fa", fmt::format(">first\nACGT\n>second\n{}\n", letters));
  write_pair(seq::reverse_complement(letters), letters);
  const Json json = align_json("two.fa target.fa --query-region second:101-200 --target-region t:151-300");
  EXPECT_EQ(json["pairs"], "1");
  EXPECT_EQ(ranges_of(json), "151-200 151-200");
  EXPECT_EQ(json["query_length"], "300");
  EXPECT_EQ(ranges_of(align_json("query.fa target.fa --query-region q:11-60 --strand both")),
            "11-60 241-290");
}

TEST_F(AlignResult, WithoutAPathGivesOnlyWhatIsKnown) {
  const Json json = align_json("query.fa target.fa --score-only");
  EXPECT_EQ(json["score"], "33");
  EXPECT_EQ(ranges_of(json), "null-23 null-21");
  EXPECT_EQ(json["cigar"], "null");
  EXPECT_EQ(json["matches"], "null");
  EXPECT_EQ(ranges_of(align_json("query.fa target.fa --score-only --mode global")), "1-23 1-21");
  EXPECT_EQ(ranges_of(align_json("query.fa target.fa --score-only --mode semiglobal")), "1-23 null-21");
}

TEST_F(AlignResult, IsTheSameWhenEveryCellIsComputed) {
  copy_mitochondria();
  const Json whole = align_json("query.fa target.fa --mode global --no-prune");
  const Json pruned = align_json("query.fa target.fa --mode global");
  EXPECT_EQ(whole["cigar"], pruned["cigar"]);
  EXPECT_GE(whole.number("cells"), 16569.0 * 16499);
}

TEST_F(AlignResult, OfSeveralRecordsIsTheBestAndTheList) {
  write("query.fa", ">a\nAAAAAAAA\n>b\nCCCCCCCC\n");
  write("target.fa", ">x\nAAA\n>y\nCCCCC\n>z\nCCCCC\n");
  const Json json = align_json("query.fa target.fa");
  EXPECT_EQ(json["pairs"], "6");
  EXPECT_EQ(json["score"] + json.text("query") + json.text("target"), "10by");
  std::string listed;
  for (int pair = 0; pair < 6; ++pair) {
    const std::string entry = fmt::format("alignments/{}/", pair);
    listed += json.text(entry + "query") + json.text(entry + "target") + json[entry + "score"] + ' ';
  }
  EXPECT_EQ(listed, "ax6 ay0 az0 bx0 by10 bz10 ");
}

class AlignBytes : public AlignTest, public testing::WithParamInterface<const char*> {
 protected:
  AlignBytes() {
    const std::string repeats = random_bases(700, 3) + std::string(40, 'A') + random_bases(700, 3);
    write_records("many.fa", 3, 150);
    write("query.fa", fmt::format(">q\n{0}ACACACAC{0}\n>empty\n{1}", repeats, read("many.fa")));
    write("target.fa", fmt::format(">t\nGG{0}ACAC{0}{0}\n{1}", repeats, read("many.fa")));
  }

  std::string output_with(std::string_view flags) const {
    return align_output(fmt::format("query.fa target.fa {} {}", GetParam(), flags));
  }
};

TEST_P(AlignBytes, AreTheSameAtAnyThreadCount) {
  const std::string serial = output_with("--device cpu --threads 1");
  EXPECT_NE(serial, "");
  EXPECT_EQ(output_with("--device cpu --threads 3"), serial);
}

TEST_P(AlignBytes, AreTheSameOnTheGpu) {
  HEADRACE_NEED_GPU();
  EXPECT_EQ(output_with("--device gpu"), output_with("--device cpu"));
}

INSTANTIATE_TEST_SUITE_P(Flags, AlignBytes,
                         testing::Values("", "--score-only", "--no-prune --strand both --format sam",
                                         "--mode global --format vcf", "--mode semiglobal --format pair",
                                         "--mode overlap --preset emboss --format fasta"));

TEST_F(AlignResult, OfTheMitochondriaOnTheGpuIsThatOnTheCpu) {
  HEADRACE_NEED_GPU();
  copy_mitochondria();
  const Json json = align_json("query.fa target.fa --device gpu -o gpu.paf");
  EXPECT_EQ(json.text("device"), "gpu:0");
  EXPECT_EQ(json["score"], "20288");
  EXPECT_EQ(read("gpu.paf"), align_output("query.fa target.fa --device cpu"));
}

}  // namespace
}  // namespace headrace::test
