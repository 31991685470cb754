#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/kernel/scheduler.hpp"
#include "seq/find/plan.hpp"
#include "seq/find/portion.hpp"
#include "seq/find/selection.hpp"
#include "seq/find/stretch.hpp"
#include "seq/find/text_batch.hpp"

namespace headrace::seq::finding {

/// A chunk's matches. Its first and last record may go on in other chunks, so if the plan waits for whole
/// records, their matches are only candidates.
struct Findings final : kernel::ChunkResult {
  std::int64_t bytes() const override;

  std::vector<Match> of_first_record;
  Portion settled;
  std::vector<Match> of_last_record;  ///< Empty if that is the first.
};

class ChunkWorker {
 public:
  /// Both must outlive it.
  ChunkWorker(const Plan& plan, Context& worker);

  /// Shortens a chunk that has too many occurrences.
  Findings find(const TextBatch& batch, kernel::Chunk& chunk);

 private:
  void load_window(const TextBatch& batch, kernel::Chunk chunk);
  void scan(kernel::Chunk& chunk);
  void make_matches(const TextBatch& batch, kernel::Chunk chunk);
  std::int64_t span_of(const match::Occurrence& occurrence, std::int64_t end_in_record);

  const Plan* plan_;
  Cancellation cancellation_;
  std::unique_ptr<match::Scanner> scanner_;
  StretchFinder stretches_;
  LeastDistances least_;
  std::int64_t most_occurrences_;
  std::int64_t most_items_;  // Shrinks in a flood, and grows again after it.

  std::string_view window_;  // The chunk's text with its context.
  std::int64_t origin_ = 0;  // Where that starts in the batch's text: below 0 if in an earlier batch.
  std::string joined_;       // Holds it then.
  std::vector<match::Occurrence> occurrences_;
  std::vector<Match> matches_;
};

}  // namespace headrace::seq::finding
