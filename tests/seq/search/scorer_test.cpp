// The search's kernels against a serial Smith-Waterman, pair by pair.
#include "seq/search/scorer.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "headrace/io/line_reader.hpp"
#include "headrace/seq/reader.hpp"
#include "seq/align/random_cases.hpp"
#include "seq/align/reference.hpp"
#include "support/backends.hpp"
#include "support/files.hpp"

namespace headrace::seq::scan {

void PrintTo(const PairScore& pair, std::ostream* stream) {
  *stream << pair.query << " x " << pair.target << ": " << pair.score;
}

namespace {

using Sequences = std::vector<std::string>;
using test::RandomCases;

constexpr std::string_view amino_acids = "ACDEFGHIKLMNPQRSTVWYBZX*acw";

#ifdef NDEBUG
constexpr bool thorough = true;
#else
constexpr bool thorough = false;
#endif

std::int64_t serial_score(std::string_view query, std::string_view target, const Scoring& scoring) {
  const std::int64_t first = scoring.gap_open + scoring.gap_extend;
  std::vector<std::int64_t> cells(query.size());
  std::vector<std::int64_t> deletions(query.size());
  std::int64_t best = 0;
  for (const char letter : target) {
    std::int64_t diagonal = 0;
    std::int64_t above = 0;
    std::int64_t insertion = 0;
    for (std::size_t row = 0; row < query.size(); ++row) {
      deletions[row] = std::max(deletions[row] - scoring.gap_extend, cells[row] - first);
      insertion = std::max(insertion - scoring.gap_extend, above - first);
      above = std::max(
          {std::int64_t{0}, diagonal + scoring.matrix.score(query[row], letter), deletions[row], insertion});
      diagonal = std::exchange(cells[row], above);
      best = std::max(best, above);
    }
  }
  return best;
}

std::vector<std::string_view> views(const Sequences& sequences) {
  return {sequences.begin(), sequences.end()};
}

std::vector<PairScore> sorted(std::vector<PairScore> pairs) {
  std::ranges::sort(pairs);
  return pairs;
}

std::vector<PairScore> serial_scores(const Sequences& queries, const Sequences& targets,
                                     const Scoring& scoring) {
  std::vector<PairScore> pairs;
  for (std::int32_t query = 0; query < std::ssize(queries); ++query) {
    for (std::int32_t target = 0; target < std::ssize(targets); ++target) {
      pairs.push_back({query, target, serial_score(queries[query], targets[target], scoring)});
    }
  }
  return pairs;
}

std::vector<PairScore> all_scores(Context& context, const Sequences& queries, const Sequences& targets,
                                  const Scoring& scoring) {
  const QuerySet set(views(queries), scoring);
  const std::unique_ptr<Scorer> scorer = set.make_scorer(context);
  const std::vector<std::string_view> loaded = views(targets);
  scorer->load(loaded);
  return sorted(scorer->score(0, std::vector<std::int64_t>(queries.size())));
}

Sequences letters_in(const std::filesystem::path& path) {
  Sequences sequences;
  for (Record& record : read_sequences(path).records) {
    sequences.push_back(std::move(record.letters));
  }
  return sequences;
}

Scoring blastp() {
  return Scoring::default_for(Alphabet::protein);
}

class ScorerTest : public headrace::test::BackendTest {
 protected:
  void expect_serial_scores(const Sequences& queries, const Sequences& targets, const Scoring& scoring) {
    EXPECT_EQ(all_scores(context(), queries, targets, scoring), serial_scores(queries, targets, scoring));
  }

  /// Unrelated letters, and copies of the queries with edits, longest first.
  Sequences targets_for(const Sequences& queries, int count, int longest, std::string_view alphabet) {
    Sequences targets;
    for (int index = 0; index < count; ++index) {
      const std::string& query = queries[index % queries.size()];
      targets.push_back(random_.one_in(2) ? random_.letters(random_.between(0, longest), alphabet)
                                          : random_.mutated(query, 8, alphabet).substr(0, longest));
    }
    std::ranges::sort(targets, std::ranges::greater(), &std::string::size);
    return targets;
  }

  RandomCases& random() { return random_; }

 private:
  RandomCases random_{std::hash<std::string>()(GetParam().name)};
};

HEADRACE_TEST_ON_ALL_BACKENDS(ScorerTest);

TEST_P(ScorerTest, QueriesOfLengthsAroundAThreadAndAStripe) {
  Sequences queries;
  for (const int length : {0, 1, 31, 32, 33, 64, 255, 256, 257, 530}) {
    queries.push_back(random().letters(length, amino_acids));
  }
  expect_serial_scores(queries, targets_for(queries, emulated() || !thorough ? 19 : 67, 150, amino_acids),
                       blastp());
}

TEST_P(ScorerTest, AnyScoring) {
  for (int round = 0; round < (thorough && !emulated() ? 24 : 8) && !HasFailure(); ++round) {
    const RandomCases::Case pair = random().any_case(120);
    const Scoring& scoring = pair.options.scoring.value();
    SCOPED_TRACE(to_string(scoring));
    const std::string alphabet = pair.query + pair.target + "A";
    const Sequences queries{pair.query, pair.target, random().repeats(random().between(1, 300), alphabet)};
    expect_serial_scores(
        queries, targets_for(queries, random().between(1, emulated() ? 9 : 70), 90, alphabet), scoring);
  }
}

TEST_P(ScorerTest, TheLeastScoresAndPenalties) {
  const Sequences queries{"ACGTAC", "A", random().letters(12)};
  const Sequences targets = targets_for(queries, emulated() ? 4 : 16, 20, "ACGT");
  for (int choice = 0; choice < 2 * 2 * 2 * 3; ++choice) {
    const Scoring scoring = test::dna(choice % 2, choice / 2 % 2, choice / 4 % 2, choice / 8);
    SCOPED_TRACE(to_string(scoring));
    expect_serial_scores(queries, targets, scoring);
  }
}

TEST_P(ScorerTest, TheDefaultScoringForDna) {
  const Sequences queries{random().repeats(300), random().letters(70)};
  expect_serial_scores(queries, targets_for(queries, 18, 200, "ACGT"),
                       Scoring::default_for(Alphabet::nucleotide));
}

TEST_P(ScorerTest, ScoresAroundTheTopOfEachWidth) {
  // Runs of one letter score every multiple of the match, up to and past 2^8, 2^15, 2^16, 2^31 and 2^32.
  for (const auto& [match, longest] :
       {std::pair{1, 260}, {127, 520}, {1'000'000, emulated() ? 2150 : 4300}}) {
    Sequences targets;
    for (int length = longest; length > 0;
         length -= match == 1 || length > longest - 8 ? 1 : longest / 2 - 11) {
      targets.emplace_back(length, 'A');
    }
    for (int length = longest / 2; length > longest / 2 - 8; --length) {
      targets.emplace_back(length, 'A');
    }
    targets.resize(emulated() && match > 127 ? 4 : std::min<std::size_t>(targets.size(), 64));
    std::vector<PairScore> expected;
    for (const std::string& target : targets) {
      expected.push_back({0, static_cast<std::int32_t>(expected.size()), match * std::ssize(target)});
    }
    EXPECT_EQ(all_scores(context(), {std::string(longest, 'A')}, targets, test::dna(match, 3, 5, 2)),
              expected);
  }
}

TEST_P(ScorerTest, ReturnsWhatReachesEachBarOfSomeQueries) {
  const Sequences queries{"WWW", random().letters(90, amino_acids), random().letters(40, amino_acids), "CCC"};
  const QuerySet set(views(queries), blastp());
  const std::unique_ptr<Scorer> scorer = set.make_scorer(context());
  for (const int count : {40, 0, 5, 70}) {
    const Sequences targets = targets_for(queries, count, 80, amino_acids);
    const std::vector<std::string_view> loaded = views(targets);
    scorer->load(loaded);
    for (const std::vector<std::int64_t>& bars : {std::vector<std::int64_t>{20, 15}, {1, 100'000'000'000}}) {
      std::vector<PairScore> expected = serial_scores(queries, targets, blastp());
      std::erase_if(expected, [&](const PairScore& pair) {
        return pair.query < 1 || pair.query > 2 || pair.score < bars[pair.query - 1];
      });
      EXPECT_EQ(sorted(scorer->score(1, bars)), expected);
    }
  }
}

// The emulator would take too long, and the code is the same for both devices.
using CpuScorerTest = ScorerTest;
HEADRACE_TEST_ON_CPU_BACKENDS(CpuScorerTest);

TEST_P(CpuScorerTest, ATargetOfMoreThanAMillionLetters) {
  const Sequences targets{"ACGT" + std::string(1 << 20, 'N') + "TGCA", "ACCCC"};
  EXPECT_EQ(all_scores(context(), {"ACGTTGCA", "CCCC"}, targets, test::dna(2, 3, 1, 0)),
            (std::vector<PairScore>{{0, 0, 15}, {0, 1, 5}, {1, 0, 3}, {1, 1, 8}}));
}

TEST_P(ScorerTest, LittleMemoryGivesTheSameScores) {
  ContextOptions options = context_options();
  options.max_memory = 80'000;
  Context small(options);
  Sequences queries(30);
  std::ranges::generate(queries, [&] { return random().letters(random().between(1, 30), amino_acids); });
  const Sequences targets = targets_for(queries, 70, 40, amino_acids);
  EXPECT_EQ(all_scores(small, queries, targets, blastp()), serial_scores(queries, targets, blastp()));
}

TEST_P(ScorerTest, StopsOnRequest) {
  const Sequences queries(emulated() ? 1 : 200, random().letters(5000, amino_acids));
  const Sequences targets(emulated() ? 1000 : 20000, random().letters(emulated() ? 20 : 300, amino_acids));
  context().options().cancellation.request();
  EXPECT_THROW(all_scores(context(), queries, targets, blastp()), Cancelled);
}

TEST_P(ScorerTest, RealProteinsScoreAsInParasail) {
  const std::filesystem::path reference = headrace::test::data_path("seq/prot_scores.tsv.gz");
  HEADRACE_NEED_DATA(reference);
  const bool all = thorough && (on_gpu() ? !emulated() : GetParam().threads > 1);
  Sequences queries = letters_in(headrace::test::data_path("seq/prot_queries.fa.gz"));
  Sequences targets = letters_in(headrace::test::data_path("seq/prot_db.fa.gz"));
  queries.resize(all ? queries.size() : 2);
  targets.resize(all ? targets.size() : 16);

  std::vector<PairScore> expected;
  io::LineReader lines{io::Input(reference)};
  for (std::int32_t query = 0; query < std::ssize(queries); ++query) {
    std::istringstream fields{std::string(lines.next().value())};
    std::string name;
    fields >> name;
    for (std::int32_t target = 0; target < std::ssize(targets); ++target) {
      fields >> expected.emplace_back(PairScore{query, target}).score;
    }
  }
  EXPECT_TRUE(all_scores(context(), queries, targets, blastp()) == expected);
}

}  // namespace
}  // namespace headrace::seq::scan
