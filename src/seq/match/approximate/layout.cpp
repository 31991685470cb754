#include "seq/match/approximate/layout.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "headrace/core/integers.hpp"
#include "seq/match/approximate/seeds.hpp"
#include "seq/match/approximate/verify.hpp"

namespace headrace::seq::match::approximate {
namespace {

// Cycles of a CPU with AVX2. A GPU's times are in much the same proportions.
constexpr double lane_bit_cycles = 0.022;
constexpr double block_cycles = 8;
constexpr double bucket_cycles = 60;
constexpr double mark_cycles = 60;

/// Beyond this a pattern's seeds take longer to list than they are likely to save.
constexpr double most_seeds_per_piece = 20000;

int longest_piece(Filter filter) {
  return filter == Filter::seeds ? longest_seed + 1 : lane_bits(filter);
}

/// A lane's counters of mismatches hold no more, and no filter would reject much.
int most_piece_errors(Filter filter) {
  return filter == Filter::seeds ? most_seed_errors : lane_bits(filter) / 2 - 1;
}

}  // namespace

LayoutChooser::LayoutChooser(const LetterTable& table, Metric metric, int errors)
    : table_(&table), metric_(metric), errors_(errors) {
  // Letters other than bases are unevenly common, and more so once they are folded into nibbles or codes.
  const bool like_dna = table.class_count() <= code_values + 1;
  lane_chances_ = chances_for(like_dna ? 0.25 : 0.12, metric);
  seed_chances_ = chances_for(like_dna ? 0.25 : 0.3, metric);
}

LayoutChooser::Chances LayoutChooser::chances_for(double match, Metric metric) {
  // An error can also be a gap on either side, though many gaps spell the same text.
  const double ways = (1 / match - 1) * (metric == Metric::edit ? 2.2 : 1);
  Chances chances{};
  for (std::size_t letters = 0; letters < chances.size(); ++letters) {
    double term = std::pow(match, letters);
    double sum = 0;
    for (std::size_t errors = 0; errors < chances[letters].size(); ++errors) {
      sum += term;
      chances[letters][errors] = static_cast<float>(std::min(sum, 1.0));
      term *=
          ways * static_cast<double>(letters - std::min(errors, letters)) / static_cast<double>(errors + 1);
    }
  }
  return chances;
}

void LayoutChooser::study(std::string_view pattern) {
  information_.assign(1, 0);
  for (const char letter : pattern) {
    information_.push_back(information_.back() + (*table_)[letter].information);
  }
}

/// The pieces lie side by side where the pattern says most, and among equal places nearest to its end.
template <class Visit>
void LayoutChooser::visit_pieces(const Layout& layout, Visit visit) const {
  const int count = layout.pieces;
  const auto span =
      static_cast<int>(std::min<std::int64_t>(length(), std::int64_t{count} * longest_piece(layout.filter)));
  int end = length();
  for (int other = end - 1; other >= span; --other) {
    end = information(other - span, other) > information(end - span, end) ? other : end;
  }
  // Pieces that are allowed an error more come last in the pattern, and get the spare letters.
  const int longer = (errors_ + 1) % count;
  int letters_left = span;
  for (int index = 0; index < count; ++index) {
    const int share = ceil_div(letters_left, count - index) + (index < longer ? 1 : 0);
    const int letters = std::min({share, longest_piece(layout.filter), letters_left - (count - 1 - index)});
    const int tail = length() - end;
    visit(Piece{.tail = tail,
                .slack = metric_ == Metric::edit && tail > 0 ? errors_ : 0,
                .length = static_cast<std::int16_t>(letters),
                .errors = static_cast<std::int16_t>((errors_ + 1) / count - (index < longer ? 0 : 1))});
    end -= letters;
    letters_left -= letters;
  }
}

std::vector<Piece> LayoutChooser::pieces(const Layout& layout) const {
  std::vector<Piece> all;
  if (layout.pieces > 0) {
    visit_pieces(layout, [&](const Piece& piece) { all.push_back(piece); });
  }
  return all;
}

double LayoutChooser::chance(const Chances& chances, const Piece& piece, int last_letters) const {
  const int end = length() - piece.tail;
  const int known = information(end - std::min<int>(piece.length, last_letters), end);
  return chances[known / LetterTable::plain_information][piece.errors];
}

/// Where there is no occurrence, so that the cut-off ends each column at about twice the errors.
double LayoutChooser::verification_cycles(int bytes) const {
  const double rows = std::min<double>(length(), 2.0 * errors_ + 8);
  if (metric_ == Metric::hamming) {
    return bytes * (rows + 10);
  }
  const double run_up = std::min<double>(length(), block_rows + 3.0 * errors_) + errors_;
  return (bytes + run_up) * std::ceil(rows / block_rows) * block_cycles;
}

Layout LayoutChooser::priced(Layout layout) const {
  visit_pieces(layout, [&](const Piece& piece) {
    const double hit_cycles = mark_cycles + verification_cycles(cell_bytes + 2 * piece.slack);
    if (layout.filter == Filter::seeds) {
      const double hits = chance(seed_chances_, piece, longest_seed);
      layout.cycles += chance(seed_chances_, piece, shortest_seed) * bucket_cycles + hits * hit_cycles;
      layout.seeds += hits * (1 << (2 * std::clamp<int>(piece.length, shortest_seed, longest_seed)));
    } else {
      layout.cycles += lane_bits(layout.filter) * lane_bit_cycles;
      layout.cycles += chance(lane_chances_, piece, piece.length) * hit_cycles;
    }
  });
  return layout;
}

std::optional<Layout> LayoutChooser::best_for(Filter filter) const {
  std::optional<Layout> best;
  int previous = 0;
  for (int errors = std::min(most_piece_errors(filter), errors_); errors >= 0; --errors) {
    const int count = ceil_div(errors_ + 1, errors + 1);
    if (count == previous) {
      continue;
    }
    previous = count;
    const Layout layout = priced({.filter = filter, .pieces = count});
    if (layout.seeds <= most_seeds_per_piece * count && (!best || layout.cycles < best->cycles)) {
      best = layout;
    }
  }
  return best;
}

Layout LayoutChooser::best_without_seeds() const {
  Layout best{.cycles = verification_cycles(bytes_per_word) / bytes_per_word};
  for (const Filter filter : {Filter::lanes16, Filter::lanes32, Filter::lanes64}) {
    if (best.cycles > lane_bits(filter) * lane_bit_cycles) {
      best = std::ranges::min(best, best_for(filter).value_or(best), {}, &Layout::cycles);
    }
  }
  return best;
}

std::optional<Layout> LayoutChooser::best_with_seeds() const {
  return best_for(Filter::seeds);
}

}  // namespace headrace::seq::match::approximate
