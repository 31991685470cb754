#include "seq/match/exact/group.hpp"

#include <bit>
#include <iterator>
#include <numeric>
#include <tuple>
#include <utility>

#include "headrace/core/integers.hpp"
#include "seq/match/exact/anchors.hpp"
#include "seq/match/exact/huge_pages.hpp"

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

struct Gram {
  std::uint32_t hash = 0;
  std::int32_t pattern = 0;
  std::int32_t offset = 0;
};

/// A digit at a time.
void sort_by_hash(std::vector<Gram>& grams) {
  constexpr int digit_bits = 11;
  std::vector<Gram> dealt = table_of<Gram>(grams.size());
  for (int shift = 0; shift < 32; shift += digit_bits) {
    std::array<std::uint32_t, 1 << digit_bits> places{};
    const auto place_of = [&](const Gram& gram) -> auto& {
      return places[(gram.hash >> shift) % places.size()];
    };
    for (const Gram& gram : grams) {
      ++place_of(gram);
    }
    std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
    for (const Gram& gram : grams) {
      dealt[place_of(gram)++] = gram;
    }
    grams.swap(dealt);
  }
}

class GroupBuilder {
 public:
  GroupBuilder(const Patterns& patterns, std::span<const std::int32_t> members, const GroupPlan& plan)
      : patterns_(patterns),
        members_(members),
        group_{.plan = plan, .hash = hash_for(plan.gram, patterns.rule)},
        anchors_(choose_anchors(patterns, members, plan, group_.hash)) {}

  Group build() && {
    const std::vector<Gram> grams = sorted_grams();
    fill_entries(grams);
    fill_checks();
    if (group_.plan.method == Method::wu_manber) {
      fill_shifts();
    } else {
      fill_bloom(grams);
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
        visit(Gram{.hash = group_.hash.at(text, offset), .pattern = members_[index], .offset = offset}, back);
      }
    }
  }

  std::int32_t length_of(std::int32_t pattern) const { return patterns_.places[pattern].length; }

  /// What else two grams of one hash must agree in. They may be different grams, and so differ as witnesses.
  auto shape_of(const Gram& gram) const {
    const Word start = text_of(patterns_, gram.pattern).word(gram.offset);
    return std::tuple(gram.offset, length_of(gram.pattern), group_.hash.terms(0, start));
  }

  bool share_an_entry(const Gram& one, const Gram& other) const {
    return one.hash == other.hash && shape_of(one) == shape_of(other);
  }

  bool precedes(const Gram& one, const Gram& other) const {
    if (!share_an_entry(one, other)) {
      return shape_of(one) < shape_of(other);
    }
    const int order = patterns_.compare(text_of(patterns_, one.pattern), 0, other.pattern);
    return order != 0 ? order < 0 : one.pattern < other.pattern;
  }

  std::vector<Gram> sorted_grams() {
    std::vector<Gram> grams;
    reserve_in_huge_pages(
        grams, narrow<std::uint32_t>(members_.size() * group_.plan.stride, "the number of patterns"));
    for_each_gram(group_.plan.stride, [&](const Gram& gram, int) {
      grams.push_back(gram);
      group_.longest_tail =
          std::max<std::int64_t>(group_.longest_tail, length_of(gram.pattern) - gram.offset);
    });
    sort_by_hash(grams);
    for (auto first = grams.begin(), last = first; first != grams.end(); first = last) {
      last = std::find_if(first, grams.end(), [&](const Gram& gram) { return gram.hash != first->hash; });
      if (last - first > 1) {
        std::sort(first, last, [this](const Gram& one, const Gram& other) { return precedes(one, other); });
      }
    }
    return grams;
  }

  void fill_entries(const std::vector<Gram>& grams) {
    const int bits = std::clamp(static_cast<int>(std::bit_width(grams.size())), 10, 28);
    group_.bucket_shift = 32 - bits;
    group_.buckets = table_of<std::uint32_t>((std::size_t{1} << bits) + 1);
    reserve_in_huge_pages(group_.entries, grams.size() + 1);
    reserve_in_huge_pages(group_.members, grams.size());
    for (std::uint32_t index = 0; index < grams.size(); ++index) {
      const Gram& gram = grams[index];
      if (index == 0 || !share_an_entry(grams[index - 1], gram)) {
        group_.entries.push_back({.check = gram.hash, .offset = gram.offset, .first = index});
        ++group_.buckets[(gram.hash >> group_.bucket_shift) + 1];
      }
      group_.members.push_back(gram.pattern);
    }
    group_.entries.push_back({.first = static_cast<std::uint32_t>(grams.size())});
    std::partial_sum(group_.buckets.begin(), group_.buckets.end(), group_.buckets.begin());
  }

  /// The witness is the pattern's end that is farther from the gram. Several patterns share only the gram
  /// itself.
  void fill_checks() {
    const GramTable table = group_.table(patterns_);
    const int witness_bytes = std::min(group_.plan.gram, word_bytes);
    for (std::size_t index = 0; index + 1 < group_.entries.size(); ++index) {
      Entry& entry = group_.entries[index];
      if (constexpr std::size_t ahead = 16; entry.first + 2 * ahead < group_.members.size()) {
        __builtin_prefetch(&patterns_.places[group_.members[entry.first + 2 * ahead]]);
        __builtin_prefetch(text_of(patterns_, group_.members[entry.first + ahead]).bytes);
      }
      const std::int32_t pattern = group_.members[entry.first];
      const std::int32_t after = length_of(pattern) - entry.offset - group_.plan.gram;
      const std::int32_t far_end = entry.offset > after ? 0 : length_of(pattern) - witness_bytes;
      entry.witness = group_.entries[index + 1].first - entry.first == 1 ? far_end - entry.offset : 0;
      entry.check =
          table.check_of(entry.check, text_of(patterns_, pattern).word(entry.offset + entry.witness));
    }
  }

  void fill_shifts() {
    const int blocks = group_.plan.window - group_.plan.gram + 1;
    const int bits = shift_index_bits(std::ssize(members_) * blocks);
    group_.index_shift = 32 - bits;
    group_.shifts = table_of(std::size_t{1} << bits, narrow<std::uint8_t>(blocks));
    for_each_gram(blocks, [this](const Gram& gram, int back) {
      std::uint8_t& shift = group_.shifts[gram.hash >> group_.index_shift];
      shift = std::min(shift, static_cast<std::uint8_t>(back));
    });
  }

  void fill_bloom(const std::vector<Gram>& grams) {
    const int bits = bloom_index_bits(std::ssize(grams));
    group_.index_shift = 32 - bits;
    group_.bloom = table_of<std::uint32_t>(std::size_t{1} << bits);
    for (const Gram& gram : grams) {
      group_.bloom[gram.hash >> group_.index_shift] |= bloom_bits(gram.hash);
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

std::uint32_t largest_bucket(const Group& group) {
  std::uint32_t largest = 0;
  for (std::size_t bucket = 1; bucket < group.buckets.size(); ++bucket) {
    largest = std::max(largest, group.buckets[bucket] - group.buckets[bucket - 1]);
  }
  return largest;
}

}  // namespace

Group build_group(const Patterns& patterns, std::span<const std::int32_t> members, const GroupPlan& plan) {
  constexpr std::uint32_t crowded = 32;
  Group group = GroupBuilder(patterns, members, plan).build();
  if (largest_bucket(group) < crowded || plan.window == plan.gram) {
    return group;
  }
  // The patterns are repetitive, and a text like them would be tried against a whole bucket at every place. A
  // window of one gram is slower, but free to lie just where a pattern breaks its repeat.
  GroupPlan cautious = plan;
  cautious.gram = std::min(plan.window, longest_gram);
  cautious.window = cautious.gram;
  cautious.stride = 1;
  return GroupBuilder(patterns, members, cautious).build();
}

}  // namespace headrace::seq::match::exact
