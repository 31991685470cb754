// Exact Smith-Waterman search of a database, which is read once and needs no index.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "headrace/core/context.hpp"
#include "headrace/core/stream_report.hpp"
#include "headrace/seq/align.hpp"
#include "headrace/seq/batch.hpp"
#include "headrace/seq/cigar.hpp"
#include "headrace/seq/record.hpp"
#include "headrace/seq/scoring.hpp"

namespace headrace::seq {

/// Which side is DNA that is searched as protein, in three frames a strand.
enum class Translate : std::uint8_t { neither, queries, database };

struct SearchOptions {
  static constexpr double any_evalue = std::numeric_limits<double>::infinity();

  /// By default `Scoring::default_for` the queries' alphabet, or for proteins if a side is translated.
  std::optional<Scoring> scoring{};
  /// Each query keeps this many targets, by score and then by their order in the database. The next two then
  /// drop some of those.
  std::int64_t top = 25;
  double min_score = 0;    ///< A score of 0 is never a hit.
  double max_evalue = 10;  ///< No effect if the scoring has no ScoreStatistics.
  Translate translate = Translate::neither;
  int genetic_code = 1;          ///< See GeneticCode.
  Strand strand = Strand::both;  ///< Of the side that is DNA, if there is one.
  /// Leave out the alignments, and so the ranges.
  bool score_only = false;
};

/// One of a hit's two sequences.
struct HitSide {
  std::int64_t record = 0;  ///< Its index among the queries, or in the database.
  std::string header{};     ///< Its name, and a space and its description if it has one.
  std::int64_t length = 0;  ///< Of the whole record.
  /// As BLAST counts: 1 to 3, or -1 to -3 on the reverse strand, and 0 for a protein against DNA. Where
  /// nothing is translated it is 1, or -1 for a target's reverse strand.
  int frame = 1;
  /// 0-based and half-open, in the record's own letters and on its forward strand.
  std::int64_t begin = 0;
  std::int64_t end = 0;
  /// That range as it is aligned: in upper case, on the frame's strand, and translated if it is.
  std::string letters{};
};

/// The best local alignment of a query and a target, on any strand and in any frame.
struct Hit {
  HitSide query;
  HitSide target;
  double score = 0;
  /// Both are missing if the scoring has no ScoreStatistics.
  std::optional<double> bit_score{};
  std::optional<double> evalue{};
  Cigar cigar{};               ///< Of the two sides' `letters`.
  std::int64_t positives = 0;  ///< Columns that score above 0.
};

struct SearchSummary {
  std::int64_t targets = 0;  ///< Records in the database.
  std::int64_t letters = 0;  ///< In the database.
  std::int64_t hits = 0;
  double cells = 0;
  double scan_seconds = 0;   ///< Reading and scoring the database.
  double align_seconds = 0;  ///< Aligning the hits.
  StreamReport stream;
};

using HitConsumer = std::function<void(std::span<const Hit>)>;

/// Gives `consume` the hits of a few whole queries at a time, in the order of the queries and then by rank.
/// It begins once the database has been read. Every device and thread count gives the same hits.
SearchSummary search(Context& context, std::span<const Record> queries, RecordSource& database,
                     const SearchOptions& options, const HitConsumer& consume);

/// All the hits at once.
std::vector<Hit> search(Context& context, std::span<const Record> queries, RecordSource& database,
                        const SearchOptions& options = {});

}  // namespace headrace::seq
