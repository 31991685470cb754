// Where the result of `seq align` goes, and what is left when it cannot go there.
#include <gmock/gmock.h>

#include "cli/seq/fixture.hpp"

namespace headrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

using AlignOutput = AlignTest;

TEST_F(AlignOutput, IsPafAndNothingElseByDefault) {
  const Finished finished = align("query.fa target.fa");
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.output, StartsWith("q\t23\t0\t23\t+\tt\t21\t0\t21\t21\t23\t"));
  EXPECT_EQ(finished.errors, "");
}

TEST_F(AlignOutput, ComesInEveryFormat) {
  EXPECT_THAT(align_output("query.fa target.fa --format sam"), StartsWith("@HD"));
  EXPECT_THAT(align_output("query.fa target.fa --format VCF"), HasSubstr("\nt\t9\t.\tC\tCAA\t"));
  EXPECT_THAT(align_output("query.fa target.fa --format fasta"), testing::MatchesRegex(">q.*>t.*--.*"));
  EXPECT_THAT(align_output("query.fa target.fa --format pair"), HasSubstr("|||||||||"));
}

TEST_F(AlignOutput, InSamRecordsTheFlagsThatShapedIt) {
  EXPECT_THAT(align_output("--threads 1 --no-prune --format=sam query.fa target.fa"),
              HasSubstr("CL:headrace seq align query.fa target.fa --no-prune --format sam\n"));
}

TEST_F(AlignOutput, HasTheFormatOfItsExtensionUnlessOneIsGiven) {
  EXPECT_THAT(align_output("query.fa target.fa -o a.SAM && cat a.SAM"), StartsWith("@HD"));
  EXPECT_THAT(align_output("query.fa target.fa -o a.vcf.gz && gzip -dc a.vcf.gz"),
              StartsWith("##fileformat"));
  EXPECT_THAT(align_output("query.fa target.fa -o a.fa && cat a.fa"), StartsWith(">q"));
  EXPECT_THAT(align_output("query.fa target.fa -o a.txt && cat a.txt"), StartsWith("q\t23"));
  EXPECT_THAT(align_output("query.fa target.fa -o a.sam --format paf && cat a.sam"), StartsWith("q\t23"));
  EXPECT_TRUE(fails_with(align("query.fa target.fa -o a.bam"), 2, "samtools"));
}

TEST_F(AlignOutput, GoesOnlyToItsFileUnderJson) {
  EXPECT_EQ(align_json("query.fa target.fa --output out.paf")["score"], "33");
  EXPECT_EQ(read("out.paf"), align_output("query.fa target.fa"));
  EXPECT_THAT(files(), ElementsAre("out.paf", "query.fa", "target.fa"));
}

TEST_F(AlignOutput, MayHaveAPlot) {
  EXPECT_THAT(align_output("query.fa target.fa --plot path.svg"), StartsWith("q\t"));
  EXPECT_THAT(read("path.svg"), HasSubstr("</svg>"));
  align_json("query.fa target.fa --plot path.png");
  EXPECT_THAT(read("path.png"), StartsWith("\x89PNG"));
}

TEST_F(AlignOutput, IsCheckedBeforeAnythingIsRead) {
  EXPECT_TRUE(fails_with(align("a b -o nowhere/out.paf"), 2, "nowhere/out.paf"));
  EXPECT_TRUE(fails_with(align("a b --plot nowhere/path.svg"), 2, "nowhere/path.svg"));
  EXPECT_TRUE(fails_with(align("a b -o out.paf --plot path.gif"), 2, "path.gif"));
  EXPECT_TRUE(fails_with(align("a b -o same.svg --plot same.svg"), 2, "same.svg"));
  EXPECT_THAT(files(), ElementsAre("query.fa", "target.fa"));
}

TEST_F(AlignOutput, NeverReplacesAnInput) {
  const std::string target = read("target.fa");
  EXPECT_TRUE(fails_with(align("query.fa target.fa -o ./target.fa"), 2, "over the input"));
  EXPECT_TRUE(fails_with(align("query.fa target.fa >> target.fa"), 2, "over the input"));
  EXPECT_TRUE(fails_with(align("query.fa - -o target.fa < target.fa"), 2, "over the input"));
  EXPECT_TRUE(fails_with(align("query.fa query.fa --matrix target.fa -o target.fa"), 2, "over the input"));
  output_of("ln -s target.fa link.svg");
  EXPECT_TRUE(fails_with(align("query.fa target.fa --plot link.svg"), 2, "over the input"));
  EXPECT_EQ(read("target.fa"), target);
}

TEST_F(AlignOutput, OfAFailedRunLeavesTheOlderFile) {
  write("out.paf", "older");
  EXPECT_TRUE(fails_with(align("query.fa absent.fa -o out.paf"), 2, "absent.fa"));
  EXPECT_EQ(read("out.paf"), "older");
  EXPECT_THAT(files(), ElementsAre("out.paf", "query.fa", "target.fa"));
}

TEST_F(AlignOutput, IsNotMistakenForAClosedStream) {
  write("gapped.fa", ">q\nGATC--GCTG\n");
  EXPECT_THAT(align_output("gapped.fa target.fa -o out.paf 2>&- && cat out.paf"), StartsWith("q\t"));
  EXPECT_TRUE(fails_with(align("query.fa target.fa >&-"), 3, "standard output"));
  EXPECT_TRUE(fails_with(align("query.fa - -o out.paf <&-"), 2, "standard input"));
}

TEST_F(AlignOutput, OnAFullDiskIsAnError) {
  EXPECT_TRUE(fails_with(align("query.fa target.fa > /dev/full"), 3, "No space left"));
  EXPECT_TRUE(fails_with(align("query.fa target.fa --json > /dev/full"), 3, "No space left"));
  EXPECT_TRUE(
      fails_with(align("query.fa target.fa -o /dev/full --plot path.svg --json"), 3, "No space left"));
  EXPECT_THAT(files(), ElementsAre("query.fa", "target.fa"));
}

TEST_F(AlignOutput, ThatDoesNotFitLeavesNoPart) {
  write_records("many.fa", 20, 50);
  EXPECT_TRUE(fails_with(run("ulimit -f 1; headrace seq align many.fa many.fa -o out.paf"), 3, "out.paf"));
  EXPECT_THAT(files(), ElementsAre("many.fa", "query.fa", "target.fa"));
}

TEST_F(AlignOutput, EndsQuietlyWhenItsReaderDoes) {
  write_records("many.fa", 5000, 50);  // Far too many pairs to finish.
  const Finished finished = align("many.fa many.fa --device cpu | head -n 1");
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.output, StartsWith("r0\t50\t0\t50\t+\tr0\t"));
  EXPECT_EQ(finished.errors, "");
}

}  // namespace
}  // namespace headrace::test
