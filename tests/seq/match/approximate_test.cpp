#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "seq/match/approximate/plan.hpp"
#include "seq/match/approximate_reference.hpp"
#include "seq/match/engine.hpp"
#include "support/backends.hpp"

namespace headrace::seq::match {
namespace {

using approximate::Filter;
using test::random_letters;

#ifdef NDEBUG
constexpr int rounds = 60;
#else
constexpr int rounds = 12;
#endif
constexpr std::int64_t plenty = std::int64_t{1} << 30;

struct Case {
  std::vector<std::string> patterns;
  std::string text;
  LetterRule rule = LetterRule::nucleotide;
  Metric metric = Metric::edit;
  int errors = 0;

  std::unique_ptr<Engine> engine(ApproximateMethod method) const {
    return make_approximate_engine(patterns, rule, metric, errors, method);
  }

  void plant_each(std::mt19937& random, int copies) {
    for (const std::string& pattern : patterns) {
      for (int copy = 0; copy < copies; ++copy) {
        test::plant(random, pattern, copy == 0 ? errors : static_cast<int>(random() % (errors + 2)), metric,
                    text);
      }
    }
  }

  std::vector<Occurrence> expected() const {
    std::vector<Occurrence> all;
    for (int pattern = 0; pattern < std::ssize(patterns); ++pattern) {
      const std::vector<int> distances = test::reference_distances(patterns[pattern], text, rule, metric);
      for (int end = 1; end < std::ssize(distances); ++end) {
        if (distances[end] <= errors) {
          all.push_back({.end = end, .pattern = pattern, .distance = distances[end]});
        }
      }
    }
    std::ranges::sort(all);
    return all;
  }
};

Case random_case(std::mt19937& random) {
  // The patterns' letters, and the text's.
  constexpr std::array<std::array<std::string_view, 2>, 4> dna{
      {{"ACGT", "ACGT"},
       {"ACGTACGTACGTacguNRYSWKMBDHV", "ACGTACGTacgtuUNR*"},
       {"AAAAAAC", "AAAAAAAAAC"},
       {"ACGTN", "ACGT"}}};
  constexpr std::string_view other("abqABQ !0@`\0\xc1\xe1\xff", 15);
  Case made{.rule = random() % 2 == 0 ? LetterRule::nucleotide : static_cast<LetterRule>(random() % 2),
            .metric = random() % 3 == 0 ? Metric::hamming : Metric::edit};
  const auto [letters, bytes] =
      made.rule == LetterRule::nucleotide ? dna[random() % dna.size()] : std::array{other, other};
  constexpr std::array lengths{1, 3, 8, 15, 16, 23, 31, 32, 48, 63, 64, 100, 127, 200, 400};
  const int shortest = lengths[random() % lengths.size()];
  made.errors = static_cast<int>(random() % (random() % 4 == 0 ? shortest : shortest / 4 + 1));
  for (auto count = 1 + random() % (shortest < 64 ? 11 : 3); count > 0; --count) {
    made.patterns.push_back(
        random_letters(random, shortest + random() % (random() % 4 == 0 ? 80 : 3), letters));
  }
  made.text = random_letters(random, random() % (random() % 4 == 0 ? 100 : 6000), bytes);
  made.plant_each(random, 3);
  for (auto lines = random() % 8; lines > 0 && !made.text.empty(); --lines) {
    made.text[random() % made.text.size()] = '\n';
  }
  return made;
}

class ApproximateTest : public test::BackendTest {
 protected:
  /// Scans the text whole, and in three parts.
  static void check(Context& context, const Case& given, std::mt19937& random) {
    const std::vector<Occurrence> expected = given.expected();
    const auto size = std::ssize(given.text);
    for (const ApproximateMethod method : {ApproximateMethod::myers, ApproximateMethod::filter}) {
      SCOPED_TRACE(fmt::format("method {}, rule {}, metric {}, {} errors, first pattern of {}", int(method),
                               int(given.rule), int(given.metric), given.errors, given.patterns[0].size()));
      const auto engine = given.engine(method);
      const auto scanner = engine->make_scanner(context);
      scanner->load(given.text);
      std::vector<Occurrence> found;
      ASSERT_TRUE(scanner->scan(0, size, std::ssize(expected), found));
      ASSERT_TRUE(found == expected) << found.size() << " found, and " << expected.size() << " expected";

      std::array<std::int64_t, 4> borders{0, size, std::int64_t(random() % (size + 1)),
                                          std::int64_t(random() % (size + 1))};
      std::ranges::sort(borders);
      std::vector<Occurrence> joined;
      for (std::size_t part = 1; part < borders.size(); ++part) {
        ASSERT_TRUE(scanner->scan(borders[part - 1], borders[part], plenty, found));
        joined.insert(joined.end(), found.begin(), found.end());
      }
      ASSERT_TRUE(joined == expected) << "cut at " << borders[1] << " and " << borders[2];
    }
  }
};
HEADRACE_TEST_ON_ALL_BACKENDS(ApproximateTest);

TEST_P(ApproximateTest, AgreesWithTheReferenceOnRandomCases) {
  std::mt19937 random(static_cast<unsigned>(GetParam().name.size()));
  for (int round = 0; round < (emulated() ? rounds / 2 : rounds); ++round) {
    ASSERT_NO_FATAL_FAILURE(check(context(), random_case(random), random)) << "round " << round;
  }
}

TEST_P(ApproximateTest, EveryFilterFindsAllOfOnePatternAndOfSeveral) {
  struct Shape {
    Metric metric;
    int length;
    int errors;
    Filter filter;
  };
  std::mt19937 random(2);
  for (const Shape shape :
       {Shape{Metric::edit, 23, 3, Filter::lanes16}, Shape{Metric::edit, 200, 38, Filter::lanes64},
        Shape{Metric::edit, 32, 8, Filter::lanes32}, Shape{Metric::edit, 64, 21, Filter::lanes64},
        Shape{Metric::edit, 200, 100, Filter::none}, Shape{Metric::hamming, 23, 4, Filter::lanes16},
        Shape{Metric::hamming, 32, 12, Filter::lanes32}, Shape{Metric::hamming, 64, 31, Filter::lanes64},
        Shape{Metric::hamming, 40, 36, Filter::none}}) {
    for (const int count : {1, 9}) {
      Case given{.text = random_letters(random, std::size_t{20} * shape.length, "ACGT"),
                 .metric = shape.metric,
                 .errors = shape.errors};
      for (int index = 0; index < count; ++index) {
        given.patterns.push_back(random_letters(random, shape.length, "ACGT"));
      }
      given.plant_each(random, 2);
      const auto plan = approximate::make_plan(given.patterns, given.rule, given.metric, given.errors,
                                               ApproximateMethod::myers);
      EXPECT_EQ(plan.groups.at(0).filter, shape.filter)
          << shape.length << " letters, " << shape.errors << " errors";
      ASSERT_NO_FATAL_FAILURE(check(context(), given, random));
    }
  }
}

TEST_P(ApproximateTest, TakesManyPatternsInLittleMemory) {
  std::mt19937 random(3);
  Case given{.text = random_letters(random, 1100, "ACGT"), .errors = 1};
  for (int index = 0; index < 530; ++index) {
    given.patterns.push_back(index % 2 == 0 ? given.text.substr(random() % 1000, 12)
                                            : random_letters(random, 12, "ACGT"));
  }
  ContextOptions options = context_options();
  options.max_memory = on_gpu() ? 2 << 20 : 30 << 10;
  Context small(options);
  check(small, given, random);
}

TEST_P(ApproximateTest, FindsHitsAllOverALongText) {
  std::mt19937 random(4);
  Case given{.patterns = {random_letters(random, 23, "ACGT"), random_letters(random, 40, "ACGT")},
             .text = random_letters(random, rounds * (emulated() ? 3000 : 12000), "ACGT"),
             .errors = 3};
  given.plant_each(random, static_cast<int>(given.text.size() / 200));
  check(context(), given, random);
}

TEST_P(ApproximateTest, FindsALongPattern) {
  std::mt19937 random(5);
  for (const int errors : {0, 9, 150, 500}) {
    Case given{.patterns = {random_letters(random, 1300, "ACGT")},
               .text = random_letters(random, 4000, "ACGT"),
               .errors = errors};
    given.plant_each(random, 1);
    ASSERT_FALSE(given.expected().empty());
    ASSERT_NO_FATAL_FAILURE(check(context(), given, random));
  }
}

TEST_P(ApproximateTest, GivesUpOnAFloodAndGoesOnAfterIt) {
  const Case given{.patterns = {std::string(20, 'A'), std::string(19, 'A') + "C"},
                   .text = std::string(5000, 'A'),
                   .errors = 2};
  const std::vector<Occurrence> expected = given.expected();
  for (const ApproximateMethod method : {ApproximateMethod::myers, ApproximateMethod::filter}) {
    const auto engine = given.engine(method);
    const auto scanner = engine->make_scanner(context());
    scanner->load(given.text);
    std::vector<Occurrence> found;
    EXPECT_FALSE(scanner->scan(0, 5000, 100, found));
    EXPECT_FALSE(scanner->scan(0, 5000, std::ssize(expected) - 1, found));
    EXPECT_TRUE(scanner->scan(0, 5000, std::ssize(expected), found));
    EXPECT_TRUE(found == expected);
  }
}

TEST(ApproximatePlan, UsesSeedsOnlyForEnoughPatterns) {
  std::mt19937 random(6);
  std::vector<std::string> patterns;
  const auto filter_for = [&](std::size_t count) {
    while (patterns.size() < count) {
      patterns.push_back(random_letters(random, 23, "ACGT"));
    }
    return approximate::make_plan(patterns, LetterRule::nucleotide, Metric::edit, 3,
                                  ApproximateMethod::fastest)
        .groups.at(0)
        .filter;
  };
  EXPECT_EQ(filter_for(2), Filter::lanes16);
  EXPECT_EQ(filter_for(100), Filter::seeds);
}

}  // namespace
}  // namespace headrace::seq::match
