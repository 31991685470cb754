// Real sequences, against the answers of parasail, WFA2-lib, edlib and MASA-CUDAlign.
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "headrace/seq/reader.hpp"
#include "seq/align/reference.hpp"
#include "support/backends.hpp"
#include "support/files.hpp"

namespace headrace::seq::test {
namespace {

using headrace::test::data_path;
using headrace::test::genome_path;
using headrace::test::source_path;

std::string letters_in(const std::filesystem::path& path) {
  return read_sequences(path).records.front().letters;
}

/// 1-based and inclusive, as published.
std::vector<std::int64_t> ranges(const Alignment& alignment) {
  return {alignment.query_begin + 1, alignment.query_end, alignment.target_begin + 1, alignment.target_end};
}

class AlignPublished : public headrace::test::BackendTest {
 protected:
  Alignment expect_score(Mode mode, const Scoring& scoring, double score) {
    Alignment alignment = align(context(), query, target, {.mode = mode, .scoring = scoring});
    EXPECT_EQ(alignment.score, score) << to_string(scoring);
    EXPECT_EQ(rescore(alignment, query, target, scoring), score) << to_string(scoring);
    return alignment;
  }

  void expect_distance(double distance) { expect_score(Mode::global, dna(0, 1, 0, 1), -distance); }

  std::string query;
  std::string target;
};
HEADRACE_TEST_ON_ALL_BACKENDS(AlignPublished);

TEST_P(AlignPublished, Mitochondria) {
  query = letters_in(source_path("examples/seq/mt_human.fa"));
  target = letters_in(source_path("examples/seq/mt_orang.fa"));
  struct Row {
    Scoring scoring;
    double local;
    std::vector<std::int64_t> local_ranges;
    double global;
    double overlap;
    double semiglobal;
  };
  for (const Row& row : {Row{dna(1, 3, 3, 2), 6680, {597, 16569, 22, 16025}, 4582, 6679, 5533},
                         Row{dna(2, 3, 5, 2), 20288, {577, 16569, 1, 16025}, 18184, 20288, 19137},
                         Row{dna(5, 4, 12, 4), 58719, {577, 16569, 1, 16025}, 54499, 58719, 56407}}) {
    EXPECT_EQ(ranges(expect_score(Mode::local, row.scoring, row.local)), row.local_ranges);
    if (emulated()) {
      break;
    }
    expect_score(Mode::global, row.scoring, row.global);
    expect_score(Mode::overlap, row.scoring, row.overlap);
    expect_score(Mode::semiglobal, row.scoring, row.semiglobal);
  }
  expect_distance(3315);
}

TEST_P(AlignPublished, Proteins) {
  HEADRACE_NEED_DATA(data_path("seq/prot_top5.tsv"));
  std::map<std::string, std::string> proteins;
  for (const char* const file : {"seq/prot_queries.fa.gz", "seq/prot_db.fa.gz"}) {
    for (const Record& record : read_sequences(data_path(file)).records) {
      proteins[record.name] = record.letters;
    }
  }
  const Scoring scoring = Scoring::default_for(Alphabet::protein);
  std::ifstream table(data_path("seq/prot_top5.tsv"));
  int hits = 0;
  std::string line;
  std::getline(table, line);
  for (; std::getline(table, line); ++hits) {
    std::string query_name;
    std::string target_name;
    std::string cigar;
    int rank = 0;
    double local = 0;
    double global = 0;
    std::vector<std::int64_t> ends(4);
    std::istringstream(line) >> query_name >> rank >> target_name >> local >> ends[0] >> ends[1] >> ends[2] >>
        ends[3] >> global >> cigar;
    query = proteins.at(query_name);
    target = proteins.at(target_name);
    const Alignment alignment = expect_score(Mode::local, scoring, local);
    // parasail breaks ties as we do.
    EXPECT_EQ(ranges(alignment), ends) << line;
    EXPECT_EQ(to_string(alignment.cigar), cigar) << line;
    expect_score(Mode::global, scoring, global);
  }
  EXPECT_EQ(hits, 85);
}

TEST_P(AlignPublished, ProteinBeyond16Bits) {
  HEADRACE_NEED_DATA(data_path("seq/prot_long.fa"));
  query = target = letters_in(data_path("seq/prot_long.fa"));
  expect_score(Mode::local, Scoring::default_for(Alphabet::protein), 41963);
}

// Large inputs go to a real GPU and to the CPU's best vector target.
class AlignGenomes : public AlignPublished {
 protected:
  /// Whether to run what takes an optimised build about this long on one CPU core.
  static bool can_afford(int cpu_seconds) {
#ifndef NDEBUG
    cpu_seconds *= 30;
#endif
    return on_gpu() || cpu_seconds <= 20 || headrace::test::environment_flag("HEADRACE_LONG_TESTS");
  }

  static constexpr const char* too_long = "too long for this backend without HEADRACE_LONG_TESTS=1";
};
HEADRACE_TEST_ON(AlignGenomes, [] {
  std::vector<headrace::test::Backend> fast = headrace::test::backends();
  std::erase_if(fast, [](const auto& backend) { return backend.emulated || backend.vector_target != 0; });
  return fast;
}());

TEST_P(AlignGenomes, HelicobacterSlices) {
  HEADRACE_NEED_DATA(data_path("seq/hp_26695_B.fa.gz"));
  query = letters_in(data_path("seq/hp_26695_B.fa.gz"));
  target = letters_in(data_path("seq/hp_J99_B.fa.gz"));
  EXPECT_EQ(ranges(expect_score(Mode::local, dna(1, 3, 3, 2), 33581)),
            (std::vector<std::int64_t>{167, 69860, 1, 67316}));
  expect_score(Mode::global, dna(1, 3, 3, 2), 28156);
  expect_distance(12128);
}

TEST_P(AlignGenomes, HelicobacterFirst200Kilobases) {
  if (!can_afford(2)) {
    GTEST_SKIP() << too_long;
  }
  HEADRACE_NEED_DATA(genome_path("H.Pylori", "G27"));
  query = letters_in(genome_path("H.Pylori", "G27")).substr(0, 200000);
  target = letters_in(genome_path("H.Pylori", "SJM180")).substr(0, 200000);
  const Alignment alignment = expect_score(Mode::local, dna(1, 3, 3, 2), 124995);
  EXPECT_EQ(alignment.query_end, 194709);
  EXPECT_EQ(alignment.target_end, 200000);
  expect_distance(26165);
}

TEST_P(AlignGenomes, WholeHelicobacter) {
  if (!can_afford(70)) {
    GTEST_SKIP() << too_long;
  }
  HEADRACE_NEED_DATA(genome_path("H.Pylori", "G27"));
  query = letters_in(genome_path("H.Pylori", "G27"));
  target = letters_in(genome_path("H.Pylori", "SJM180"));
  const Alignment alignment = expect_score(Mode::local, dna(1, 3, 3, 2), 752082);
  EXPECT_EQ(alignment.query_end, 1652949);
  EXPECT_EQ(alignment.target_end, 1657980);
}

TEST_P(AlignGenomes, WholeEscherichia) {
  if (!can_afford(15)) {
    GTEST_SKIP() << too_long;
  }
  HEADRACE_NEED_DATA(genome_path("E.Coli", "DH1"));
  query = letters_in(genome_path("E.Coli", "MG1655-K12"));
  target = reverse_complement(letters_in(genome_path("E.Coli", "DH1")));
  std::ranges::rotate(target, target.begin() + 759331);
  expect_score(Mode::global, dna(1, 3, 3, 2), 4562849);
  expect_score(Mode::global, dna(0, 4, 6, 2), -59112);
  expect_distance(28152);
}

}  // namespace
}  // namespace headrace::seq::test
