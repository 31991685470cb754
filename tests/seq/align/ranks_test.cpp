// Alignments that ranks share, against the full matrix and against one rank.
#include "support/ranks.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

#include "headrace/seq/assist.hpp"
#include "seq/align/random_cases.hpp"
#include "seq/align/reference.hpp"
#include "seq/align/split.hpp"
#include "support/backends.hpp"
#include "support/oracle.hpp"

namespace headrace::seq::test {
namespace {

using headrace::test::ThreadRanks;

class AlignOnRanks : public headrace::test::BackendTest {
 protected:
  /// Calls `check` with fresh seeds, on two ranks, on three, and on five of which every other is a CPU's.
  static void for_seeds(int count, const std::function<void(ThreadRanks&, RandomCases&)>& check) {
    const char* const rounds = std::getenv("HEADRACE_TEST_ROUNDS");  // NOLINT(concurrency-mt-unsafe)
    std::uint64_t seed = std::hash<std::string>()(GetParam().name) + count;
#ifndef NDEBUG
    count = std::max(count / 4, 1);
#endif
    count *= rounds == nullptr ? 1 : std::stoi(rounds);
    const ContextOptions own = context_options();
    const ContextOptions cpu{.device = Device::cpu(), .threads = 1, .pool_memory = false};
    for (const auto& options : {std::vector{own, own}, {own, own, own}, {cpu, own, cpu, own, cpu}}) {
      ThreadRanks ranks(options, assist);
      for (int index = 0; index < count && !HasFailure(); ++index) {
        SCOPED_TRACE(fmt::format("case {} on {} ranks", index, options.size()));
        RandomCases random(seed += 7919);
        check(ranks, random);
      }
      ranks.leader().dismiss();
    }
  }

  static std::string shared(ThreadRanks& ranks, const RandomCases::Case& pair, RandomCases& random) {
    pairwise::Tuning tuning = random.any_tuning();
    tuning.split_block_rows = random.one_in(2) ? 1 : random.between(1, 1200);
    return describe(pairwise::align(ranks.context(), pair.query, pair.target, pair.options, tuning));
  }

  static void expect_as_reference(ThreadRanks& ranks, const RandomCases::Case& pair, RandomCases& random) {
    EXPECT_EQ(shared(ranks, pair, random), describe(reference_align(pair.query, pair.target, pair.options)))
        << pair.query.size() << " x " << pair.target.size() << ", " << describe(pair.options);
  }

  static void expect_as_alone(ThreadRanks& ranks, const RandomCases::Case& pair, RandomCases& random) {
    Context alone({.device = Device::cpu(), .threads = 1});
    EXPECT_EQ(shared(ranks, pair, random), describe(align(alone, pair.query, pair.target, pair.options)))
        << pair.query.size() << " x " << pair.target.size() << ", " << describe(pair.options);
  }
};
HEADRACE_TEST_ON_ALL_BACKENDS(AlignOnRanks);

TEST_P(AlignOnRanks, SmallPairs) {
  for_seeds(emulated() ? 10 : 60, [](ThreadRanks& ranks, RandomCases& random) {
    expect_as_reference(ranks, random.any_case(random.one_in(3) ? 20 : 400), random);
  });
}

TEST_P(AlignOnRanks, PairsOfManyBlocks) {
  for_seeds(emulated() ? 3 : 6, [](ThreadRanks& ranks, RandomCases& random) {
    expect_as_alone(ranks, random.any_case(on_gpu() && !emulated() ? 20000 : 4000), random);
  });
}

// Copies far apart leave gaps between the live parts of a border, and tie with each other.
TEST_P(AlignOnRanks, ScatteredCopies) {
  for_seeds(emulated() ? 2 : 8, [](ThreadRanks& ranks, RandomCases& random) {
    RandomCases::Case pair = random.any_case(500);
    const std::string copy = random.one_in(2) ? random.letters(700) : random.repeats(700);
    for (std::string* side : {&pair.query, &pair.target}) {
      side->clear();
      for (int copies = random.between(1, 3); copies > 0; --copies) {
        *side +=
            random.letters(random.between(0, 600)) + (random.one_in(2) ? copy : random.mutated(copy, 50));
      }
    }
    expect_as_alone(ranks, pair, random);
  });
}

TEST_P(AlignOnRanks, ShortQueriesInLongTargets) {
  for_seeds(emulated() ? 3 : 12, [](ThreadRanks& ranks, RandomCases& random) {
    RandomCases::Case pair = random.any_case(30);
    const std::string copy = pair.target;
    for (int copies = 0; copies < 12; ++copies) {
      pair.target +=
          random.letters(random.between(0, 600)) + (random.one_in(2) ? copy : random.mutated(copy, 10));
    }
    pair.options.mode = random.one_in(2) ? Mode::local : Mode::semiglobal;
    pair.options.free_ends = {};
    expect_as_reference(ranks, pair, random);
  });
}

TEST_P(AlignOnRanks, EachHeightOfStripAndWidthOfLane) {
  ThreadRanks ranks({context_options(), context_options()}, assist);
  RandomCases random(3);
  const std::string target = random.letters(200);
  const std::string query = random.letters(1950) + random.mutated(target, 30);
  const AlignOptions options{.scoring = Scoring::default_for(Alphabet::nucleotide)};
  const std::string expected = describe(reference_align(query, target, options));
  for (const bool wide_lanes : {false, true}) {
    for (const int lane_rows : {8, 16}) {
      const pairwise::Tuning tuning{
          .wide_lanes = wide_lanes, .gpu_lane_rows = lane_rows, .split_block_rows = 2048};
      EXPECT_EQ(describe(pairwise::align(ranks.context(), query, target, options, tuning)), expected);
    }
  }
}

TEST_P(AlignOnRanks, SteepScoringsKeepTheirRange) {
  const std::string letters(emulated() ? 1100 : 2400, 'A');
  ThreadRanks ranks({context_options(), context_options()}, assist);
  for (int match = 1; match <= 270; match += emulated() ? 29 : 7) {
    AlignOptions options{.mode = match % 2 == 0 ? Mode::local : Mode::global};
    options.scoring = {SubstitutionMatrix::uniform(match, 1, Alphabet::nucleotide), 9, match % 3};
    const Alignment alignment = pairwise::align(ranks.context(), letters, letters, options,
                                                {.prune_from_cells = 0, .split_block_rows = 1024});
    ASSERT_EQ(alignment.score, static_cast<double>(match * letters.size())) << describe(options);
  }
}

TEST(AlignSplit, CutsStripsBySpeed) {
  const std::vector<pairwise::Cut> cuts =
      pairwise::cut_by_speed(1003, {{.speed = 3e9}, {.speed = 1}, {.speed = 1e9}});
  std::vector<std::int64_t> edges;
  for (const pairwise::Cut& cut : cuts) {
    edges.insert(edges.end(), {cut.left, cut.right});
  }
  EXPECT_THAT(edges, testing::ElementsAre(0, 751, 751, 752, 752, 1003));
}

TEST(AlignSplit, SharesOnlyLargePairsAndStillPrunes) {
  const ContextOptions cpu{.device = Device::cpu(), .threads = 1};
  ThreadRanks ranks({cpu, cpu}, assist);
  RandomCases random(1);
  const std::string query = random.letters(10000);
  const std::string target = random.mutated(query, 200);
  const Alignment alone = align(ranks.context(), query, target);
  EXPECT_EQ(ranks.bytes_from(1), 0);

  const Alignment shared = pairwise::align(ranks.context(), query, target, {}, {.split_block_rows = 512});
  EXPECT_GT(ranks.bytes_from(1), 0);
  EXPECT_EQ(describe(shared), describe(alone));
  EXPECT_LT(shared.cells, alone.cells * 5 / 4);
  EXPECT_LT(shared.cells, std::ssize(query) * std::ssize(target) * 2 / 3);
}

TEST(AlignSplit, FailsWhenAnotherRankRunsOutOfMemory) {
  const ContextOptions cpu{.device = Device::cpu(), .threads = 1};
  ThreadRanks ranks({cpu, cpu, {.device = Device::cpu(), .threads = 1, .max_memory = 64}}, assist);
  const std::string letters = RandomCases(2).letters(3000);
  EXPECT_THAT(headrace::test::error_of<MemoryError>(
                  [&] { pairwise::align(ranks.context(), letters, letters, {}, {.split_block_rows = 256}); }),
              testing::StartsWith("rank 2: "));
}

}  // namespace
}  // namespace headrace::seq::test
