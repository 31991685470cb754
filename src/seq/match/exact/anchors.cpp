#include "seq/match/exact/anchors.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>
#include <ranges>

namespace headrace::seq::match::exact {
namespace {

/// How often each stretch of one length occurs in some patterns, or more often where hashes collide.
class Counts {
 public:
  Counts(const Patterns& patterns, std::span<const std::int32_t> sample, int length, const GramHash& hash)
      : hash_(hash) {
    std::uint64_t total = 0;
    for (const std::int32_t pattern : sample) {
      total += patterns.places[pattern].length - length + 1;
    }
    const int bits = std::clamp(static_cast<int>(std::bit_width(total)) + 2, 12, 20);
    shift_ = 32 - bits;
    counts_.resize(std::size_t{1} << bits);
    for (const std::int32_t pattern : sample) {
      const HostText text = text_of(patterns, pattern);
      for (int offset = 0; offset + length <= patterns.places[pattern].length; ++offset) {
        std::uint16_t& count = counts_[hash.at(text, offset) >> shift_];
        count += count < std::numeric_limits<std::uint16_t>::max() ? 1 : 0;
      }
    }
  }

  /// A pattern that is not in the sample counts itself too.
  unsigned at(const HostText& pattern, int offset) const {
    return std::max<unsigned>(counts_[hash_.at(pattern, offset) >> shift_], 1);
  }

 private:
  GramHash hash_;
  std::vector<std::uint16_t> counts_;
  int shift_ = 0;
};

/// Most long grams occur once in the patterns. Their parts then tell which are likelier in the text.
class Chooser {
 public:
  Chooser(const Patterns& patterns, std::span<const std::int32_t> sample, const GroupPlan& plan,
          const GramHash& hash)
      : plan_(plan),
        part_(std::min(plan.gram, 4)),
        grams_(patterns, sample, plan.gram, hash),
        parts_(patterns, sample, part_, {.masks = {hash.masks[0]}}) {}

  bool last_window_is_rare(const HostText& pattern, int length) const {
    constexpr unsigned by_chance = 3;
    return std::ranges::all_of(std::views::iota(0, plan_.stride), [&](int back) {
      return grams_.at(pattern, length - plan_.gram - back) <= by_chance;
    });
  }

  std::int32_t rarest_anchor(const HostText& pattern, int length) {
    fill_likelihoods(pattern, length);
    std::int32_t best = 0;
    float least = std::numeric_limits<float>::infinity();
    for (int anchor = length - plan_.gram; anchor >= plan_.window - plan_.gram; --anchor) {
      const float sum =
          std::accumulate(&likelihoods_[anchor + 1 - plan_.stride], &likelihoods_[anchor] + 1, 0.0F);
      if (sum < least) {
        least = sum;
        best = anchor;
      }
    }
    return best;
  }

 private:
  /// Of each gram: how many others there are, and a fraction of one that grows with its rarest part's count.
  void fill_likelihoods(const HostText& pattern, int length) {
    part_counts_.clear();
    for (int offset = 0; offset + part_ <= length; ++offset) {
      part_counts_.push_back(parts_.at(pattern, offset));
    }
    likelihoods_.clear();
    for (int offset = 0; offset + plan_.gram <= length; ++offset) {
      const auto rarest = static_cast<float>(
          std::ranges::min(std::span(part_counts_).subspan(offset, plan_.gram - part_ + 1)));
      likelihoods_.push_back(static_cast<float>(grams_.at(pattern, offset)) - 1 / (1 + rarest / 4));
    }
  }

  GroupPlan plan_;
  int part_;
  Counts grams_;
  Counts parts_;
  std::vector<unsigned> part_counts_;
  std::vector<float> likelihoods_;
};

}  // namespace

std::vector<std::int32_t> choose_anchors(const Patterns& patterns, std::span<const std::int32_t> members,
                                         const GroupPlan& plan, const GramHash& hash) {
  // A gram that matters is in so many patterns that a sample shows it.
  constexpr std::size_t sample_size = 1 << 15;
  std::vector<std::int32_t> sample;
  for (std::size_t index = 0; index < members.size(); index += 1 + members.size() / sample_size) {
    sample.push_back(members[index]);
  }
  Chooser chooser(patterns, sample, plan, hash);
  // Of very many patterns, the time to choose is better spent only on those that need it.
  const bool in_haste = sample.size() < members.size();
  std::vector<std::int32_t> anchors;
  anchors.reserve(members.size());
  for (const std::int32_t member : members) {
    const HostText text = text_of(patterns, member);
    const int length = patterns.places[member].length;
    anchors.push_back(in_haste && chooser.last_window_is_rare(text, length)
                          ? length - plan.gram
                          : chooser.rarest_anchor(text, length));
  }
  return anchors;
}

}  // namespace headrace::seq::match::exact
