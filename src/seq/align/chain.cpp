#include "seq/align/chain.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>

namespace headrace::seq::pairwise {
namespace {

constexpr std::int64_t seed_length = 16;
constexpr std::int64_t steps_between_looks = std::int64_t{1} << 20;

std::uint64_t hash_seed(const std::uint8_t* letters) {
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  std::memcpy(&low, letters, sizeof(low));
  std::memcpy(&high, letters + sizeof(low), sizeof(high));
  const std::uint64_t mixed = (low ^ (high << 4U)) * 0x9e3779b97f4a7c15U;
  return (mixed ^ (mixed >> 32U)) * 0xd6e8feb86659fd93U;
}

/// The target's seeds, side by side. One that collides with another is dropped: it may well be a repeat.
class SeedIndex {
 public:
  explicit SeedIndex(const std::vector<std::uint8_t>& target)
      : stride_(std::max(seed_length, std::ssize(target) / most_seeds + 1)),
        shift_(64 - static_cast<int>(std::bit_width(target.size() / stride_ * 2 + 1))),
        slots_(std::size_t{1} << (64 - shift_)) {
    for (std::int64_t seed = 0; seed * stride_ + seed_length <= std::ssize(target); ++seed) {
      const std::uint64_t hash = hash_seed(&target[seed * stride_]);
      std::uint32_t& slot = slots_[hash >> shift_];
      slot = slot == empty ? check_of(hash) | static_cast<std::uint32_t>(seed + 1) : crowded;
    }
  }

  /// The column at which the seed may start, or a negative number.
  std::int64_t find(const std::uint8_t* letters) const {
    const std::uint64_t hash = hash_seed(letters);
    const std::uint32_t slot = slots_[hash >> shift_];
    return (slot & ~seed_mask) == check_of(hash) ? (std::int64_t{slot & seed_mask} - 1) * stride_ : -1;
  }

 private:
  // A slot holds some bits of the hash above the seed's number plus one.
  static constexpr std::uint32_t seed_mask = (1U << 22U) - 1;
  static constexpr std::int64_t most_seeds = seed_mask - 1;
  static constexpr std::uint32_t empty = 0;
  static constexpr std::uint32_t crowded = ~seed_mask;

  static std::uint32_t check_of(std::uint64_t hash) { return static_cast<std::uint32_t>(hash) & ~seed_mask; }

  std::int64_t stride_;
  int shift_;
  std::vector<std::uint32_t> slots_;
};

/// The query in the target's codes. A letter that matches none becomes a code that the target lacks.
std::vector<std::uint8_t> query_as_target(const Problem& problem) {
  const int letters = problem.target_letters;
  std::vector<std::uint8_t> code_of(problem.pair_edits.size() / letters, letters);
  for (std::size_t pair = 0; pair < problem.pair_edits.size(); ++pair) {
    if (problem.pair_edits[pair] == Edit::match) {
      code_of[pair / letters] = static_cast<std::uint8_t>(pair % letters);
    }
  }
  std::vector<std::uint8_t> query(problem.query.size());
  std::ranges::transform(problem.query, query.begin(),
                         [codes = code_of.data()](auto code) { return codes[code]; });
  return query;
}

/// In order of rows, which they do not share.
std::vector<Anchor> find_anchors(const Problem& problem, const Cancellation& cancellation) {
  const std::vector<std::uint8_t> query = query_as_target(problem);
  const std::vector<std::uint8_t>& target = problem.target;
  const SeedIndex index(target);
  std::vector<Anchor> anchors;
  for (std::int64_t row = 0, step = 0; row + seed_length <= problem.rows(); ++row, ++step) {
    if (step % steps_between_looks == 0) {
      cancellation.throw_if_requested();
    }
    const std::int64_t column = index.find(&query[row]);
    if (column < 0) {
      continue;
    }
    const auto from = query.begin() + row;
    const std::int64_t length =
        std::mismatch(from, query.end(), target.begin() + column, target.end()).first - from;
    if (length >= seed_length) {
      anchors.push_back({.row = row, .column = column, .length = length});
      row += length - 1;
    }
  }
  return anchors;
}

/// The cost of the least gap between two cells, given which sequence may skip letters for free.
std::int64_t shift_cost(const Rules& rules, std::int64_t rows, std::int64_t columns, bool free_rows = false,
                        bool free_columns = false) {
  return (rows > columns ? free_rows : free_columns) ? 0 : rules.gap_cost(std::abs(rows - columns));
}

/// The anchors that look best together, trimmed so that each starts after the one before ends.
std::vector<Anchor> best_chain(const Problem& problem, const std::vector<Anchor>& anchors,
                               const Cancellation& cancellation) {
  constexpr std::int64_t look_back = 24;
  // Letters between anchors this close mostly match.
  constexpr std::int64_t related_within = 256;
  const Rules& rules = problem.rules;
  const FreeEnds& free = problem.free_ends;
  std::vector<std::int64_t> scores(anchors.size());
  std::vector<std::int64_t> previous(anchors.size(), -1);
  std::int64_t leader = -1;
  std::int64_t last = -1;
  std::int64_t best = no_score;
  for (std::int64_t index = 0; index < std::ssize(anchors); ++index) {
    cancellation.throw_if_requested();
    const Anchor& anchor = anchors[index];
    std::int64_t score = -shift_cost(rules, anchor.row, anchor.column, free.query_start, free.target_start);
    const auto link = [&](std::int64_t from) {
      const std::int64_t rows = anchor.row - anchors[from].end_row();
      const std::int64_t columns = anchor.column - anchors[from].end_column();
      const std::int64_t between = std::min({rows, columns, related_within});
      const std::int64_t linked = scores[from] + rules.best_pair * (between > 0 ? between / 2 : between) -
                                  shift_cost(rules, rows, columns);
      if (columns + anchor.length > 0 && linked > score) {
        score = linked;
        previous[index] = from;
      }
    };
    for (std::int64_t from = std::max<std::int64_t>(index - look_back, 0); from < index; ++from) {
      link(from);
    }
    if (leader >= 0) {
      link(leader);
    }
    scores[index] = score + rules.best_pair * anchor.length;
    leader = leader < 0 || scores[index] > scores[leader] ? index : leader;
    const std::int64_t closed =
        scores[index] - shift_cost(rules, problem.rows() - anchor.row, problem.columns() - anchor.column,
                                   free.query_end, free.target_end);
    if (closed > best) {
      best = closed;
      last = index;
    }
  }

  std::vector<Anchor> chosen;
  for (std::int64_t index = last; index >= 0; index = previous[index]) {
    const Anchor& anchor = anchors[index];
    const std::int64_t overlap =
        previous[index] < 0
            ? 0
            : std::max<std::int64_t>(anchors[previous[index]].end_column() - anchor.column, 0);
    chosen.push_back(
        {.row = anchor.row + overlap, .column = anchor.column + overlap, .length = anchor.length - overlap});
  }
  std::ranges::reverse(chosen);
  return chosen;
}

}  // namespace

std::vector<Anchor> chain_matches(const Problem& problem, const Cancellation& cancellation) {
  return best_chain(problem, find_anchors(problem, cancellation), cancellation);
}

}  // namespace headrace::seq::pairwise
