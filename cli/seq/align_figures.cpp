#include "seq/align_figures.hpp"

#include <cmath>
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

AlignFigures::AlignFigures(const seq::Selection& queries, const seq::Selection& targets,
                           const seq::AlignOptions& options)
    : queries_(&queries), targets_(&targets), options_(&options) {}

void AlignFigures::add(const seq::RecordAlignment& result) {
  const seq::Alignment& alignment = result.alignment;
  const seq::Record& query = queries_->records()[result.records.query];
  const seq::Record& target = targets_->records()[result.records.target];
  if (!best_score_ || alignment.score > *best_score_) {
    best_ = alignments_.size();
    best_score_ = alignment.score;
  }
  cells_ += alignment.cells;
  if (alignment.device.kind == Device::Kind::gpu) {
    device_ = alignment.device;
  }

  Figures& figures = alignments_.emplace_back();
  add_points(figures, "score", alignment.score);
  figures.add("query", query.name);
  figures.add("target", target.name);
  figures.add("query_length", query.length());
  figures.add("target_length", target.length());
  add_ranges(figures, alignment);
  figures.add("strand", std::string_view(alignment.reverse ? "-" : "+"));
  add_path(figures, alignment);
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

Figures AlignFigures::finish(double compute_seconds) {
  const double matrix_cells = static_cast<double>(queries_->total_length()) *
                              static_cast<double>(targets_->total_length()) *
                              (options_->strand == seq::Strand::both ? 2 : 1);
  Figures figures = alignments_.at(best_);
  figures.add("mode", name_of(options_->mode));
  figures.add("free_ends", names_of(options_->free_ends));
  figures.add("scoring", scoring_figures(options_->scoring.value()));
  figures.add("pairs", alignments_.size());
  figures.add("cells", cells_);
  figures.add("gcups", matrix_cells / compute_seconds / 1e9);
  if (alignments_.size() > 1) {
    figures.add("alignments", std::move(alignments_));
  }
  return figures;
}

}  // namespace headrace::cli
