#include "seq/match/exact/tables.hpp"

#include <bit>
#include <iterator>
#include <limits>
#include <numeric>
#include <span>
#include <tuple>

#include "headrace/core/integers.hpp"
#include "seq/match/exact/anchors.hpp"

namespace headrace::seq::match::exact {
namespace {

static_assert(std::endian::native == std::endian::little);

GramHash hash_for(int gram, LetterRule rule) {
  // Two bits tell the bases apart, and are the same in T and U and in either case.
  const unsigned bits = rule == LetterRule::exact ? 0xff : rule == LetterRule::ignore_case ? 0xdf : 0x06;
  GramHash hash;
  for (int byte = 0; byte < gram; ++byte) {
    hash.masks[byte / 4] |= bits << (8 * (byte % 4));
  }
  return hash;
}

class GroupBuilder {
 public:
  GroupBuilder(const Patterns& patterns, std::span<const std::int32_t> members, const GroupPlan& plan)
      : patterns_(patterns),
        members_(members),
        group_{.plan = plan, .hash = hash_for(plan.gram, patterns.rule)},
        anchors_(choose_anchors(patterns, members, plan, group_.hash)) {}

  Group build() && {
    fill_buckets();
    form_runs();
    if (group_.plan.method == Method::wu_manber) {
      fill_shifts();
    } else {
      fill_bloom();
    }
    if (group_.plan.method == Method::nibbles) {
      fill_probes();
    }
    return std::move(group_);
  }

 private:
  /// Visits the last `count` grams of every window, with how far each is from the very last.
  template <class Visit>
  void for_each_gram(int count, const Visit& visit) const {
    for (std::size_t index = 0; index < members_.size(); ++index) {
      const HostText text = text_of(patterns_, members_[index]);
      for (int back = 0; back < count; ++back) {
        const std::int32_t offset = anchors_[index] - back;
        visit(Entry{.hash = group_.hash.at(text, offset), .pattern = members_[index], .offset = offset},
              back);
      }
    }
  }

  void fill_buckets() {
    const auto count = narrow<std::uint32_t>(members_.size() * group_.plan.stride, "the number of patterns");
    const int bits = std::clamp(static_cast<int>(std::bit_width(count)), 10, 28);
    const int shift = 32 - bits;
    std::vector<std::uint32_t>& buckets = group_.buckets;
    buckets.resize((std::size_t{1} << bits) + 1);
    for_each_gram(group_.plan.stride, [&](const Entry& entry, int) {
      ++buckets[entry.hash >> shift];
      group_.longest_tail = std::max<std::int64_t>(group_.longest_tail, length_of(entry) - entry.offset);
    });
    std::inclusive_scan(buckets.begin(), buckets.end(), buckets.begin());
    group_.entries.resize(count);
    for_each_gram(group_.plan.stride,
                  [&](const Entry& entry, int) { group_.entries[--buckets[entry.hash >> shift]] = entry; });
    group_.bucket_shift = shift;
  }

  std::int32_t length_of(const Entry& entry) const { return patterns_.places[entry.pattern].length; }

  bool in_one_run(const Entry& one, const Entry& other) const {
    return one.hash == other.hash && one.offset == other.offset && length_of(one) == length_of(other);
  }

  bool precedes(const Entry& one, const Entry& other) const {
    if (one.hash != other.hash) {
      return one.hash < other.hash;
    }
    if (!in_one_run(one, other)) {
      return std::tuple(one.offset, length_of(one)) < std::tuple(other.offset, length_of(other));
    }
    const int order = patterns_.compare(text_of(patterns_, one.pattern), 0, other.pattern);
    return order != 0 ? order < 0 : one.pattern < other.pattern;
  }

  void form_runs() {
    std::vector<Entry>& entries = group_.entries;
    for (std::size_t bucket = 0; bucket + 1 < group_.buckets.size(); ++bucket) {
      if (group_.buckets[bucket + 1] - group_.buckets[bucket] > 1) {
        std::sort(entries.data() + group_.buckets[bucket], entries.data() + group_.buckets[bucket + 1],
                  [this](const Entry& one, const Entry& other) { return precedes(one, other); });
      }
    }
    for (std::size_t index = entries.size() - 1; index > 0; --index) {
      if (in_one_run(entries[index - 1], entries[index])) {
        entries[index - 1].run += entries[index].run;
      }
    }
  }

  void fill_shifts() {
    const int blocks = group_.plan.window - group_.plan.gram + 1;
    const int bits = shift_index_bits(std::ssize(members_) * blocks);
    group_.index_shift = 32 - bits;
    group_.shifts.assign(std::size_t{1} << bits, narrow<std::uint8_t>(blocks));
    for_each_gram(blocks, [this](const Entry& entry, int back) {
      std::uint8_t& shift = group_.shifts[entry.hash >> group_.index_shift];
      shift = std::min(shift, static_cast<std::uint8_t>(back));
    });
  }

  void fill_bloom() {
    const int bits = bloom_index_bits(std::ssize(group_.entries));
    group_.index_shift = 32 - bits;
    group_.bloom.resize(std::size_t{1} << bits);
    for (const Entry& entry : group_.entries) {
      group_.bloom[entry.hash >> group_.index_shift] |= bloom_bits(entry.hash);
    }
  }

  void fill_probes() {
    for (int index = 0; index < std::ssize(group_.probes); ++index) {
      NibbleProbe& probe = group_.probes[index];
      // Bytes that lie apart say more than neighbours.
      probe.offset = index * (group_.plan.gram - 1) / 3;
      for (std::size_t member = 0; member < members_.size(); ++member) {
        const Word letter = text_of(patterns_, members_[member]).bytes[anchors_[member] + probe.offset];
        // All that can fold into it: itself, its other case, and U in either.
        for (const Word byte : {letter, letter ^ 0x20, letter ^ 0x01, letter ^ 0x21}) {
          if (folded(byte, patterns_.rule) == letter) {
            probe.low[byte & 15] |= 1U << (member % 8);
            probe.high[byte >> 4] |= 1U << (member % 8);
          }
        }
      }
    }
  }

  Patterns patterns_;
  std::span<const std::int32_t> members_;
  Group group_;
  std::vector<std::int32_t> anchors_;
};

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
    groups_.push_back(GroupBuilder(this->patterns(), members[index], plans[index]).build());
  }
}

void Tables::store(const std::vector<std::string>& patterns) {
  places_.reserve(patterns.size());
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
  words_.resize(words);
  for (std::size_t index = 0; index < patterns.size(); ++index) {
    std::memcpy(&words_[places_[index].first_word], patterns[index].data(), patterns[index].size());
  }
  std::ranges::transform(words_, words_.begin(), [rule = rule_](Word word) { return folded(word, rule); });
}

}  // namespace headrace::seq::match::exact
