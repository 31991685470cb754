// `seq align` on input that it streams: `--zip`, and many queries against few targets.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <string>

#include "cli/seq/fixture.hpp"

namespace headrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class AlignZip : public AlignTest {
 protected:
  /// Reads of unequal lengths, so that the two files' batches do not end together.
  void write_reads(unsigned count) const {
    std::string queries;
    std::string targets;
    const std::string genome = random_bases(count + 100, 1);
    for (unsigned index = 0; index < count; ++index) {
      const std::string read = genome.substr(index + 10, 20 + index % 9);
      queries += fmt::format("@q{}\n{}\n+\n{}\n", index, read, std::string(read.size(), 'I'));
      targets += fmt::format(">t{}\n{}\n", index, genome.substr(index, 90));
    }
    write("reads.fq", queries);
    write("windows.fa", targets);
  }
};

TEST_F(AlignZip, GivesEachPairAsItIsAlone) {
  const std::string other = ">q2\nGATTACAGGCTC\n";
  write("q2.fa", other);
  write("t2.fa", ">t2\nGAGCCAGTAATC\n");
  write("a.fa", read("query.fa") + other);
  write("b.fa", read("target.fa") + read("t2.fa"));
  for (const std::string flags :
       {"", "--strand both --score-only", "--mode global --format fasta", "--format pair"}) {
    EXPECT_EQ(align_output("--zip a.fa b.fa " + flags), align_output("query.fa target.fa " + flags) +
                                                            (flags == "--format pair" ? "\n" : "") +
                                                            align_output("q2.fa t2.fa " + flags));
  }
  EXPECT_EQ(align_output("--zip query.fa target.fa"), align_output("query.fa target.fa"));
}

TEST_F(AlignZip, KeepsPairsTogetherOverManyBatchesAndFromPipes) {
  constexpr unsigned count = 6000;
  write_reads(count);
  std::string expected;
  for (unsigned index = 0; index < count; ++index) {
    expected +=
        fmt::format("q{0}\t{1}\t0\t{1}\t+\tt{0}\t90\t10\t{2}\t{1}\t{1}\t255\tAS:i:{3}\tNM:i:0\tcg:Z:{1}=\n",
                    index, 20 + index % 9, 30 + index % 9, 2 * (20 + index % 9));
  }
  EXPECT_TRUE(align_output("--zip reads.fq windows.fa --max-memory 2M --threads 3") == expected);
  EXPECT_TRUE(align_output("--zip - <(gzip -c windows.fa) --threads 1 < reads.fq") == expected);
}

TEST_F(AlignZip, OnTheGpuPrintsWhatTheCpuDoes) {
  HEADRACE_NEED_GPU();
  write_reads(100'000);
  const std::string line = "--zip reads.fq windows.fa --mode global --strand both --format sam --device ";
  const std::string expected = align_output(line + "cpu");
  EXPECT_TRUE(align_output(line + "gpu") == expected);
  EXPECT_TRUE(align_output(line + "gpu+cpu") == expected);
}

TEST_F(AlignZip, RefusesUnequalCountsAndGivesBoth) {
  write_records("a.fa", 5000, 10);
  write_records("b.fa", 3, 10);
  EXPECT_TRUE(
      fails_with(align("--zip a.fa b.fa -o out.paf --max-memory 2M"), 2, "a.fa has 5000 and b.fa has 3"));
  EXPECT_TRUE(fails_with(align("--zip query.fa b.fa -o out.paf"), 2, "query.fa has 1 and b.fa has 3"));
  EXPECT_THAT(files(), ElementsAre("a.fa", "b.fa", "query.fa", "target.fa"));
}

TEST_F(AlignZip, RefusesWhatCannotGoWithIt) {
  write("empty.fa", "");
  EXPECT_TRUE(fails_with(align("--zip query.fa empty.fa"), 2, "empty.fa: there are no sequences"));
  EXPECT_TRUE(fails_with(align("--zip query.fa target.fa --format vcf"), 2, "does not suit zipped pairs"));
  EXPECT_TRUE(fails_with(align("--zip query.fa target.fa --query-region q"), 2, "cannot go with --zip"));
  EXPECT_TRUE(fails_with(run("mkfifo pipe; headrace seq align --zip pipe pipe"), 2, "cannot be read twice"));
}

TEST_F(AlignZip, WritesSamWithAWholeHeaderAndLegalNames) {
  write("a.fq",
        "@r\nGATTACAG\n+\n12345678\n@r\nCCTGTAAT\n+\n12345678\n@x@y\nCCCC\n+\n1234\n@z\nGATT\n+\n1234\n");
  write("b.fa", ">t\nGATTACAGG\n>t\nGATTACAGG\n>u\n\n>v\nGATT\n");
  const Finished finished = align("--zip a.fq <(cat b.fa) --format sam --strand both | grep -v ^@PG");
  EXPECT_EQ(finished.output,
            "@HD\tVN:1.6\tSO:unsorted\tGO:query\n@SQ\tSN:t\tLN:9\n@SQ\tSN:t_2\tLN:9\n@SQ\tSN:v\tLN:4\n"
            "r\t0\tt\t1\t255\t8=\t*\t0\t0\tGATTACAG\t12345678\tAS:i:16\tNM:i:0\n"
            "r\t16\tt_2\t2\t255\t8=\t*\t0\t0\tATTACAGG\t87654321\tAS:i:16\tNM:i:0\n"
            "x_y\t4\t*\t0\t0\t*\t*\t0\t0\tCCCC\t1234\tAS:i:0\n"
            "z\t0\tv\t1\t255\t4=\t*\t0\t0\tGATT\t1234\tAS:i:8\tNM:i:0\n");
  EXPECT_THAT(finished.errors, HasSubstr("changed 1 target name"));
  EXPECT_TRUE(
      fails_with(run("TMPDIR=missing headrace seq align --zip a.fq b.fa -o out.sam"), 3, "set TMPDIR"));
}

TEST_F(AlignZip, CountsPairsAndCellsInTheJson) {
  write_reads(20);
  const Json json = align_json("--zip reads.fq windows.fa --no-prune");
  EXPECT_EQ(json["pairs"], "20");
  EXPECT_EQ(json["cells"], std::to_string(90 * (20 * 20 + 36 + 36 + 1)));
  EXPECT_EQ(json["score"] + json.text("query") + json.text("target"), "56q8t8");
  EXPECT_EQ(json.text("alignments/19/target"), "t19");
}

TEST_F(AlignZip, LeavesAVeryLongListOutOfTheJson) {
  write_records("a.fa", 320, 4);
  const Finished finished = align("a.fa a.fa --json");
  EXPECT_THAT(finished.output, HasSubstr("\"alignments\":null"));
  EXPECT_THAT(finished.errors, HasSubstr("give --output"));
  EXPECT_THAT(align("a.fa a.fa --json -o out.paf").errors, Not(HasSubstr("give --output")));
}

TEST_F(AlignZip, EndsWhenItsReaderDoesThoughItsInputGoesOn) {
  const std::string endless = "<(yes $'>r\\nGATTACAGGCTC')";
  EXPECT_EQ(output_of(fmt::format("headrace seq align --zip {0} {0} | head -1 | cut -f1,2", endless)),
            "r\t12\n");
}

TEST_F(AlignZip, AllAgainstAllStreamsQueriesToTheSameResult) {
  write_reads(5000);
  write_records("few.fa", 3, 40);
  EXPECT_TRUE(align_output("- few.fa --max-memory 2M < reads.fq") == align_output("reads.fq few.fa"));
}

}  // namespace
}  // namespace headrace::test
