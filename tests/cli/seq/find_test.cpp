#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>
#include <string>

#include "cli/json.hpp"
#include "cli/seq/fixture.hpp"
#include "cli/shell.hpp"
#include "support/oracle.hpp"

namespace headrace::test {
namespace {

const std::string header = "record\tpattern\tstrand\tstart\tend\tdistance\n";

class FindCommand : public ShellTest {
 protected:
  FindCommand() {
    write("text.fa", ">one first\nCCGATT\nACACC\n>two\nCCCCCC\n>three\nTGTTATCC\n");
    write("patterns.fa", ">word a description\nGATTACA\n");
  }
};

TEST_F(FindCommand, WritesTsvBedAndRecords) {
  EXPECT_EQ(output_of("headrace seq find -p GATTACA text.fa"), header + "one\tGATTACA\t+\t3\t9\t0\n");
  EXPECT_EQ(output_of("headrace seq find -f patterns.fa -k 1 text.fa"),
            header + "one\tword\t+\t3\t9\t0\nthree\tword\t-\t1\t7\t1\n");
  EXPECT_EQ(output_of("headrace seq find -f patterns.fa -k 1 --strand reverse --format bed text.fa"),
            "three\t0\t7\tword\t1\t-\n");
  EXPECT_EQ(output_of("headrace seq find -f patterns.fa text.fa -o hits.bed.gz && gunzip < hits.bed.gz"),
            "one\t2\t9\tword\t0\t+\n");
  EXPECT_EQ(output_of("headrace seq find -f patterns.fa -k1 --format records text.fa"),
            ">one first\nCCGATTACACC\n>three\nTGTTATCC\n");
}

TEST_F(FindCommand, ReadsSeveralFilesAndKeepsFastq) {
  write("reads.fq", "@a x\ngattacaa\n+\n01234567\n@b\nTTTT\n+\n####\n");
  EXPECT_EQ(output_of("gzip < reads.fq | headrace seq find -p GATTACA --format records text.fa - text.fa"),
            ">one first\nCCGATTACACC\n@a x\ngattacaa\n+\n01234567\n>one first\nCCGATTACACC\n");
  const Json json(
      output_of("headrace seq find -p GATTACA -p TTT -f patterns.fa --json --device cpu text.fa reads.fq"));
  EXPECT_EQ(json["patterns"], "3");
  EXPECT_EQ(json["records"], "5");
  EXPECT_EQ(json["letters"], "37");
  EXPECT_EQ(json["hits"], "6");
  EXPECT_EQ(json["matching_records"], "3");
  EXPECT_EQ(json.text("alphabet"), "nucleotide");
  EXPECT_EQ(json.text("device"), "cpu");
}

TEST_F(FindCommand, ProteinsHaveOneStrandAndNoAmbiguity) {
  write("protein.fa", ">p\nMKLVNACGTEEPFQILRACGT\n");
  EXPECT_EQ(output_of("headrace seq find -p NACGT protein.fa"), header + "p\tNACGT\t+\t5\t9\t0\n");
}

TEST_F(FindCommand, OutputEndsWithAWholeLineAfterBadInput) {
  const Finished finished =
      run("(echo '>a'; yes CCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCGATTACA | head -n 60000; echo AC1) | "
          "headrace seq find -p GATTACA --max-memory 16M --threads 2 -");
  EXPECT_EQ(finished.status, 2);
  EXPECT_TRUE(finished.output.ends_with("\t0\n"));
}

TEST_F(FindCommand, TakesAListOfPatterns) {
  write("list.txt", "# words\r\nGATTACA \r\n\r\nGTTAT\r\n");
  EXPECT_EQ(output_of("headrace seq find --quiet -f list.txt text.fa"),
            header + "one\tGATTACA\t+\t3\t9\t0\nthree\tGTTAT\t+\t2\t6\t0\n");
  EXPECT_TRUE(fails_with(run("headrace seq find -p list.txt text.fa"), 2, "give -f"));
}

TEST_F(FindCommand, WarnsOfFilesThatDoNotGoTogether) {
  write("dna.fa", ">d\nCCGATTACACCGGATTACATTTGACCAGGACGATCGACTAGC\n");
  write("protein.fa", ">p\nMKLVNACGTEEPFQILRACGT\n");
  write("reads.fq", "@a\nGATTACA\n+\n0123456\n");
  for (const auto& [words, warning] : {std::pair{"dna.fa protein.fa", "protein.fa looks like protein"},
                                       {"dna.fa reads.fq --format records", "may be mixed"},
                                       {"reads.fq -o hits.fa", "the output is FASTQ"},
                                       {"dna.fa -o hits.fq.gz", "the output is FASTA"}}) {
    EXPECT_NE(output_of(std::string("headrace seq find -p GATTACA 2>&1 ") + words).find(warning),
              std::string::npos)
        << words;
  }
}

TEST_F(FindCommand, ExitsWithOneIfNothingMatches) {
  const Finished finished = run("headrace seq find -p AGAGAG text.fa");
  EXPECT_EQ(finished.status, 1);
  EXPECT_EQ(finished.output, header);
}

TEST_F(FindCommand, RefusesBadUsageAndInput) {
  write("empty.fa", "");
  write("hollow.fa", ">full\nACGT\n>hollow\n");
  EXPECT_TRUE(fails_with(run("headrace seq find text.fa"), 2, "give the patterns"));
  EXPECT_TRUE(fails_with(run("headrace seq find -p ACGT"), 2, "FILE is missing"));
  EXPECT_TRUE(fails_with(run("headrace seq find -p '' text.fa"), 2, "empty"));
  EXPECT_TRUE(fails_with(run("headrace seq find -f hollow.fa text.fa"), 2, "the pattern hollow is empty"));
  EXPECT_TRUE(fails_with(run("headrace seq find -p ACG -k 3 text.fa"), 2, "longer than K"));
  EXPECT_TRUE(fails_with(run("headrace seq find -p ACG -k -1 text.fa"), 2, "not a whole number"));
  EXPECT_TRUE(fails_with(run("headrace seq find -p 'AC[GT]' text.fa"), 2, "'['"));
  EXPECT_TRUE(fails_with(run("headrace seq find -p ACG text.fa absent.fa"), 2, "absent.fa"));
  EXPECT_TRUE(fails_with(run("headrace seq find -p ACG empty.fa"), 2, "no sequences"));
  EXPECT_TRUE(fails_with(run("headrace seq find -f - - < text.fa"), 2, "only once"));
  EXPECT_TRUE(fails_with(run("headrace seq find -f patterns.fa text.fa -o patterns.fa"), 2, "patterns.fa"));
}

TEST_F(FindCommand, AFloodEndsWithItsReaderAndOnCtrlC) {
  const std::string endless = "<(echo '>r'; yes AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA 2>/dev/null)";
  const Finished cut = run("headrace seq find -p AAAAAA -k 1 " + endless + " | head -n 2");
  EXPECT_EQ(cut.output, header + "r\tAAAAAA\t+\t1\t6\t0\n");
  EXPECT_EQ(cut.errors, "");

  Process process = start("exec headrace seq find -p AAAAAA -k 1 -o /dev/null " + endless);
  process.await_start();
  process.send(SIGINT);
  EXPECT_EQ(process.wait().status, 130);
}

TEST_F(FindCommand, AgreesWithSeqkit) {
  HEADRACE_NEED_ORACLE("seqkit");
  write("genome.fa", fmt::format(">a\n{}\n>b\n{}\n", random_bases(30000, 1), random_bases(9000, 2)));
  write("plain.fa", ">x\nACGTTGCA\n>y\nAAAAAAA\n>z\nGAATTC\n");
  write("degenerate.fa", ">x\nACNNTGYA\n>y\nWWWSSSRRK\n");
  const auto compare = [&](std::string_view ours, std::string_view theirs) {
    const std::string expected =
        output_of(fmt::format("seqkit locate {} genome.fa | tail -n +2 | cut -f 1,2,4-6 | sort", theirs));
    EXPECT_GT(expected.size(), 100);
    EXPECT_EQ(output_of(fmt::format("headrace seq find {} genome.fa | tail -n +2 | cut -f 1-5 | sort", ours)),
              expected);
  };
  compare("-f plain.fa", "-f plain.fa");
  compare("-f degenerate.fa --algorithm wu-manber", "-f degenerate.fa -d");
  compare("-f plain.fa -k 1 --hamming", "-f plain.fa -m 1");
}

TEST_F(FindCommand, EveryDevicePrintsTheSame) {
  HEADRACE_NEED_GPU();
  write("genome.fa", fmt::format(">a\n{}\n>b\n{}\n", random_bases(9000000, 1), random_bases(9000, 2)));
  for (const char* const flags :
       {"-p ACGTTGCAT", "-p ACGTTGCATRCCA -k 2", "-p ACGTTGCATRCCA -k 4 --hamming --report best"}) {
    const auto digest = [&](std::string_view device) {
      return output_of(
          fmt::format("headrace seq find {} --device {} genome.fa -o hits && cksum < hits", flags, device));
    };
    EXPECT_EQ(digest("gpu"), digest("cpu")) << flags;
    EXPECT_EQ(digest("gpu+cpu"), digest("cpu")) << flags;
  }
}

}  // namespace
}  // namespace headrace::test
