#include <random>

#include "mining/reference.hpp"

namespace headrace::mining {
namespace {

using ItemsetsTest = test::BackendTest;
HEADRACE_TEST_ON_ALL_BACKENDS(ItemsetsTest);

/// Item 0 is in all, item 2 goes with item 1, and some are there twice.
Baskets random_baskets(int count, int items, unsigned percent) {
  std::mt19937 random(count);
  Baskets baskets;
  baskets.names.resize(items);
  for (int number = 0; number < count; ++number) {
    std::vector<Item> basket{0};
    for (Item item = items - 1; item >= 2; --item) {
      basket.insert(basket.end(), random() % 100 < percent ? 1 + (random() % 9 == 0 ? 1 : 0) : 0, item);
    }
    basket.insert(basket.end(), basket.back() == 2 ? 1 : 0, 1);
    baskets.add(basket);
  }
  return baskets;
}

TEST_P(ItemsetsTest, FindsTheReferencesSets) {
  const int many = emulated() ? 300 : 70000;
  for (const auto& [count, items, percent, least] : {std::array{1, 3, 100, 1},
                                                     {5, 4, 50, 6},
                                                     {33, 8, 60, 3},
                                                     {129, 9, 15, 2},
                                                     {many, emulated() ? 7 : 13, 45, many / 30},
                                                     {many, emulated() ? 7 : 16, 6, 3}}) {
    const Baskets baskets = random_baskets(count, items, percent);
    for (const Kept kept : {Kept::frequent, Kept::closed, Kept::maximal}) {
      for (const int longest : {0, 3}) {
        const auto expected = reference_itemsets(baskets, {least, kept, longest});
        for (const ItemsetAlgorithm algorithm : {ItemsetAlgorithm::automatic, ItemsetAlgorithm::apriori}) {
          const ItemsetOptions options{
              .min_count = least, .kept = kept, .max_length = longest, .algorithm = algorithm};
          const Itemsets sets = itemsets(context(), baskets, options);
          std::map<std::vector<Item>, std::int64_t> found;
          for (std::int64_t set = 0; set < sets.size(); ++set) {
            found[{sets[set].begin(), sets[set].end()}] += sets.counts[set];
          }
          ASSERT_EQ(found, expected) << count << ' ' << static_cast<int>(kept) << ' ' << longest << ' '
                                     << static_cast<int>(algorithm);
          EXPECT_EQ(stream_itemsets(context(), baskets, options, {}).itemsets, std::ssize(expected));
        }
      }
    }
  }
}

TEST_P(ItemsetsTest, StopsAnExplosionAtTheLimit) {
  EXPECT_THAT([&] { itemsets(context(), random_baskets(2, 60, 100), {.limit = 3000}); },
              throws_with<MemoryError>("limit of 3000"));
}

TEST_P(ItemsetsTest, KeepsARuleThatIsExactlyAtTheConfidence) {
  Baskets baskets;
  baskets.names.resize(3);
  for (int number = 0; number < 100; ++number) {
    baskets.add(number < 7 ? std::vector{0, 1} : number < 50 ? std::vector{0} : std::vector{2});
  }
  const Rules found = rules(context(), baskets, {.min_confidence = Share::parse("14%"), .right = {1}});
  ASSERT_EQ(found.rules.size(), 1);
  EXPECT_DOUBLE_EQ(found.rules[0].lift, 2);
  EXPECT_DOUBLE_EQ(found.rules[0].support, 0.07);
  EXPECT_TRUE(rules(context(), baskets, {.min_confidence = Share::parse("0.1400000000000001"), .right = {1}})
                  .rules.empty());
}

TEST(Share, IsExact) {
  EXPECT_EQ(Share::parse("0.07%").of(10000), 7);
  EXPECT_EQ(Share::parse("1e-3").of(9835), 10);
  for (const char* const text : {"101%", "-0.1", "", "nan", "1.2.3"}) {
    EXPECT_THROW(Share::parse(text), InputError) << text;
  }
}

}  // namespace
}  // namespace headrace::mining
