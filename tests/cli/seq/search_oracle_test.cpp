// `seq search` against the reference answers, BLAST+ and ssearch36.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <sstream>

#include "cli/seq/fixture.hpp"
#include "support/oracle.hpp"

namespace headrace::test {
namespace {

using Row = std::vector<std::string>;

std::vector<Row> rows_of(const std::string& table) {
  std::vector<Row> rows;
  std::istringstream lines(table);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    rows.emplace_back(std::istream_iterator<std::string>(words), std::istream_iterator<std::string>());
  }
  return rows;
}

// Each test runs on the CPU and on the GPU.
class SearchAnswers : public ShellTest, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    HEADRACE_NEED_DATA(data_path("seq"));
    if (GetParam() == "gpu") {
      HEADRACE_NEED_GPU();
    }
    output_of(fmt::format("ln -s '{}' data", std::filesystem::absolute(data_path("seq")).string()));
  }

  std::string table(std::string_view line, std::string_view columns) const {
    return output_of(
        fmt::format("headrace seq search {} --device {} --outfmt '6 {}'", line, GetParam(), columns));
  }

  // BLAST may miss the best alignment of a pair. Where it has found it, the figures must be the same.
  void expect_blasts_figures(std::string_view blast, std::string_view ours,
                             double evalue_tolerance = 0) const {
    constexpr std::string_view columns = "qseqid sseqid score evalue bitscore qlen slen";
    constexpr std::string_view place = "frames qstart qend sstart send";
    std::map<Row, Row> exact;
    for (const Row& row : rows_of(
             table(fmt::format("{} --top all --evalue 100", ours), fmt::format("{} {}", columns, place)))) {
      exact[{row[0], row[1]}] = row;
    }
    int same_score = 0;
    int same_place = 0;
    for (const Row& row :
         rows_of(output_of(fmt::format("{} -max_hsps 1 -outfmt '6 {} {}'", blast, columns, place)))) {
      const Row& own = exact[{row[0], row[1]}];
      ASSERT_EQ(own.size(), row.size()) << row[0] << ' ' << row[1];
      if (own[2] == row[2] && own[7] == row[7]) {
        EXPECT_NEAR(std::stod(own[3]), std::stod(row[3]), evalue_tolerance * std::stod(row[3]));
        EXPECT_EQ(Row(own.begin() + 4, own.begin() + 7), Row(row.begin() + 4, row.begin() + 7));
        ++same_score;
        same_place += std::equal(own.begin() + 7, own.end(), row.begin() + 7) ? 1 : 0;
      }
    }
    EXPECT_GE(same_score, 10) << blast;
    EXPECT_GE(same_place, same_score * 0.8) << blast;
  }

  void write_blast_inputs() const {
    write("proteins.faa", read_file(source_path("examples/seq/proteins.faa")));
    output_of(R"(tail -n +2 data/mt_human.fa | tr -d '\n' | fold -w 301 | awk 'NR % 3 == 0' > pieces &&
                 rev pieces | tr ACGT TGCA | cat pieces - | awk '{ print ">read" NR; print }' > reads.fa &&
                 tail -n +2 data/mt_orang.fa | tr -d '\n' | fold -w 5500 | awk '{ print ">part" NR; print }' > dna.fa &&
                 makeblastdb -in proteins.faa -dbtype prot && makeblastdb -in dna.fa -dbtype nucl)");
  }
};

INSTANTIATE_TEST_SUITE_P(, SearchAnswers, testing::Values("cpu", "gpu"),
                         [](const auto& each) { return each.param; });

constexpr std::string_view sample = "data/prot_queries.fa.gz data/prot_db.fa.gz --evalue inf";

// Without optimisation these would take minutes.
#ifdef NDEBUG
TEST_P(SearchAnswers, TheFiveBestWithTheirAlignments) {
  EXPECT_EQ(table(fmt::format("{} --top 5", sample), "qseqid sseqid score qstart qend sstart send cigar"),
            output_of("tail -n +2 data/prot_top5.tsv | cut -f 1,3-8,10"));
}

TEST_P(SearchAnswers, EveryScore) {
  std::map<Row, std::string> scores;
  for (const Row& row : rows_of(table(fmt::format("{} --top all", sample), "qseqid sseqid score"))) {
    scores[{row[0], row[1]}] = row[2];
  }
  const std::vector<Row> targets = rows_of(output_of("gzip -dc data/prot_db.fa.gz | grep '^>' | cut -c 2-"));
  const std::vector<Row> expected = rows_of(output_of("gzip -dc data/prot_scores.tsv.gz | tr , ' '"));
  ASSERT_EQ(expected.size(), 17);
  for (const Row& line : expected) {
    Row found{line[0]};
    for (const Row& target : targets) {
      found.push_back(scores.try_emplace({line[0], target[0]}, "0").first->second);
    }
    EXPECT_EQ(found, line);
  }
}

TEST_P(SearchAnswers, TheWholeDatabase) {
  const std::string database = "/usr/share/doc/mmseqs2/example-data/DB.fasta.gz";
  if (!std::filesystem::exists(database)) {
    GTEST_SKIP() << "mmseqs2-examples is not installed";
  }
  write("hits", table(fmt::format("data/prot_queries.fa.gz {} --evalue inf --top all", database),
                      "qseqid sseqid score"));
  EXPECT_EQ(output_of(R"(awk -v OFS='\t' 'function show() { print query, sum, ten, first }
                         $1 != query { if (query) show(); query = $1; first = $2; ten = sum = $3; rank = 1; next }
                         { sum += $3; if (++rank <= 10) ten = ten "," $3 } END { show() }' hits)"),
            output_of("tail -n +2 data/prot_fulldb.tsv"));
}

TEST_P(SearchAnswers, AScoreBeyondSixteenBits) {
  EXPECT_EQ(table("data/prot_long.fa data/prot_long.fa", "score cigar"), "41963\t8081=\n");
}
#endif

TEST_P(SearchAnswers, EvaluesAreBlastps) {
  HEADRACE_NEED_ORACLE("blastp");
  write_blast_inputs();
  const std::string blastp = "blastp -query proteins.faa -db proteins.faa -comp_based_stats 0";
  expect_blasts_figures(blastp, "proteins.faa proteins.faa");
  expect_blasts_figures(blastp + " -matrix PAM70 -gapopen 10 -gapextend 1",
                        "proteins.faa proteins.faa --matrix PAM70 --gap-open 10");
  expect_blasts_figures(blastp + " -matrix BLOSUM45 -gapopen 14 -gapextend 2",
                        "proteins.faa proteins.faa --matrix BLOSUM45 --gap-open 14 --gap-extend 2");
}

TEST_P(SearchAnswers, TranslatedHitsAreBlastxsAndTblastns) {
  HEADRACE_NEED_ORACLE("blastx");
  write_blast_inputs();
  const std::string plain = " -comp_based_stats 0 -seg no -sum_stats false";
  expect_blasts_figures("blastx -query reads.fa -db proteins.faa" + plain,
                        "reads.fa proteins.faa --translate");
  // tblastn may take the length of another frame of the target, which differs by a letter.
  expect_blasts_figures("tblastn -query proteins.faa -db dna.fa -db_gencode 2" + plain,
                        "proteins.faa dna.fa --translate --genetic-code 2", 0.01);
}

TEST_P(SearchAnswers, DnaHitsAreBlastns) {
  HEADRACE_NEED_ORACLE("blastn");
  write_blast_inputs();
  const std::string blastn = "blastn -task blastn -query reads.fa -db dna.fa -dust no";
  expect_blasts_figures(blastn, "reads.fa dna.fa");
  expect_blasts_figures(blastn + " -reward 1 -penalty -3 -gapopen 3 -gapextend 2",
                        "reads.fa dna.fa --match 1 --mismatch 3 --gap-open 3");
}

TEST_P(SearchAnswers, ScoresAreSsearchs) {
  HEADRACE_NEED_ORACLE("ssearch36");
  write("proteins.faa", read_file(source_path("examples/seq/proteins.faa")));
  write("query.faa", read_file(source_path("examples/seq/query.faa")));
  EXPECT_EQ(table("query.faa proteins.faa --evalue inf", "score"),
            output_of("ssearch36 -q -p -s BL62 -f -11 -g -1 -z -1 -b 12 -d 12 -m 10 query.faa proteins.faa | "
                      "awk '$2 == \"sw_score:\" { print $3 }' | sort -nr"));
}

}  // namespace
}  // namespace headrace::test
