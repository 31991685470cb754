#include "seq/match/exact/tables.hpp"

#include <algorithm>
#include <cstring>

#include "headrace/core/integers.hpp"
#include "seq/match/exact/huge_pages.hpp"

namespace headrace::seq::match::exact {
namespace {

/// No occurrence includes a line's end, so a pattern that does is left out.
std::vector<std::int32_t> those_that_can_occur(const std::vector<std::string>& patterns) {
  const auto count = narrow<std::int32_t>(patterns.size(), "the number of patterns");
  std::vector<std::int32_t> possible;
  for (std::int32_t pattern = 0; pattern < count; ++pattern) {
    if (patterns[pattern].find('\n') == std::string::npos) {
      possible.push_back(pattern);
    }
  }
  return possible;
}

}  // namespace

Tables::Tables(const std::vector<std::string>& patterns, LetterRule rule, ExactMethod method) : rule_(rule) {
  store(patterns);
  const std::vector<std::int32_t> possible = those_that_can_occur(patterns);
  const std::vector<GroupPlan> plans = plan_groups(this->patterns(), possible, method);
  std::vector<std::vector<std::int32_t>> members(plans.size());
  for (const std::int32_t pattern : possible) {
    const auto next = std::ranges::upper_bound(plans, places_[pattern].length, {}, &GroupPlan::shortest);
    members[next - plans.begin() - 1].push_back(pattern);
  }
  for (std::size_t index = 0; index < plans.size(); ++index) {
    groups_.push_back(build_group(this->patterns(), members[index], plans[index]));
  }
}

void Tables::store(const std::vector<std::string>& patterns) {
  reserve_in_huge_pages(places_, patterns.size());
  std::size_t words = 0;
  for (const std::string& pattern : patterns) {
    if (pattern.empty()) {
      throw InputError("a pattern is empty");
    }
    places_.push_back({.first_word = narrow<std::uint32_t>(words, "the size of the patterns"),
                       .length = narrow<std::int32_t>(pattern.size(), "a pattern's length")});
    longest_ = std::max(longest_, std::ssize(pattern));
    words += ceil_div(pattern.size(), sizeof(Word));
  }
  words_ = table_of<Word>(words);
  for (std::size_t index = 0; index < patterns.size(); ++index) {
    std::memcpy(&words_[places_[index].first_word], patterns[index].data(), patterns[index].size());
  }
  std::ranges::transform(words_, words_.begin(), [rule = rule_](Word word) { return folded(word, rule); });
}

}  // namespace headrace::seq::match::exact
