#include "seq/match/approximate/seeds.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <numeric>

namespace headrace::seq::match::approximate {
namespace {

/// Lists a piece's seeds by spelling texts backward from its end, as long as they can still match it.
class Speller {
 public:
  Speller(std::uint32_t index, std::string_view letters, int errors, const LetterTable& table, Metric metric)
      : index_(index), whole_(1U << letters.size()), errors_(errors), gaps_(metric == Metric::edit) {
    for (std::size_t back = 1; back <= letters.size(); ++back) {
      for (int code = 0; code < code_values; ++code) {
        equal_[code] |= (table[letters[letters.size() - back]].codes >> code & 1) << back;
      }
    }
  }

  void append_seeds(std::vector<Seed>& seeds) const {
    State start{};
    for (int errors = 0; errors <= errors_; ++errors) {
      start[errors] = gaps_ ? (2U << errors) - 1 : 1;
    }
    spell(start, 0, 0, seeds);
  }

 private:
  /// For each number of errors, a bit for each length of the piece's end that the text matches within them.
  using State = std::array<std::uint32_t, most_seed_errors + 1>;

  State after(const State& state, int code) const {
    State next{(state[0] << 1) & equal_[code]};
    for (int errors = 1; errors <= errors_; ++errors) {
      const std::uint32_t gap = gaps_ ? state[errors - 1] | next[errors - 1] << 1 : 0;
      next[errors] = ((state[errors] << 1) & equal_[code]) | state[errors - 1] << 1 | gap;
    }
    return next;
  }

  void spell(const State& state, std::uint32_t key, int length, std::vector<Seed>& seeds) const {
    const bool matched = (state[errors_] & whole_) != 0;
    if (length == longest_seed || (matched && length >= shortest_seed)) {
      seeds.push_back(
          {.key = key, .piece = index_, .unused_letters = static_cast<std::uint32_t>(key_letters - length)});
      return;
    }
    for (int code = 0; code < code_values; ++code) {
      if (const State next = matched ? state : after(state, code); next[errors_] != 0) {
        spell(next, key | static_cast<std::uint32_t>(code) << (2 * length), length + 1, seeds);
      }
    }
  }

  std::uint32_t index_;
  std::uint32_t whole_;
  int errors_;
  bool gaps_;
  std::array<std::uint32_t, code_values> equal_{};
};

}  // namespace

SeedTable make_seed_table(std::span<const Piece> pieces, std::span<const std::string_view> letters,
                          const LetterTable& table, Metric metric) {
  std::vector<Seed> seeds;
  for (std::uint32_t index = 0; index < pieces.size(); ++index) {
    Speller(index, letters[index], pieces[index].errors, table, metric).append_seeds(seeds);
  }
  constexpr std::size_t presence_bits = std::size_t{32} * presence_words;
  const std::size_t buckets = std::min(std::bit_ceil(2 * seeds.size()), presence_bits);
  SeedTable made{.presence = std::vector<std::uint32_t>(presence_words),
                 .bucket_starts = std::vector<std::uint32_t>(buckets + 1),
                 .seeds = std::vector<Seed>(seeds.size())};
  for (const Seed& seed : seeds) {
    made.presence[seed.key % presence_bits / 32] |= 1U << (seed.key % 32);
    ++made.bucket_starts[seed.key & (buckets - 1)];
  }
  // Each bucket is filled from its end, which leaves its start.
  std::inclusive_scan(made.bucket_starts.begin(), made.bucket_starts.end(), made.bucket_starts.begin());
  for (const Seed& seed : seeds) {
    made.seeds[--made.bucket_starts[seed.key & (buckets - 1)]] = seed;
  }
  return made;
}

}  // namespace headrace::seq::match::approximate
