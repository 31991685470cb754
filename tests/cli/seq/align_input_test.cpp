// What `seq align` takes, and what it refuses.
#include <gmock/gmock.h>

#include "cli/seq/fixture.hpp"

namespace headrace::test {
namespace {

using testing::HasSubstr;

using AlignInput = AlignTest;

TEST_F(AlignInput, MayBeCompressedOrPiped) {
  const std::string plain = align_output("query.fa target.fa");
  EXPECT_THAT(plain, HasSubstr("AS:i:33"));
  EXPECT_EQ(output_of("gzip -c query.fa | headrace seq align - target.fa"), plain);
  EXPECT_EQ(align_output("query.fa - < target.fa"), plain);
  EXPECT_EQ(align_output("<(cat query.fa) <(gzip -c target.fa)"), plain);
  EXPECT_EQ(output_of("cp query.fa ./-q.fa && headrace seq align -- -q.fa target.fa"), plain);
}

TEST_F(AlignInput, ThatIsNamedTwiceIsReadOnce) {
  EXPECT_THAT(output_of("cat query.fa | headrace seq align /dev/stdin /dev/stdin"), HasSubstr("cg:Z:23="));
}

TEST_F(AlignInput, ThatWasChangedOrIsDoubtfulIsWarnedOf) {
  write("gapped.fa", ">q\nGATC--GCTG\n>q\nGATC\n");
  const Finished finished = align("gapped.fa target.fa");
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.errors, testing::MatchesRegex("(headrace: warning: gapped.fa[^\n]*\n){2}"));
  EXPECT_EQ(align("gapped.fa target.fa --quiet").errors, "");
}

TEST_F(AlignInput, WithAnyBytesInANameGivesValidJson) {
  write("odd.fa", ">caf\xe9\"\\<&>\nGATC\n");
  EXPECT_EQ(align_json("odd.fa target.fa").text("query"), "caf\xef\xbf\xbd\"\\<&>");
}

TEST_F(AlignInput, ThatIsMissingOrBadIsNamed) {
  write("empty.fa", "");
  write("bad.fa", ">q\nACGT\nAC?T\n");
  EXPECT_TRUE(fails_with(align("query.fa"), 2, "TARGET is missing"));
  EXPECT_TRUE(fails_with(align("absent.fa target.fa"), 2, "absent.fa"));
  EXPECT_TRUE(fails_with(align("query.fa empty.fa"), 2, "empty.fa"));
  EXPECT_TRUE(fails_with(align("bad.fa target.fa --quiet"), 2, "bad.fa:3"));
  EXPECT_TRUE(fails_with(align("- - < query.fa"), 2, "cannot both be standard input"));
  EXPECT_TRUE(fails_with(run("gzip -c query.fa | head -c 30 > cut.gz; headrace seq align cut.gz target.fa"),
                         2, "cut.gz"));
}

TEST_F(AlignInput, OfTheWrongKindIsRefused) {
  write("protein.fa", ">p\nMKWLEFPQIL\n");
  EXPECT_TRUE(fails_with(align("query.fa protein.fa"), 2, "give --alphabet"));
  EXPECT_TRUE(fails_with(align("query.fa target.fa --preset blastp --alphabet dna"), 2,
                         "the scoring is for protein"));
  EXPECT_TRUE(
      fails_with(align("protein.fa protein.fa --matrix NUC.4.4"), 2, "the scoring is for nucleotide"));
  const auto doubtful = align("query.fa target.fa --preset blastp");
  EXPECT_EQ(doubtful.status, 0);
  EXPECT_THAT(doubtful.errors, testing::HasSubstr("are scored as amino acids"));
  EXPECT_TRUE(fails_with(align("protein.fa protein.fa --strand both"), 2, "proteins have no reverse strand"));
  EXPECT_TRUE(fails_with(align("protein.fa protein.fa --format vcf"), 2, "VCF"));
}

TEST_F(AlignInput, OutsideItsRecordIsRefused) {
  EXPECT_TRUE(fails_with(align("query.fa target.fa --query-region t:1-5"), 2, "--query-region: "));
  EXPECT_TRUE(fails_with(align("query.fa target.fa --target-region t:30-40"), 2, "--target-region: "));
}

TEST_F(AlignInput, IsNotReadIfFlagsConflict) {
  EXPECT_TRUE(fails_with(align("a b --mode local --free-ends all"), 2, "--free-ends cannot go with"));
  EXPECT_TRUE(fails_with(align("a b --matrix PAM250 --match 1"), 2, "either --matrix or --match"));
  EXPECT_TRUE(fails_with(align("a b --score-only --plot p.svg"), 2, "--plot needs the path"));
  EXPECT_TRUE(fails_with(align("a b --score-only --format sam"), 2, "the sam format needs the path"));
  EXPECT_TRUE(fails_with(align("a b --score-only -o a.vcf"), 2, "the vcf format needs the path"));
}

TEST_F(AlignInput, IsNotReadIfAValueIsBad) {
  EXPECT_TRUE(fails_with(align("a b --mode glocal"), 2, "not one of local, global, semiglobal, overlap"));
  EXPECT_TRUE(fails_with(align("a b --free-ends query-start,middle"), 2, "--free-ends: 'middle'"));
  EXPECT_TRUE(fails_with(align("a b --mismatch -3"), 2, "--mismatch: a penalty is subtracted, so write 3"));
  EXPECT_TRUE(fails_with(align("a b --gap-open=-11"), 2, "--gap-open: a penalty"));
  EXPECT_TRUE(fails_with(align("a b --gap-extend x"), 2, "--gap-extend: 'x' is not a number"));
}

TEST_F(AlignInput, NeedsAScoringThatExists) {
  EXPECT_TRUE(fails_with(align("query.fa target.fa --preset best"), 2, "'best'"));
  EXPECT_TRUE(fails_with(align("query.fa target.fa --matrix BLOSUM63"), 2, "'BLOSUM63'"));
  EXPECT_TRUE(fails_with(align("query.fa target.fa --match 1e9"), 2, "at most"));
}

TEST_F(AlignInput, IsExplainedByTheHelp) {
  EXPECT_THAT(align_output("--help"), HasSubstr("EMBOSS and parasail"));
  EXPECT_THAT(output_of("headrace seq --help"), HasSubstr("\n  align "));
  EXPECT_TRUE(fails_with(run("headrace seq"), 2, "a command is missing"));
  EXPECT_TRUE(fails_with(run("headrace seq aline a b"), 2, "Try 'headrace seq --help'"));
}

}  // namespace
}  // namespace headrace::test
