#include "headrace/seq/find.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <random>
#include <set>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>

#include "headrace/io/line_reader.hpp"
#include "headrace/seq/reader.hpp"
#include "seq/match/approximate_reference.hpp"
#include "support/backends.hpp"
#include "support/files.hpp"
#include "support/oracle.hpp"

namespace headrace::seq {

void PrintTo(const Match& match, std::ostream* stream) {
  *stream << fmt::format("record {} pattern {}{} [{}, {}) distance {}", match.record, match.pattern,
                         match.reverse ? '-' : '+', match.begin, match.end, match.distance);
}

namespace {

using match::LetterRule;
using match::Metric;
using test::random_letters;
using testing::ElementsAre;
using testing::HasSubstr;
using Records = std::vector<Record>;

#ifdef NDEBUG
constexpr int rounds = 40;
#else
constexpr int rounds = 8;
#endif

/// The last of a run of equal distances between higher ones, looking back no further than 64 ends.
bool is_minimum(const std::vector<int>& distances, std::int64_t end) {
  std::int64_t before = end - 1;
  while (before >= end - 64 && distances[before] == distances[end]) {
    --before;
  }
  return (end + 1 == std::ssize(distances) || distances[end + 1] > distances[end]) &&
         (before < end - 64 || distances[before] > distances[end]);
}

void add_reference_matches(const std::string& probe, std::string_view text, const FindOptions& options,
                           Match match, std::vector<Match>& all) {
  const LetterRule rule =
      options.alphabet == Alphabet::protein ? LetterRule::ignore_case : LetterRule::nucleotide;
  const std::vector<int> distances =
      test::reference_distances(probe, text, rule, options.hamming ? Metric::hamming : Metric::edit);
  for (match.end = 1; match.end < std::ssize(distances); ++match.end) {
    match.distance = distances[match.end];
    const bool any_end = options.report != FindReport::minima || options.hamming || match.distance == 0;
    if (match.distance <= options.errors && (any_end || is_minimum(distances, match.end))) {
      match.begin = match.end - (options.hamming ? std::ssize(probe)
                                                 : test::reference_stretch(probe, text.substr(0, match.end),
                                                                           rule, match.distance));
      all.push_back(match);
    }
  }
}

std::vector<Match> reference_find(const Records& patterns, const Records& records,
                                  const FindOptions& options) {
  std::vector<Match> all;
  for (int record = 0; record < std::ssize(records); ++record) {
    for (int pattern = 0; pattern < std::ssize(patterns); ++pattern) {
      std::vector<Match> matches;
      const std::string& letters = patterns[pattern].letters;
      if (options.strand != FindStrand::reverse) {
        add_reference_matches(letters, records[record].letters, options,
                              {.record = record, .pattern = pattern}, matches);
      }
      if (options.strand != FindStrand::forward && options.alphabet != Alphabet::protein) {
        add_reference_matches(reverse_complement(letters), records[record].letters, options,
                              {.record = record, .pattern = pattern, .reverse = true}, matches);
      }
      const auto best = std::ranges::min_element(matches, {}, &Match::distance);
      std::ranges::copy_if(matches, std::back_inserter(all), [&](const Match& match) {
        return options.report != FindReport::best || match.distance == best->distance;
      });
    }
  }
  std::ranges::sort(all, {}, [](const Match& match) {
    return std::tuple(match.record, match.end, match.pattern, match.reverse);
  });
  return all;
}

/// Cuts its batches at random, and sometimes after every letter.
class RaggedSource final : public RecordSource {
 public:
  RaggedSource(const Records& records, unsigned seed) : list_(records), random_(seed) {}

  bool next_batch(RecordBatch& batch, const BatchLimits& limits) override {
    BatchLimits ragged = limits;
    ragged.letters = 1 + static_cast<std::int64_t>(random_() % (random_() % 2 == 0 ? 3 : 400));
    return list_.next_batch(batch, ragged);
  }
  std::string name() const override { return list_.name(); }
  std::optional<std::int64_t> expected_letters() const override { return std::nullopt; }

 private:
  RecordList list_;
  std::mt19937 random_;
};

struct Case {
  Records patterns;
  Records records;
  FindOptions options;
};

Case random_case(std::mt19937& random) {
  constexpr std::array<std::array<std::string_view, 2>, 5> alphabets{
      {{"ACGT", "ACGT"},
       {"ACGTACGTACGTacguNRYSWKMBDHV", "ACGTACGTacgtuUNR"},
       {"ACGTRY", "ACGT"},
       {"AAAAAAT", "AAAAAAAAAT"},
       {"ACDEFGNRTUacd*", "ACDEFGNRTUacd*"}}};
  const auto kind = random() % alphabets.size();
  Case made{.options = {.errors = static_cast<int>(random() % 3 == 0 ? 0 : random() % 5),
                        .hamming = random() % 4 == 0,
                        .strand = static_cast<FindStrand>(random() % (kind == 4 ? 2 : 3)),
                        .report = static_cast<FindReport>(random() % 3),
                        .algorithm = static_cast<FindAlgorithm>(random() % 4),
                        .alphabet = kind == 4 ? Alphabet::protein : Alphabet::nucleotide}};
  if (made.options.algorithm == FindAlgorithm::wu_manber) {
    made.options.errors = 0;
  }
  for (auto count = 1 + random() % 5; count > 0; --count) {
    const auto length = made.options.errors + 1 + random() % (random() % 4 == 0 ? 90 : 14);
    made.patterns.push_back({.name = "p", .letters = random_letters(random, length, alphabets[kind][0])});
  }
  for (auto count = 1 + random() % 6; count > 0; --count) {
    std::string letters =
        random_letters(random, random() % (random() % 2 == 0 ? 12 : 900), alphabets[kind][1]);
    for (const Record& pattern : made.patterns) {
      test::plant(random, random() % 2 == 0 ? pattern.letters : reverse_complement(pattern.letters),
                  static_cast<int>(random() % (made.options.errors + 1)), Metric::edit, letters);
    }
    made.records.push_back({.name = fmt::format("r{}", made.records.size()), .letters = letters});
  }
  return made;
}

class FindTest : public test::BackendTest {
 protected:
  static std::vector<Match> find_in(Context& context, const Case& given, RecordSource& source) {
    std::vector<Match> all;
    const FindSummary summary =
        find(context, given.patterns, source, given.options,
             [&](std::span<const Match> matches) { all.insert(all.end(), matches.begin(), matches.end()); });
    std::set<std::int64_t> matching;
    for (const Match& match : all) {
      matching.insert(match.record);
    }
    EXPECT_EQ(summary.records, std::ssize(given.records));
    EXPECT_EQ(summary.matches, std::ssize(all));
    EXPECT_EQ(summary.matching_records, std::ssize(matching));
    return all;
  }

  /// `START-END:DISTANCE` for each match of one pattern on the forward strand.
  std::string ends_of(const std::string& pattern, const std::string& text, FindOptions options) {
    options.strand = FindStrand::forward;
    std::string ends;
    for (const Match& match : find(context(), Records{{.name = "p", .letters = pattern}},
                                   Records{{.name = "r", .letters = text}}, options)) {
      ends += fmt::format("{}{}-{}:{}", ends.empty() ? "" : " ", match.begin + 1, match.end, match.distance);
    }
    return ends;
  }
};
HEADRACE_TEST_ON_ALL_BACKENDS(FindTest);

TEST_P(FindTest, AgreesWithTheReferenceHoweverTheRecordsAreCut) {
  std::mt19937 random(static_cast<unsigned>(GetParam().name.size()));
  for (int round = 0; round < (emulated() ? rounds / 4 : rounds); ++round) {
    SCOPED_TRACE(round);
    const Case given = random_case(random);
    const std::vector<Match> expected = reference_find(given.patterns, given.records, given.options);
    ASSERT_EQ(find(context(), given.patterns, given.records, given.options), expected);
    RaggedSource ragged(given.records, round);
    ASSERT_EQ(find_in(context(), given, ragged), expected);

    std::string matching;
    for (int index = 0; index < std::ssize(given.records); ++index) {
      if (std::ranges::binary_search(expected, index, {}, &Match::record)) {
        matching += fmt::format(">r{}\n{}\n", index, given.records[index].letters);
      }
    }
    RaggedSource again(given.records, round);
    std::string written;
    find(context(), given.patterns, again, given.options, FindFormat::records,
         [&](std::string_view text) { written += text; });
    ASSERT_EQ(written, matching);
  }
}

TEST_P(FindTest, ReportsDipsPlateausAndOverlaps) {
  EXPECT_EQ(ends_of("GATTACA", "CCGATTACACC", {.errors = 1, .report = FindReport::all}),
            "3-8:1 3-9:0 3-10:1");
  EXPECT_EQ(ends_of("GATTACA", "CCGATTACACC", {.errors = 1}), "3-9:0");
  EXPECT_EQ(ends_of("GATTACA", "CCGATTACTCC", {.errors = 1}), "3-9:1");
  EXPECT_EQ(ends_of("GATTACA", "CCATTACACC", {.errors = 1}), "2-8:1");
  EXPECT_EQ(ends_of("GATTACA", "GATTTCACCGATTACA", {.errors = 1, .report = FindReport::best}), "10-16:0");
  for (const int errors : {0, 1}) {
    EXPECT_EQ(ends_of("AAAA", "AAAAAA", {.errors = errors}), "1-4:0 2-5:0 3-6:0");
  }
  EXPECT_EQ(ends_of("AAAA", "AAAAAC", {.errors = 1, .hamming = true}), "1-4:0 2-5:0 3-6:1");
}

TEST_P(FindTest, AShoulderIsAMatchOnlyFarFromItsDip) {
  for (const std::size_t shoulder : {64, 65}) {
    // The distance is 0 once, and then 1 for as long as the As go on.
    const Case given{.patterns = {{.name = "p", .letters = "CAAAA"}},
                     .records = {{.name = "r", .letters = "CAAAA" + std::string(shoulder, 'A')}},
                     .options = {.errors = 1, .strand = FindStrand::forward}};
    for (unsigned seed = 0; seed < 8; ++seed) {
      RaggedSource ragged(given.records, seed);
      EXPECT_EQ(find_in(context(), given, ragged).size(), shoulder == 64 ? 1 : 2);
    }
  }
}

TEST_P(FindTest, OnlyAPatternsNMatchesAnNInTheText) {
  EXPECT_EQ(ends_of("ACNGT", "ACNGTACRGT", {}), "1-5:0 6-10:0");
  EXPECT_EQ(ends_of("ACRGT", "ACNGTACRGTacagu", {}), "11-15:0");
  EXPECT_EQ(ends_of("ACAGT", "ACNGT", {.errors = 1}), "1-5:1");
}

TEST_P(FindTest, AFloodIsWholeInLittleMemory) {
  const std::size_t length = std::size_t{100} * rounds * (emulated() ? 1 : 4);
  Case given{.patterns = {{.name = "a", .letters = "AAAAAAAA"}, {.name = "b", .letters = "TTTTTTTG"}},
             .records = {{.name = "r", .letters = std::string(length, 'A') + "CAAAAAAA"},
                         {.name = "s", .letters = std::string(length, 'T')}}};
  ContextOptions options = context_options();
  options.max_memory = 1 << 20;
  Context small(options);
  for (const FindOptions& flood :
       {FindOptions{}, FindOptions{.errors = 2, .report = FindReport::all}, FindOptions{.errors = 2},
        FindOptions{.errors = 2, .report = FindReport::best}}) {
    given.options = flood;
    RecordList list(given.records);
    ASSERT_EQ(find_in(small, given, list), reference_find(given.patterns, given.records, flood));
  }
}

/// The rows of a table of reference answers, with only those columns, in order.
std::vector<std::string> published_rows(std::string_view name, const std::vector<int>& columns) {
  io::LineReader lines{io::Input(test::data_path(name))};
  std::vector<std::string> rows;
  while (const std::optional<std::string_view> line = lines.next()) {
    std::istringstream stream{std::string(*line)};
    const std::vector<std::string> fields{std::istream_iterator<std::string>(stream), {}};
    rows.emplace_back();
    for (const int column : columns) {
      rows.back() += fields.at(column) + " ";
    }
  }
  rows.erase(rows.begin());
  std::ranges::sort(rows);
  return rows;
}

/// As pattern, strand, end and distance. Each pattern's header gives its errors.
std::vector<std::string> approximate_rows(Context& context, const Records& patterns, const Records& records,
                                          FindAlgorithm algorithm) {
  std::vector<std::string> rows;
  for (const Record& pattern : patterns) {
    const FindOptions options{.errors = std::stoi(pattern.description.substr(2)),
                              .report = FindReport::all,
                              .algorithm = algorithm};
    for (const Match& match : find(context, {&pattern, 1}, records, options)) {
      rows.push_back(
          fmt::format("{} {} {} {} ", pattern.name, match.reverse ? '-' : '+', match.end, match.distance));
    }
  }
  std::ranges::sort(rows);
  return rows;
}

Records published_records(std::string_view name) {
  return read_sequences(test::data_path(name)).records;
}

TEST_P(FindTest, FindsThePublishedApproximateHits) {
  HEADRACE_NEED_DATA(test::data_path("seq"));
  for (const FindAlgorithm algorithm : {FindAlgorithm::myers, FindAlgorithm::filter}) {
    EXPECT_EQ(approximate_rows(context(), published_records("seq/approx_patterns.fa"),
                               published_records("seq/hp_26695_B.fa.gz"), algorithm),
              published_rows("seq/approx_hits.tsv.gz", {0, 2, 4, 5}));
  }
}

TEST_P(FindTest, FindsThePublishedPrimerSites) {
  const std::filesystem::path path = test::genome_path("E.Coli", "MG1655-K12");
  HEADRACE_NEED_DATA(test::data_path("seq"));
  HEADRACE_NEED_DATA(path);
  Records genome = read_sequences(path).records;
  std::vector<std::string> expected = published_rows("seq/primers_16s_hits.tsv.gz", {0, 2, 4, 5});
  const Records primers = published_records("seq/primers_16s.fa");
  if (!emulated() && rounds > 10) {
    EXPECT_EQ(find(context(), primers, genome).size(), 4 * 7);
    EXPECT_EQ(approximate_rows(context(), primers, genome, FindAlgorithm::fastest), expected);
    return;
  }
  // The first of the seven operons.
  constexpr std::size_t start_length = 230000;
  genome.front().letters.resize(start_length);
  std::erase_if(expected, [](const std::string& row) {
    return std::stoul(row.substr(row.find(' ') + 3)) > start_length;
  });
  EXPECT_EQ(approximate_rows(context(), primers, genome, FindAlgorithm::fastest), expected);
}

TEST_P(FindTest, FindsThePublishedExactHitsByEveryAlgorithm) {
  HEADRACE_NEED_DATA(test::data_path("seq"));
  const Records patterns = published_records("seq/kmers.fa.gz");
  const Records records = published_records("seq/hp_26695_B.fa.gz");
  for (const FindAlgorithm algorithm :
       {FindAlgorithm::fastest, FindAlgorithm::wu_manber, FindAlgorithm::filter, FindAlgorithm::myers}) {
    // That is 280 million steps.
    if (algorithm == FindAlgorithm::myers && (emulated() || rounds < 10 || GetParam().vector_target != 0)) {
      continue;
    }
    std::vector<std::string> rows;
    for (const Match& match : find(context(), patterns, records, {.algorithm = algorithm})) {
      rows.push_back(fmt::format("{} {} {} {} ", patterns[match.pattern].name, match.reverse ? '-' : '+',
                                 match.begin + 1, match.end));
    }
    std::ranges::sort(rows);
    EXPECT_EQ(rows, published_rows("seq/kmers_hits.tsv.gz", {0, 1, 2, 3}));
  }
}

TEST(Find, RefusesWhatCannotBeSearched) {
  Context context({.device = Device::cpu()});
  const auto refusal = [&](const std::string& pattern, const FindOptions& options) {
    return test::error_of([&] {
      find(context, Records{{.name = "p", .letters = pattern}},
           Records{{.name = "r", .letters = std::string(30, 'A')}}, options);
    });
  };
  EXPECT_EQ(refusal("", {}), "the pattern p is empty");
  EXPECT_THAT(refusal("ACG", {.errors = 3}), HasSubstr("must be longer than K"));
  EXPECT_THAT(refusal("ACG", {.errors = -1}), HasSubstr("negative"));
  EXPECT_THAT(refusal("ACXG", {}), HasSubstr("'X', which is not an IUPAC nucleotide letter"));
  EXPECT_THAT(refusal("AC\nG", {.alphabet = Alphabet::protein}), HasSubstr("the byte 0x0a"));
  EXPECT_THAT(refusal("PEPTIDE", {}), HasSubstr("the patterns are protein but the records are nucleotide"));
  EXPECT_THAT(refusal("ACG", {.strand = FindStrand::reverse, .alphabet = Alphabet::protein}),
              HasSubstr("no reverse strand"));
  EXPECT_THAT(refusal("ACG", {.errors = 1, .algorithm = FindAlgorithm::wu_manber}), HasSubstr("no errors"));
  EXPECT_EQ(test::error_of([&] { find(context, {}, {}); }), "there is no pattern");
  EXPECT_THAT(find(context, Records{{.name = "p", .letters = "ACGT"}}, {}), ElementsAre());
}

}  // namespace
}  // namespace headrace::seq
