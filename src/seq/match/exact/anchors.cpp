#include "seq/match/exact/anchors.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace headrace::seq::match::exact {
namespace {

/// How often each gram occurs in a sample of a group, or more often where hashes collide.
class GramCounts {
 public:
  GramCounts(const Patterns& patterns, std::span<const std::int32_t> members, int gram,
             const GramHash& hash) {
    // A gram that matters is in so many patterns that a sample shows it.
    constexpr std::size_t sample_size = 1 << 15;
    const std::size_t step = 1 + members.size() / sample_size;
    std::uint64_t grams = 0;
    for (std::size_t index = 0; index < members.size(); index += step) {
      grams += patterns.places[members[index]].length - gram + 1;
    }
    const int bits = std::clamp(static_cast<int>(std::bit_width(grams)) + 2, 12, 21);
    shift_ = 32 - bits;
    counts_.resize(std::size_t{1} << bits);
    for (std::size_t index = 0; index < members.size(); index += step) {
      const HostText text = text_of(patterns, members[index]);
      for (int offset = 0; offset + gram <= patterns.places[members[index]].length; ++offset) {
        std::uint8_t& count = counts_[hash.at(text, offset) >> shift_];
        count += count < std::numeric_limits<std::uint8_t>::max() ? 1 : 0;
      }
    }
  }

  /// A pattern that was not sampled counts itself too.
  int operator[](std::uint32_t hash) const { return std::max<int>(counts_[hash >> shift_], 1); }

 private:
  std::vector<std::uint8_t> counts_;
  int shift_ = 0;
};

std::int32_t rarest_anchor(const HostText& pattern, int length, const GroupPlan& plan, const GramHash& hash,
                           const GramCounts& counts) {
  std::int32_t best = 0;
  int least = std::numeric_limits<int>::max();
  for (int anchor = length - plan.gram; anchor >= plan.window - plan.gram && least > plan.stride; --anchor) {
    int count = 0;
    for (int back = 0; back < plan.stride; ++back) {
      count += counts[hash.at(pattern, anchor - back)];
    }
    if (count < least) {
      least = count;
      best = anchor;
    }
  }
  return best;
}

}  // namespace

std::vector<std::int32_t> choose_anchors(const Patterns& patterns, std::span<const std::int32_t> members,
                                         const GroupPlan& plan, const GramHash& hash) {
  const GramCounts counts(patterns, members, plan.gram, hash);
  std::vector<std::int32_t> anchors;
  anchors.reserve(members.size());
  for (const std::int32_t member : members) {
    anchors.push_back(
        rarest_anchor(text_of(patterns, member), patterns.places[member].length, plan, hash, counts));
  }
  return anchors;
}

}  // namespace headrace::seq::match::exact
