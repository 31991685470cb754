// How a pattern is best cut into pieces, and for which filter.
//
// Let the pieces be allowed so many errors that, with one more each, they exceed the pattern's. Then some
// piece of every occurrence keeps within its own. So any layout finds everything, and the choice is only of
// speed.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "seq/match/approximate/letter_table.hpp"
#include "seq/match/approximate/marks.hpp"

namespace headrace::seq::match::approximate {

/// `lanes` run Myers' algorithm, or count mismatches, on a piece in each lane of that many bits.
enum class Filter : std::uint8_t { none, lanes16, lanes32, lanes64, seeds };

constexpr int lane_bits(Filter filter) {
  return 8 << static_cast<int>(filter);
}

/// Looking a byte of the text up, for however many patterns.
inline constexpr double seed_scan_cycles = 2;

struct Layout {
  Filter filter = Filter::none;
  int pieces = 0;
  double cycles = 0;  ///< Of a CPU, for each byte of a random text, with the verification.
  double seeds = 0;   ///< Roughly how many.
};

class LayoutChooser {
 public:
  /// The table must outlive it.
  LayoutChooser(const LetterTable& table, Metric metric, int errors);

  /// Makes this the pattern that the other calls are about.
  void study(std::string_view pattern);

  Layout best_without_seeds() const;
  std::optional<Layout> best_with_seeds() const;
  /// Their `member` is left 0.
  std::vector<Piece> pieces(const Layout& layout) const;

 private:
  /// The chance that a random text ends in so many plain letters within so many errors.
  using Chances = std::array<std::array<float, 32>, 65>;

  static Chances chances_for(double match, Metric metric);
  int length() const { return static_cast<int>(information_.size()) - 1; }
  int information(int begin, int end) const { return information_[end] - information_[begin]; }
  double chance(const Chances& chances, const Piece& piece, int last_letters) const;
  std::optional<Layout> best_for(Filter filter) const;
  Layout priced(Layout layout) const;
  double verification_cycles(int bytes) const;
  template <class Visit>
  void visit_pieces(const Layout& layout, Visit visit) const;

  const LetterTable* table_;
  Metric metric_;
  int errors_;
  Chances lane_chances_;
  Chances seed_chances_;
  std::vector<int> information_;  // Of the letters before each place.
};

}  // namespace headrace::seq::match::approximate
