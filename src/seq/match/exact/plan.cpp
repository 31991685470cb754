// One short pattern would force a short gram on all, and a short gram lets much of the text through. But each
// further group is a further pass. A cost model weighs the two, and dynamic programming finds the cuts.
#include "seq/match/exact/plan.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "headrace/core/integers.hpp"

namespace headrace::seq::match::exact {
namespace {

/// The lengths at which a group may begin. Past the last, a longer window gains nothing.
constexpr std::array cuts{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 19, 24, 32, 48, 64, 128};

// Cycles of one core, as measured with AVX2.
constexpr double cycles_to_verify = 50;
constexpr double cycles_for_nibbles = 0.25;
constexpr double cycles_to_probe = 1.3;
constexpr double cycles_to_hash_a_quarter = 0.1;
constexpr double cycles_to_shift = 7;
/// Building an entry, spread over the few hundred megabytes that a thread may go on to scan.
constexpr double cycles_per_entry = 4e-7;

/// How unlikely it is, in bits, that two stretches of so many bytes from the patterns are equal.
double surprise_of_equal(const Patterns& patterns, std::span<const std::int32_t> members, int bytes) {
  constexpr std::size_t sample_size = 2048;
  std::vector<Word> sample;
  for (std::size_t index = 0; index < members.size(); index += 1 + members.size() / sample_size) {
    const PatternPlace place = patterns.places[members[index]];
    for (int word = 0; word < 2 && word * word_bytes + bytes <= place.length; ++word) {
      sample.push_back(patterns.words[place.first_word + word] & first_bytes(bytes));
    }
  }
  std::ranges::sort(sample);
  double equal_pairs = 0;
  double earlier = 0;
  for (std::size_t index = 1; index < sample.size(); ++index) {
    earlier = sample[index] == sample[index - 1] ? earlier + 1 : 0;
    equal_pairs += earlier;
  }
  // A sample that is too small to tell gives 12 bits.
  const double pairs = std::pow(static_cast<double>(sample.size()), 2) / 2;
  return std::log2((pairs + 4096) / (equal_pairs + 1));
}

/// How much a gram tells, taking the text to be like the patterns. Every base gives 2 bits. In prose the
/// first few letters give about 3 each, and later ones, which mostly finish a word, far less.
class Information {
 public:
  Information(const Patterns& patterns, std::span<const std::int32_t> members) {
    if (patterns.rule != LetterRule::nucleotide) {
      const double of_four = surprise_of_equal(patterns, members, 4);
      early_ = std::clamp(of_four / 4, 1.5, 5.0);
      late_ = std::clamp((surprise_of_equal(patterns, members, 8) - of_four) / 4, 1.0, early_);
    }
  }

  double bits(int letters) const {
    constexpr int early_letters = 6;
    return early_ * std::min(letters, early_letters) + late_ * std::max(letters - early_letters, 0);
  }

 private:
  double early_ = 2;
  double late_ = 2;
};

/// How much slower a look-up is in a table that outgrows the second-level cache.
double cache_penalty(double bytes) {
  return std::clamp(std::sqrt(bytes / (512 * 1024)), 1.0, 4.0);
}

/// The costs for one group of `count` patterns, none shorter than `shortest`.
struct Model {
  Information information;
  std::int64_t count = 0;
  int shortest = 1;

  /// How many of the patterns are expected to agree with a place in so many letters.
  double agreeing(int letters) const {
    return static_cast<double>(count) * std::exp2(-information.bits(letters));
  }

  GroupPlan nibbles() const {
    const int gram = std::min(shortest, longest_gram);
    const int probes = std::min(gram, 4);
    // The patterns that share one of the eight bits also let through all mixtures of their halves of bytes.
    const double mixtures = std::pow(static_cast<double>(ceil_div(count, 8)), 1.5 * probes - 1);
    return {.method = Method::nibbles,
            .window = gram,
            .gram = gram,
            .cycles = cycles_for_nibbles + agreeing(probes) * mixtures * cycles_to_verify};
  }

  GroupPlan bloom(int gram, int stride) const {
    const std::int64_t entries = count * stride;
    const double probe = cycles_to_probe * cache_penalty(std::ldexp(4, bloom_index_bits(entries))) +
                         cycles_to_hash_a_quarter * ceil_div(gram, 4);
    return {.method = Method::bloom,
            .window = gram + stride - 1,
            .gram = gram,
            .stride = stride,
            .cycles = probe / stride + agreeing(gram) * cycles_to_verify +
                      static_cast<double>(entries) * cycles_per_entry};
  }

  GroupPlan wu_manber(int block) const {
    const int longest_shift = shortest - block + 1;
    const double slots = std::ldexp(1, shift_index_bits(count * longest_shift));
    // The chance that a block of the text rules out one given shift.
    const double chance = 1 - std::exp(-agreeing(block) - static_cast<double>(count) / slots);
    const double mean_shift = chance + (1 - chance) * (1 - std::pow(1 - chance, longest_shift)) / chance;
    const double step = cycles_to_shift * cache_penalty(slots) * (block > word_bytes ? 1.3 : 1);
    return {.method = Method::wu_manber,
            .window = shortest,
            .gram = block,
            .cycles = step / mean_shift + agreeing(block) * cycles_to_verify};
  }

  GroupPlan cheapest(ExactMethod allowed) const {
    GroupPlan best{.cycles = std::numeric_limits<double>::infinity()};
    const auto consider = [&best](const GroupPlan& plan) { best = plan.cycles < best.cycles ? plan : best; };
    for (int gram = 1; gram <= std::min(shortest, longest_gram); ++gram) {
      if (allowed != ExactMethod::filter) {
        consider(wu_manber(gram));
      }
      for (const int stride : {1, 2, 4}) {
        if (allowed != ExactMethod::wu_manber && gram + stride - 1 <= shortest) {
          consider(bloom(gram, stride));
        }
      }
    }
    if (allowed != ExactMethod::wu_manber) {
      consider(nibbles());
    }
    return best;
  }
};

int bits_to_index(std::int64_t slots) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(std::max<std::int64_t>(slots, 1) - 1)));
}

}  // namespace

int bloom_index_bits(std::int64_t grams) {
  // 16 to 32 bits a gram, of which under one place in a hundred passes by chance.
  return std::clamp(bits_to_index(grams / 2), 12, 26);
}

int shift_index_bits(std::int64_t grams) {
  return std::clamp(bits_to_index(grams * 2), 14, 24);
}

std::vector<GroupPlan> plan_groups(const Patterns& patterns, std::span<const std::int32_t> members,
                                   ExactMethod allowed) {
  std::array<std::int64_t, cuts.size()> counts{};
  for (const std::int32_t member : members) {
    ++counts[std::ranges::upper_bound(cuts, patterns.places[member].length) - cuts.begin() - 1];
  }
  const Information information(patterns, members);

  // The best groups for the patterns from each cut up.
  struct Grouping {
    std::vector<GroupPlan> groups;
    double cycles = 0;
  };
  std::array<Grouping, cuts.size() + 1> best{};
  for (std::size_t first = cuts.size(); first-- > 0;) {
    if (counts[first] == 0) {
      best[first] = best[first + 1];
      continue;
    }
    best[first].cycles = std::numeric_limits<double>::infinity();
    Model model{.information = information, .shortest = cuts[first]};
    for (std::size_t last = first; last < cuts.size(); ++last) {
      model.count += counts[last];
      GroupPlan group = model.cheapest(allowed);
      group.shortest = model.shortest;
      if (const Grouping& rest = best[last + 1]; group.cycles + rest.cycles < best[first].cycles) {
        best[first] = {.groups = rest.groups, .cycles = group.cycles + rest.cycles};
        best[first].groups.insert(best[first].groups.begin(), group);
      }
    }
  }
  return best.front().groups;
}

}  // namespace headrace::seq::match::exact
