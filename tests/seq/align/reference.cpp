#include "seq/align/reference.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <vector>

namespace headrace::seq::test {
namespace {

constexpr std::int64_t impossible = -(std::int64_t{1} << 60);

struct Cell {
  std::int64_t best = impossible;
  std::int64_t insertion = impossible;
  std::int64_t deletion = impossible;
};

class FullMatrix {
 public:
  FullMatrix(std::string_view query, std::string_view target, const Scoring& scoring,
             const AlignOptions& options)
      : query_(query),
        target_(target),
        scoring_(scoring),
        local_(options.mode == Mode::local),
        free_(options.free_ends),
        rows_(std::ssize(query)),
        columns_(std::ssize(target)),
        cells_((rows_ + 1) * (columns_ + 1)) {
    if (options.mode != Mode::global) {
      free_.target_start = free_.target_end = true;
    }
    if (local_ || options.mode == Mode::overlap) {
      free_.query_start = free_.query_end = true;
    }
    fill();
  }

  Alignment align() {
    Alignment alignment;
    std::int64_t best = impossible;
    for (std::int64_t j = 0; j <= columns_; ++j) {
      for (std::int64_t i = 0; i <= rows_; ++i) {
        const bool may_end = local_ || (i == rows_ && (j == columns_ || free_.target_end)) ||
                             (j == columns_ && free_.query_end);
        if (may_end && at(i, j).best > best) {
          best = at(i, j).best;
          alignment.query_end = i;
          alignment.target_end = j;
        }
      }
    }
    alignment.score = static_cast<double>(best) / scoring_.scale;
    trace(alignment);
    return alignment;
  }

 private:
  Cell& at(std::int64_t i, std::int64_t j) { return cells_[i * (columns_ + 1) + j]; }

  std::int64_t diagonal(std::int64_t i, std::int64_t j) {
    return at(i - 1, j - 1).best + scoring_.matrix.score(query_[i - 1], target_[j - 1]);
  }

  void fill() {
    const std::int64_t open = scoring_.gap_open;
    const std::int64_t extend = scoring_.gap_extend;
    at(0, 0).best = 0;
    for (std::int64_t j = 1; j <= columns_; ++j) {
      at(0, j).best = free_.target_start ? 0 : -open - extend * j;
    }
    for (std::int64_t i = 1; i <= rows_; ++i) {
      at(i, 0).best = free_.query_start ? 0 : -open - extend * i;
      for (std::int64_t j = 1; j <= columns_; ++j) {
        Cell& cell = at(i, j);
        cell.insertion = std::max(at(i - 1, j).insertion, at(i - 1, j).best - open) - extend;
        cell.deletion = std::max(at(i, j - 1).deletion, at(i, j - 1).best - open) - extend;
        cell.best = std::max({diagonal(i, j), cell.insertion, cell.deletion, local_ ? 0 : impossible});
      }
    }
  }

  void trace(Alignment& alignment) {
    std::int64_t i = alignment.query_end;
    std::int64_t j = alignment.target_end;
    Cigar& cigar = alignment.cigar;
    while (i > 0 && j > 0 && !(local_ && at(i, j).best == 0)) {
      if (at(i, j).best == diagonal(i, j)) {
        append(cigar, scoring_.matrix.is_match(query_[--i], target_[--j]) ? Edit::match : Edit::mismatch);
      } else if (at(i, j).best == at(i, j).insertion) {
        for (bool extends = true; extends; --i) {
          append(cigar, Edit::insertion);
          extends = at(i, j).insertion == at(i - 1, j).insertion - scoring_.gap_extend;
        }
      } else {
        for (bool extends = true; extends; --j) {
          append(cigar, Edit::deletion);
          extends = at(i, j).deletion == at(i, j - 1).deletion - scoring_.gap_extend;
        }
      }
    }
    alignment.query_begin = free_.query_start ? i : 0;
    alignment.target_begin = free_.target_start ? j : 0;
    append(cigar, Edit::insertion, i - alignment.query_begin);
    append(cigar, Edit::deletion, j - alignment.target_begin);
    std::ranges::reverse(cigar);
    alignment.has_path = true;
  }

  std::string_view query_;
  std::string_view target_;
  const Scoring& scoring_;
  bool local_;
  FreeEnds free_;
  std::int64_t rows_;
  std::int64_t columns_;
  std::vector<Cell> cells_;
};

}  // namespace

Alignment reference_align(std::string_view query, std::string_view target, const AlignOptions& options) {
  if (!options.scoring) {
    throw std::invalid_argument("the reference needs a scoring");
  }
  const auto align_strand = [&, &scoring = *options.scoring](std::string_view letters) {
    Alignment alignment = FullMatrix(letters, target, scoring, options).align();
    if (options.score_only) {
      alignment.query_begin = alignment.target_begin = 0;
      alignment.has_path = false;
      alignment.cigar.clear();
    }
    return alignment;
  };
  Alignment forward = align_strand(query);
  if (options.strand == Strand::forward) {
    return forward;
  }
  Alignment reverse = align_strand(reverse_complement(query));
  reverse.reverse = true;
  reverse.query_begin = std::ssize(query) - reverse.query_begin;
  reverse.query_end = std::ssize(query) - reverse.query_end;
  std::swap(reverse.query_begin, reverse.query_end);
  return reverse.score > forward.score ? reverse : forward;
}

std::string describe(const Alignment& alignment) {
  return fmt::format("{} query {}-{}{} target {}-{} {}", alignment.score, alignment.query_begin,
                     alignment.query_end, alignment.reverse ? " reversed" : "", alignment.target_begin,
                     alignment.target_end, alignment.has_path ? to_string(alignment.cigar) : "no path");
}

double rescore(const Alignment& alignment, std::string_view query, std::string_view target,
               const Scoring& scoring) {
  std::string rows(query.substr(alignment.query_begin, alignment.query_end - alignment.query_begin));
  const std::string_view columns =
      target.substr(alignment.target_begin, alignment.target_end - alignment.target_begin);
  if (alignment.reverse) {
    rows = reverse_complement(rows);
  }
  std::size_t i = 0;
  std::size_t j = 0;
  std::int64_t score = 0;
  for (const auto& [edit, length] : alignment.cigar) {
    if (edit == Edit::insertion || edit == Edit::deletion) {
      score -= scoring.gap_open + scoring.gap_extend * length;
      (edit == Edit::insertion ? i : j) += length;
      continue;
    }
    for (std::int64_t step = 0; step < length; ++step, ++i, ++j) {
      if (scoring.matrix.is_match(rows.at(i), columns.at(j)) != (edit == Edit::match)) {
        throw std::runtime_error(fmt::format("the CIGAR mistakes query letter {}", i));
      }
      score += scoring.matrix.score(rows[i], columns[j]);
    }
  }
  if (i != rows.size() || j != columns.size()) {
    throw std::runtime_error("the CIGAR does not span the ranges");
  }
  return static_cast<double>(score) / scoring.scale;
}

}  // namespace headrace::seq::test
