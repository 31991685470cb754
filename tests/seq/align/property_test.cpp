// Every backend and tiling against the full matrix. HEADRACE_TEST_ROUNDS=N runs N times as many cases.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <string>

#include "seq/align/lower_bound.hpp"
#include "seq/align/random_cases.hpp"
#include "seq/align/reference.hpp"
#include "support/backends.hpp"

namespace headrace::seq::test {
namespace {

class AlignProperty : public headrace::test::BackendTest {
 protected:
  /// Calls `check` with fresh seeds, which differ between backends, until it fails.
  static void for_seeds(int count, const std::function<void(RandomCases&)>& check) {
    const char* const rounds = std::getenv("HEADRACE_TEST_ROUNDS");  // NOLINT(concurrency-mt-unsafe)
    const std::uint64_t first = std::hash<std::string>()(GetParam().name) + count;
#ifndef NDEBUG
    // Under the sanitizers a case takes ten times as long.
    count = std::max(count / 4, 1);
#endif
    count *= rounds == nullptr ? 1 : std::stoi(rounds);
    for (int index = 0; index < count && !HasFailure(); ++index) {
      SCOPED_TRACE(fmt::format("case {}", index));
      RandomCases random(first + 7919ULL * index);
      check(random);
    }
  }

  void expect_as_reference(const RandomCases::Case& pair, RandomCases& random, int tilings = 1) {
    SCOPED_TRACE(fmt::format("{} x {}, {}", pair.query.size(), pair.target.size(), describe(pair.options)));
    const std::string expected = describe(reference_align(pair.query, pair.target, pair.options));
    for (int tiling = 0; tiling < tilings; ++tiling) {
      Alignment alignment;
      ASSERT_NO_THROW(
          alignment = pairwise::align(context(), pair.query, pair.target, pair.options, random.any_tuning()));
      EXPECT_EQ(describe(alignment), expected);
      EXPECT_EQ(alignment.device, executor().device());
    }
  }
};
HEADRACE_TEST_ON_ALL_BACKENDS(AlignProperty);

TEST_P(AlignProperty, TinyPairs) {
  for_seeds(emulated() ? 300 : 3000, [&](RandomCases& random) {
    expect_as_reference(random.any_case(random.between(1, 40)), random);
  });
}

TEST_P(AlignProperty, PairsAroundATile) {
  for_seeds(emulated() ? 100 : 400,
            [&](RandomCases& random) { expect_as_reference(random.any_case(600), random); });
}

TEST_P(AlignProperty, PairsOfManyStrips) {
  for_seeds(on_gpu() && !emulated() ? 100 : 16,
            [&](RandomCases& random) { expect_as_reference(random.any_case(3000), random, 2); });
}

TEST_P(AlignProperty, RepeatsGiveOnePathUnderAnyTiling) {
  for_seeds(emulated() ? 4 : 12, [&](RandomCases& random) {
    RandomCases::Case pair{.query = random.repeats(1700), .target = {}, .options = random.any_mode()};
    pair.target = random.mutated(pair.query, 200);
    pair.options.scoring = {SubstitutionMatrix::uniform(1, 1, Alphabet::nucleotide), random.between(0, 2), 1};
    expect_as_reference(pair, random, 5);
  });
}

// These are swept in blocks of columns. Copies of the query tie, and lie across the blocks' borders.
TEST_P(AlignProperty, ShortQueriesInLongTargets) {
  for_seeds(emulated() ? 24 : 100, [&](RandomCases& random) {
    RandomCases::Case pair = random.any_case(random.one_in(25) ? 700 : 40);
    const std::string copy = pair.target;
    const auto longest_stretch = static_cast<int>(std::min<std::size_t>(20 * copy.size(), 2500));
    for (int copies = 0; copies < 6; ++copies) {
      pair.target += random.letters(random.between(0, longest_stretch)) +
                     (random.one_in(2) ? copy : random.mutated(copy, 10));
    }
    pair.options.mode = random.one_in(2) ? Mode::local : Mode::semiglobal;
    pair.options.free_ends = {};
    expect_as_reference(pair, random, 2);
  });
}

// Too large for the reference. Scores pass 16 bits here, and pruning has whole tiles to skip.
TEST_P(AlignProperty, LongPairsAgreeWithTheUnprunedCpu) {
  Context plain({.device = Device::cpu(), .threads = 1});
  for_seeds(on_gpu() && !emulated() ? 60 : 4, [&](RandomCases& random) {
    RandomCases::Case pair = random.any_case(emulated() ? 6000 : 20000);
    SCOPED_TRACE(fmt::format("{} x {}, {}", pair.query.size(), pair.target.size(), describe(pair.options)));
    pairwise::Tuning tuning = random.any_tuning();
    tuning.cpu_tile_columns = 256;
    const Alignment alignment = pairwise::align(context(), pair.query, pair.target, pair.options, tuning);
    if (alignment.has_path && pair.options.scoring) {
      EXPECT_EQ(rescore(alignment, pair.query, pair.target, *pair.options.scoring), alignment.score);
    }
    pair.options.prune = false;
    EXPECT_EQ(describe(alignment),
              describe(pairwise::align(plain, pair.query, pair.target, pair.options, {.wide_lanes = true})));
  });
}

// Tilted scores climb fastest along a run of matches, which takes 16-bit lanes to the ends of their range.
TEST_P(AlignProperty, SteepScoringsKeepTheirRange) {
  const std::string letters(emulated() ? 1100 : 2400, 'A');
  for (int match = 1; match <= 270; match += match < 50 ? 1 : 19) {
    for (const int lane_rows : {8, 16}) {
      AlignOptions options{.mode = lane_rows == 8 ? Mode::local : Mode::global, .prune = false};
      options.scoring = {SubstitutionMatrix::uniform(match, 1, Alphabet::nucleotide), 9, match % 3};
      const Alignment alignment =
          pairwise::align(context(), letters, letters, options, {.gpu_lane_rows = lane_rows});
      ASSERT_EQ(alignment.score, static_cast<double>(match * letters.size())) << describe(options);
    }
  }
}

TEST(AlignLowerBound, IsTheScoreOfAnAlignment) {
  for (int seed = 0; seed < 500; ++seed) {
    RandomCases::Case pair = RandomCases(seed).any_case(800);
    pair.options.strand = Strand::forward;
    if (!pair.query.empty() && !pair.target.empty() && pair.options.scoring) {
      const Scoring& scoring = *pair.options.scoring;
      const pairwise::Problem problem =
          pairwise::make_problem(pair.query, pair.target, scoring, pair.options);
      ASSERT_LE(static_cast<double>(pairwise::score_lower_bound(problem, {})) / scoring.scale,
                reference_align(pair.query, pair.target, pair.options).score)
          << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace headrace::seq::test
