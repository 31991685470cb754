// A worker's part: selecting the lines of a chunk, and formatting them.
#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "headrace/seq/grep.hpp"
#include "seq/grep/match_cursor.hpp"
#include "seq/grep/text_batch.hpp"

namespace headrace::seq::grepping {

struct Findings final : kernel::ChunkResult {
  /// For a part of the batch in which lines were selected.
  struct Tally {
    std::size_t part = 0;
    std::int64_t lines = 0;
    Span output;
  };

  std::string output;
  std::vector<Tally> tallies;

  std::int64_t bytes() const override { return std::ssize(output); }
};

/// Whether one selected line settles all that is asked about a file.
inline bool stops_at_first(GrepReport report) {
  return report == GrepReport::names || report == GrepReport::nothing;
}

class ChunkSearch {
 public:
  /// All of these must outlive it. A chunk is cut short after the line that takes its output past
  /// `most_bytes`.
  ChunkSearch(const Matcher& matcher, const GrepOptions& options,
              std::span<const std::filesystem::path> files, std::int64_t most_bytes, Context& worker);

  Findings search(const TextBatch& batch, kernel::Chunk& chunk);

 private:
  std::int64_t search_part(Span lines);
  Span next_matching_lines(Span lines);
  std::int64_t select(Span lines);
  void print_matches(Span line);
  void print_match(Span match);
  void print_prefix(std::int64_t position);
  bool output_is_full() const { return std::ssize(output_) > most_bytes_; }

  const Matcher* matcher_;
  const GrepOptions* options_;
  std::span<const std::filesystem::path> files_;
  std::int64_t most_bytes_;
  Cancellation cancellation_;
  MatchCursor cursor_;

  const TextBatch* batch_ = nullptr;
  std::string_view text_;
  const FilePart* part_ = nullptr;
  std::int64_t selected_ = 0;        // In the part.
  std::int64_t numbered_place_ = 0;  // The last place whose line's number is known.
  std::int64_t line_number_ = 0;
  std::string output_;
  std::deque<Span> chosen_;
};

}  // namespace headrace::seq::grepping
