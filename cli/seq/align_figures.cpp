#include "seq/align_figures.hpp"

#include <cmath>
#include <optional>
#include <string_view>
#include <utility>

#include "seq/align_flags.hpp"

namespace headrace::cli {
namespace {

template <class Value>
std::optional<Value> when(bool known, Value value) {
  return known ? std::optional(std::move(value)) : std::nullopt;
}

void add_points(Figures& figures, std::string_view name, double points) {
  if (points == std::floor(points)) {
    figures.add(name, static_cast<std::int64_t>(points));
  } else {
    figures.add(name, points);
  }
}

void add_path(Figures& figures, const seq::Alignment& alignment) {
  const bool known = alignment.has_path;
  const std::int64_t matches = count(alignment.cigar, seq::Edit::match);
  const std::int64_t mismatches = count(alignment.cigar, seq::Edit::mismatch);
  const std::int64_t insertions = count(alignment.cigar, seq::Edit::insertion);
  const std::int64_t deletions = count(alignment.cigar, seq::Edit::deletion);
  const std::int64_t columns = matches + mismatches + insertions + deletions;
  figures.add("cigar", when(known, to_string(alignment.cigar)));
  figures.add("matches", when(known, matches));
  figures.add("mismatches", when(known, mismatches));
  figures.add("insertions", when(known, insertions));
  figures.add("deletions", when(known, deletions));
  figures.add("identity", columns > 0
                              ? std::optional(static_cast<double>(matches) / static_cast<double>(columns))
                              : std::nullopt);
}

Figures scoring_figures(const seq::Scoring& scoring) {
  const seq::SubstitutionMatrix& matrix = scoring.matrix;
  const double scale = scoring.scale;
  Figures figures;
  figures.add("alphabet", to_string(matrix.alphabet()));
  if (matrix.is_uniform()) {
    add_points(figures, "match", matrix.score('A', 'A') / scale);
    add_points(figures, "mismatch", -matrix.score('A', 'C') / scale);
  } else {
    figures.add("matrix", matrix.name());
  }
  add_points(figures, "gap_open", scoring.gap_open / scale);
  add_points(figures, "gap_extend", scoring.gap_extend / scale);
  return figures;
}

}  // namespace

void AlignFigures::add(const seq::AlignedPairs& pairs) {
  const seq::AlignmentBatch& alignments = pairs.alignments();
  std::int64_t best = 0;
  double best_score = alignments.score(0);
  for (std::int64_t index = 1; index < pairs.size(); ++index) {
    if (const double score = alignments.score(index); score > best_score) {
      best = index;
      best_score = score;
    }
  }
  if (pairs_ == 0 || best_score > best_.alignment.score) {
    best_ = keep(pairs, best);
  }
  pairs_ += pairs.size();
  cells_ += alignments.cells();
  matrix_cells_ += alignments.matrix_cells();
  if (!lists_all()) {
    listed_ = std::vector<Kept>();
    return;
  }
  for (std::int64_t index = 0; index < pairs.size(); ++index) {
    listed_.push_back(keep(pairs, index));
  }
}

AlignFigures::Kept AlignFigures::keep(const seq::AlignedPairs& pairs, std::int64_t index) {
  seq::AlignedPair pair;
  pairs.read(index, pair);
  return {.query = std::string(pair.query.name),
          .target = std::string(pair.target.name),
          .query_length = pair.query.length(),
          .target_length = pair.target.length(),
          .alignment = std::move(pair.alignment)};
}

Figures AlignFigures::figures_of(const Kept& pair) const {
  Figures figures;
  add_points(figures, "score", pair.alignment.score);
  figures.add("query", pair.query);
  figures.add("target", pair.target);
  figures.add("query_length", pair.query_length);
  figures.add("target_length", pair.target_length);
  add_ranges(figures, pair.alignment);
  figures.add("strand", std::string_view(pair.alignment.reverse ? "-" : "+"));
  add_path(figures, pair.alignment);
  return figures;
}

void AlignFigures::add_ranges(Figures& figures, const seq::Alignment& alignment) const {
  // Only the path tells where an alignment left a free start.
  const seq::Mode mode = options_->mode;
  const bool query_start_free =
      mode == seq::Mode::local || mode == seq::Mode::overlap || options_->free_ends.query_start;
  const bool target_start_free = mode != seq::Mode::global || options_->free_ends.target_start;
  const bool query_start_known = alignment.has_path || !query_start_free;
  const bool target_start_known = alignment.has_path || !target_start_free;

  // The reverse strand starts at the forward strand's end.
  const bool in_query = alignment.query_begin < alignment.query_end;
  figures.add("query_start",
              when(in_query && (query_start_known || alignment.reverse), alignment.query_begin + 1));
  figures.add("query_end", when(in_query && (query_start_known || !alignment.reverse), alignment.query_end));
  const bool in_target = alignment.target_begin < alignment.target_end;
  figures.add("target_start", when(in_target && target_start_known, alignment.target_begin + 1));
  figures.add("target_end", when(in_target, alignment.target_end));
}

Figures AlignFigures::finish(double compute_seconds) const {
  const double matrix_cells = matrix_cells_ * (options_->strand == seq::Strand::both ? 2 : 1);
  Figures figures = figures_of(best_);
  figures.add("mode", name_of(options_->mode));
  figures.add("free_ends", names_of(options_->free_ends));
  figures.add("scoring", scoring_figures(options_->scoring.value()));
  figures.add("pairs", pairs_);
  figures.add("cells", cells_);
  figures.add("gcups", matrix_cells / compute_seconds / 1e9);
  if (pairs_ > 1) {
    std::vector<Figures> list;
    list.reserve(listed_.size());
    for (const Kept& pair : listed_) {
      list.push_back(figures_of(pair));
    }
    figures.add("alignments", when(lists_all(), std::move(list)));
  }
  return figures;
}

}  // namespace headrace::cli
