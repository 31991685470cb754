#include "headrace/seq/hit_table.hpp"

#include <gmock/gmock.h>

#include "support/oracle.hpp"

namespace headrace::seq {
namespace {

using test::error_of;
using testing::HasSubstr;

Hit sample_hit() {
  return {.query = {.header = "q one\ttwo", .length = 10, .begin = 1, .end = 8, .letters = "ACGTTAC"},
          .target = {.header = "t", .length = 100, .frame = -1, .begin = 20, .end = 26, .letters = "ACCAGC"},
          .score = 12.5,
          .bit_score = 20.06,
          .evalue = 0.05,
          .cigar = {{Edit::match, 2},
                    {Edit::mismatch, 1},
                    {Edit::insertion, 2},
                    {Edit::match, 1},
                    {Edit::deletion, 1},
                    {Edit::match, 1}},
          .positives = 5};
}

std::string row(std::string_view format, const Hit& hit, Alphabet alphabet = Alphabet::nucleotide) {
  std::string text;
  HitTable(format).append_row(hit, alphabet, text);
  return text;
}

TEST(HitTable, WritesEachColumn) {
  const Hit hit = sample_hit();
  EXPECT_EQ(row("6", hit), "q\tt\t50.000\t8\t1\t2\t2\t8\t26\t21\t0.050\t20.1\n");
  EXPECT_EQ(row(" 6  STD ", hit), row("6", hit));
  EXPECT_EQ(row("6 score cigar btop qseq sseq", hit),
            "12.5\t2=1X2I1=1D1=\t2GCT-T-1-G1\tACGTTA-C\tACC--AGC\n");
  EXPECT_EQ(row("6 qlen slen nident positive ppos gaps qcovhsp scovhsp", hit),
            "10\t100\t4\t5\t62.50\t3\t70\t6\n");
  EXPECT_EQ(row("6 frames sstrand qtitle stitle", hit), "1/-1\tminus\tq one two\tt\n");
  EXPECT_EQ(row("6 sstrand", hit, Alphabet::protein), "N/A\n");
}

TEST(HitTable, RoundsAsBlastDoes) {
  Hit hit = sample_hit();
  const auto figures = [&hit](std::optional<double> evalue, std::optional<double> bits) {
    hit.evalue = evalue;
    hit.bit_score = bits;
    return row("6 evalue bitscore", hit);
  };
  EXPECT_EQ(figures(1e-181, 123456), "0.0\t1.235e+05\n");
  EXPECT_EQ(figures(7.034e-112, 370.9), "7.03e-112\t370\n");
  EXPECT_EQ(figures(0.00091, 99.8), "0.001\t99.8\n");
  EXPECT_EQ(figures(0.456, 30), "0.46\t30.0\n");
  EXPECT_EQ(figures(8.74, 26), "8.7\t26.0\n");
  EXPECT_EQ(figures(1234.4, 9), "1234\t9.0\n");
  EXPECT_EQ(figures(std::nullopt, std::nullopt), "NA\t12.5\n");
}

TEST(HitTable, KnowsWhetherItNeedsAlignments) {
  EXPECT_TRUE(HitTable().needs_alignments());
  EXPECT_FALSE(HitTable("6 qseqid sseqid score evalue").needs_alignments());
}

TEST(HitTable, RefusesOtherFormats) {
  EXPECT_THAT(error_of([] { HitTable("6 qseqid taxon"); }),
              HasSubstr("no column 'taxon': choose from std qseqid"));
  for (const char* format : {"", "0", "qseqid", "66"}) {
    EXPECT_THAT(error_of([&] { const HitTable table(format); }), HasSubstr("does not begin with 6 or 7"));
  }
}

}  // namespace
}  // namespace headrace::seq
