// A path, followed backwards from its end under the tie rule:
//   - a pair of letters before an insertion, and an insertion before a deletion;
//   - of the gaps that give the score, the longest;
//   - a local alignment starts at the first score of 0.
// The rule asks only whether a neighbour lies on an optimal path. Those cells are exact under any pruning and
// any tiling, so the path is always the one that the full matrix gives.
#pragma once

#include <cstdint>

#include "seq/align/border.hpp"
#include "seq/align/leaf.hpp"

namespace headrace::seq::pairwise {

class Walk {
 public:
  Walk(const Problem& problem, const End& end);

  /// Whether it has reached the alignment's start.
  bool finished() const { return finished_; }
  std::int64_t row() const { return row_; }
  std::int64_t column() const { return column_; }

  /// Where the rest of the path must end, and with what score.
  Goal goal() const;

  /// Goes straight up the diagonal to the top row or the start, if that is optimal. It needs no other cell.
  bool try_diagonal(const Border& top);

  /// Goes up to the top row or the start, through a leaf that covers all cells from there to here.
  void cross(Leaf& leaf, const Border& top);

  /// The path from its start, once finished.
  Cigar take_cigar();

 private:
  void step_diagonally();
  bool try_insertion(Leaf& leaf, const Border& top);
  void take_deletion(Leaf& leaf, const Border& top);
  void finish_if_at_start();

  const Problem& problem_;
  const Rules rules_;
  std::int64_t row_;
  std::int64_t column_;
  std::int64_t tilted_;  // The cell's score; or within an insertion, that insertion's.
  bool within_insertion_ = false;
  bool finished_ = false;
  Cigar reversed_;
};

}  // namespace headrace::seq::pairwise
