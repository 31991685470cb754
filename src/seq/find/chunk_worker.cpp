#include "seq/find/chunk_worker.hpp"

#include <algorithm>
#include <cstddef>
#include <limits>

#include "headrace/core/error.hpp"

namespace headrace::seq::finding {
namespace {

/// With the longest context, this keeps a window under the 2 GiB that a scanner takes.
constexpr std::int64_t longest_chunk = std::int64_t{1} << 28;

std::int64_t most_occurrences(const Context& worker) {
  constexpr std::int64_t ample = std::int64_t{1} << 16;
  constexpr std::int64_t bytes_each = 512;  // In all its forms, with room to spare.
  const std::int64_t limit = worker.options().max_memory;
  return limit > 0 ? std::clamp<std::int64_t>(limit / bytes_each, 64, ample) : ample;
}

}  // namespace

std::int64_t Findings::bytes() const {
  const std::size_t matches = of_first_record.size() + settled.matches.size() + of_last_record.size();
  return static_cast<std::int64_t>(settled.text.capacity() + matches * sizeof(Match));
}

ChunkWorker::ChunkWorker(const Plan& plan, Context& worker)
    : plan_(&plan),
      cancellation_(worker.options().cancellation),
      scanner_(plan.probes.make_scanner(worker)),
      stretches_(plan.probes.rule()),
      least_(plan.best_only ? plan.patterns.size() : 0),
      most_occurrences_(most_occurrences(worker)),
      most_items_(longest_chunk) {}

Findings ChunkWorker::find(const TextBatch& batch, kernel::Chunk& chunk) {
  chunk.end = std::min(chunk.end, chunk.begin + most_items_);
  load_window(batch, chunk);
  scan(chunk);
  if (plan_->minima_only) {
    keep_minima(occurrences_);
  }
  make_matches(batch, chunk);
  if (plan_->best_only) {
    least_.keep_best(matches_);
  }

  Findings findings;
  auto begin = matches_.begin();
  auto end = matches_.end();
  if (plan_->waits_for_record()) {
    const std::int64_t base = batch.records.first_record;
    begin = std::ranges::upper_bound(begin, end, base + batch.record_of(chunk.begin), {}, &Match::record);
    end = std::ranges::lower_bound(begin, end, base + batch.record_of(chunk.end - 1), {}, &Match::record);
    findings.of_first_record.assign(matches_.begin(), begin);
    findings.of_last_record.assign(end, matches_.end());
  }
  findings.settled = make_portion(*plan_, batch.records, {begin, end});
  return findings;
}

void ChunkWorker::load_window(const TextBatch& batch, kernel::Chunk chunk) {
  origin_ = std::max(chunk.begin - plan_->context(), -std::ssize(batch.before));
  const std::string_view text = std::string_view(batch.records.text).substr(0, chunk.end);
  if (origin_ >= 0) {
    window_ = text.substr(origin_);
  } else {
    window_ = joined_.assign(batch.before, batch.before.size() + origin_).append(text);
  }
  scanner_->load(window_);
}

void ChunkWorker::scan(kernel::Chunk& chunk) {
  // The look-back is scanned however short the chunk is, so below that length there is little to gain.
  const std::int64_t fewest_items = std::max<std::int64_t>(plan_->look_back(), 1);
  const std::int64_t first = std::max<std::int64_t>(chunk.begin - 1 - plan_->look_back() - origin_, 0);
  while (true) {
    const std::int64_t items = chunk.end - chunk.begin;
    const std::int64_t most =
        items > fewest_items ? most_occurrences_ : std::numeric_limits<std::int32_t>::max();
    if (scanner_->scan(first, chunk.end - origin_, most, occurrences_)) {
      break;
    }
    if (items <= fewest_items) {
      throw MemoryError("there are too many matches in one place to hold");
    }
    most_items_ = std::max(items / 4, fewest_items);
    chunk.end = chunk.begin + most_items_;
  }
  if (std::ssize(occurrences_) < most_occurrences_ / 3) {
    most_items_ = std::min(2 * most_items_, longest_chunk);
  }
}

void ChunkWorker::make_matches(const TextBatch& batch, kernel::Chunk chunk) {
  const RecordBatch& records = batch.records;
  matches_.clear();
  std::int64_t index = 0;
  for (const match::Occurrence& occurrence : occurrences_) {
    const std::int64_t item = origin_ + occurrence.end;
    if (item < chunk.begin || item >= chunk.end) {
      continue;
    }
    index = item < records.starts[index + 1] ? index : batch.record_of(item);
    const std::int64_t record = records.first_record + index;
    if (plan_->first_only && !matches_.empty() && matches_.back().record == record) {
      continue;
    }
    const std::int64_t end = item - records.starts[index] + (index == 0 ? records.first_offset : 0);
    matches_.push_back({.record = record,
                        .pattern = occurrence.pattern / 2,
                        .reverse = occurrence.pattern % 2 != 0,
                        .begin = end - span_of(occurrence, end),
                        .end = end,
                        .distance = occurrence.distance});
  }
}

std::int64_t ChunkWorker::span_of(const match::Occurrence& occurrence, std::int64_t end_in_record) {
  if (!plan_->gaps || occurrence.distance == 0) {
    return plan_->probes.length(occurrence.pattern);
  }
  cancellation_.throw_if_requested();
  const std::int64_t letters = std::min<std::int64_t>(occurrence.end, end_in_record);
  return stretches_.longest(plan_->probes.letters(occurrence.pattern),
                            window_.substr(occurrence.end - letters, letters), occurrence.distance);
}

}  // namespace headrace::seq::finding
