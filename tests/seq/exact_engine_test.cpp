#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <limits>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "seq/letters.hpp"
#include "seq/match/engine.hpp"
#include "seq/match/exact/tables.hpp"
#include "seq/random_text.hpp"
#include "support/backends.hpp"

namespace headrace::seq::match {
namespace {

using Strings = std::vector<std::string>;
using Occurrences = std::vector<Occurrence>;

constexpr std::int64_t unlimited = std::numeric_limits<std::int32_t>::max();
#ifdef NDEBUG
constexpr int rounds = 60;
#else
constexpr int rounds = 12;
#endif

std::string canonical(std::string_view text, LetterRule rule) {
  std::string letters = rule == LetterRule::exact ? std::string(text) : upper_case(text);
  if (rule == LetterRule::nucleotide) {
    std::ranges::replace(letters, 'U', 'T');
  }
  return letters;
}

/// Looks up every stretch of the text that is as long as some pattern.
Occurrences reference(const Strings& patterns, LetterRule rule, std::string_view text) {
  std::unordered_multimap<std::string, std::int32_t> numbers;
  std::set<std::size_t> lengths;
  for (std::int32_t number = 0; number < std::ssize(patterns); ++number) {
    numbers.emplace(canonical(patterns[number], rule), number);
    lengths.insert(patterns[number].size());
  }
  const std::string letters = canonical(text, rule);
  Occurrences found;
  std::string stretch;
  for (const std::size_t length : lengths) {
    for (std::size_t end = length; end <= letters.size(); ++end) {
      stretch.assign(letters, end - length, length);
      for (auto [equal, last] = numbers.equal_range(stretch); equal != last; ++equal) {
        if (stretch.find('\n') == std::string::npos) {
          found.push_back({.end = static_cast<std::int32_t>(end), .pattern = equal->second});
        }
      }
    }
  }
  std::ranges::sort(found);
  return found;
}

class ExactEngineTest : public test::BackendTest, protected RandomText {
 protected:
  ExactEngineTest() : RandomText(1) {}

  /// Copies patterns into the text, at both its ends too, some in the other case and some with a bit wrong.
  void plant(const Strings& patterns, std::string& text) {
    for (std::size_t copy = 0; copy < 2 + text.size() / 100; ++copy) {
      std::string pattern = patterns[below(patterns.size())];
      pattern[below(pattern.size())] ^= static_cast<char>(below(2) << below(8));
      if (pattern.size() <= text.size()) {
        const std::size_t room = text.size() - pattern.size();
        text.replace(copy < 2 ? copy * room : below(room + 1), pattern.size(), pattern);
      }
    }
  }

  /// By every method, in the whole text and in a random part of it.
  void check(const Strings& patterns, LetterRule rule, const std::string& text) {
    const Occurrences all = reference(patterns, rule, text);
    const auto first = static_cast<std::int64_t>(below(text.size() + 1));
    const auto last = first + static_cast<std::int64_t>(below(text.size() - first + 1));
    Occurrences part = all;
    std::erase_if(part, [&](const Occurrence& one) { return one.end <= first || one.end > last; });
    // Of its exact size, so that a sanitizer sees a read past its end.
    const std::vector<char> bytes(text.begin(), text.end());
    for (const ExactMethod method : {ExactMethod::wu_manber, ExactMethod::filter}) {
      SCOPED_TRACE(method == ExactMethod::filter ? "filter" : "Wu-Manber");
      const auto engine = make_exact_engine(patterns, rule, method);
      const auto scanner = engine->make_scanner(context());
      scanner->load({bytes.data(), bytes.size()});
      Occurrences found;
      ASSERT_TRUE(scanner->scan(0, std::ssize(text), unlimited, found));
      ASSERT_TRUE(found == all) << found.size() << " for " << all.size();
      ASSERT_TRUE(scanner->scan(first, last, std::ssize(part), found));
      ASSERT_TRUE(found == part) << first << " to " << last;
      ASSERT_TRUE(part.empty() || !scanner->scan(first, last, std::ssize(part) - 1, found));
    }
  }
};
HEADRACE_TEST_ON_ALL_BACKENDS(ExactEngineTest);

TEST_P(ExactEngineTest, AgreesWithTheReference) {
  using namespace std::string_view_literals;
  const std::array alphabets{"ab"sv, "etaoin shrdluETAOIN"sv, "aAzZ@[`{\0\n\r\x80\xc1\xe1\xff"sv};
  for (int round = 0; round < (emulated() ? 9 : rounds); ++round) {
    SCOPED_TRACE(round);
    const auto rule = static_cast<LetterRule>(round % 3);
    const bool bases = rule == LetterRule::nucleotide;
    const std::string_view alphabet = bases ? "ACGTacgtUu" : alphabets[below(alphabets.size())];
    const std::size_t shortest = 1 + below(std::size_t{2} << below(7));
    const std::size_t spread = 1 + below(12);
    Strings patterns(1 + below(std::size_t{2} << below(shortest < 4 ? 6 : 12)));
    std::ranges::generate(patterns,
                          [&] { return letters(alphabet, shortest + below(spread) * (1 + round % 4)); });
    std::string text = letters(bases ? "ACGTACGTacgtUuNE\n" : alphabet, below(round % 5 == 0 ? 200 : 20000));
    plant(patterns, text);
    ASSERT_NO_FATAL_FAILURE(check(patterns, rule, text));
  }
}

TEST_P(ExactEngineTest, TakesNoPatternsAndNoText) {
  check({}, LetterRule::exact, "text");
  check({"a", "pattern"}, LetterRule::exact, "");
  check({"a\nb"}, LetterRule::exact, "a\nb");
  EXPECT_THROW(make_exact_engine({""}, LetterRule::exact, ExactMethod::fastest), InputError);
}

TEST_P(ExactEngineTest, ReportsNestedAndEqualPatternsInARepeat) {
  Strings patterns{"aaa", "AAA", std::string(300, 'a') + 'b' + std::string(300, 'a')};
  for (std::size_t length = 1; length < 140; length += 9) {
    patterns.emplace_back(length, 'a');
  }
  check(patterns, LetterRule::ignore_case, std::string(500, 'a') + 'b' + std::string(400, 'A'));
}

TEST_P(ExactEngineTest, SortsOccurrencesThatCrowdIntoOnePlace) {
  Strings patterns(3000, "crowd");
  patterns.emplace_back("w");
  check(patterns, LetterRule::exact, letters("w.......", 5000) + "crowd" + letters("w.......", 5000));
}

TEST_P(ExactEngineTest, TellsApartPatternsThatShareEveryGram) {
  const std::string filler = "/the/same/in/every/pattern/";
  Strings patterns;
  for (int number = 0; number < 2500; ++number) {
    patterns.push_back(fmt::format("{0}{1}{0}{2}{0}", filler, number / 50, number % 50));
  }
  std::string text(20000, '/');
  plant(patterns, text);
  check(patterns, LetterRule::exact, text);
}

TEST_P(ExactEngineTest, TakesTablesTooLargeForSharedMemory) {
  Strings patterns(rounds * 1200);
  std::ranges::generate(patterns, [&] { return letters("ACGT", 20 + below(3)); });
  std::string text = letters("ACGT", on_gpu() && !emulated() ? 1000000 : 70000);
  plant(patterns, text);
  check(patterns, LetterRule::nucleotide, text);
}

TEST(ExactEngine, FindsEachOfSoManyPatternsThatHashesCollide) {
  std::mt19937 random(1);
  Strings patterns(250000, std::string(24, ' '));
  std::string text;
  Occurrences expected;
  for (std::string& pattern : patterns) {
    std::ranges::generate(pattern, [&] { return "ACGT"[random() % 4]; });
    text.append(pattern).push_back('\n');
    expected.push_back({.end = static_cast<std::int32_t>(text.size() - 1),
                        .pattern = static_cast<std::int32_t>(expected.size())});
  }
  Context context({.device = Device::cpu()});
  const auto engine = make_exact_engine(patterns, LetterRule::nucleotide, ExactMethod::fastest);
  const auto scanner = engine->make_scanner(context);
  scanner->load(text);
  Occurrences found;
  ASSERT_TRUE(scanner->scan(0, std::ssize(text), unlimited, found));
  EXPECT_TRUE(found == expected) << found.size();
}

std::vector<exact::GroupPlan> plans(const Strings& patterns, LetterRule rule, ExactMethod method) {
  const exact::Tables tables(patterns, rule, method);
  std::vector<exact::GroupPlan> all;
  std::ranges::transform(tables.groups(), std::back_inserter(all), &exact::Group::plan);
  return all;
}

TEST(ExactPlan, WuManberTakesLongBlocksForBasesAndKeepsShortPatternsApart) {
  std::mt19937 random(1);
  Strings patterns(10000, std::string(24, ' '));
  for (std::string& pattern : patterns) {
    std::ranges::generate(pattern, [&] { return "ACGT"[random() % 4]; });
  }
  patterns.emplace_back("GATC");
  const auto groups = plans(patterns, LetterRule::nucleotide, ExactMethod::wu_manber);
  ASSERT_EQ(groups.size(), 2);
  EXPECT_THAT(groups, testing::Each(testing::Field(&exact::GroupPlan::method, exact::Method::wu_manber)));
  EXPECT_EQ(groups[1].window, 24);
  EXPECT_GE(groups[1].gram, 9);
}

TEST(ExactPlan, RepetitivePatternsAreKnownByWhereTheyBreakTheRepeat) {
  Strings patterns;
  for (std::size_t length = 30; length < 300; ++length) {
    patterns.push_back(std::string(length, 'a') + 'b');
    patterns.push_back('b' + std::string(length, 'a'));
  }
  const std::string repeat(exact::longest_gram, 'a');
  const exact::HostText text{.bytes = reinterpret_cast<const std::uint8_t*>(repeat.data()),
                             .size = std::ssize(repeat)};
  for (const ExactMethod method : {ExactMethod::wu_manber, ExactMethod::filter}) {
    const exact::Tables tables(patterns, LetterRule::exact, method);
    for (const exact::Group& group : tables.groups()) {
      const std::uint32_t bucket = group.hash.at(text, 0) >> group.bucket_shift;
      EXPECT_LT(group.buckets[bucket + 1] - group.buckets[bucket], 32);
    }
  }
}

TEST(ExactPlan, AFewShortPatternsGoToTheShuffles) {
  EXPECT_THAT(plans({"one", "two", "three"}, LetterRule::exact, ExactMethod::fastest),
              testing::ElementsAre(testing::Field(&exact::GroupPlan::method, exact::Method::nibbles)));
}

}  // namespace
}  // namespace headrace::seq::match
