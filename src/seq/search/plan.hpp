// All that is fixed before the database is read.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/seq/genetic_code.hpp"
#include "headrace/seq/search.hpp"
#include "headrace/seq/statistics.hpp"
#include "seq/letter_set.hpp"
#include "seq/search/frames.hpp"

namespace headrace::seq::scan {

/// Refuses letters that a side of the search cannot have.
class LetterCheck {
 public:
  LetterCheck(const SubstitutionMatrix& matrix, bool translated);

  bool accepts(std::string_view letters) const { return known_.span(letters) == letters.size(); }
  /// For letters that are not accepted, which lie at `offset` in their record.
  [[noreturn]] void refuse(std::string_view source, std::string_view name, std::string_view letters,
                           std::int64_t offset) const;

 private:
  LetterSet known_;
  std::string reason_;
};

/// The checked options, and the queries as they are scored. Each query has `frames_per_query` frames in a
/// row.
struct Plan {
  /// Throws InputError for bad options or letters. The queries must outlive it.
  Plan(std::span<const Record> query_records, const SearchOptions& search_options);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() = default;

  std::int64_t frames() const { return std::ssize(frame_letters); }
  std::int64_t query_letters() const { return letters_before_frame.back(); }
  int frames_per_target() const;
  /// For statistics, a length in bases counts as a third.
  std::int64_t scored_target_length(std::int64_t length) const;

  std::span<const Record> queries;
  SearchOptions options;
  Scoring scoring;
  std::optional<ScoreStatistics> statistics;
  GeneticCode code;
  std::int64_t least_score;  ///< In the scoring's units.

  int frames_per_query;
  std::string made_letters;  ///< Of the frames that are not a query as it stands.
  std::vector<std::string_view> frame_letters;
  std::vector<Placement> frame_placements;
  std::vector<std::int64_t> letters_before_frame{0};
  /// The first frame of each block, which is the least share of the queries that a worker takes, and last
  /// `frames()`.
  std::vector<std::int64_t> block_starts{0};

  /// No alignment that scores above 0 covers more of a target's own letters. Nothing if long gaps are free.
  std::optional<std::int64_t> widest_alignment;
};

}  // namespace headrace::seq::scan
