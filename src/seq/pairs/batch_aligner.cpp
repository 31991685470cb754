#include "seq/pairs/batch_aligner.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "headrace/core/integers.hpp"
#include "headrace/kernel/dispatch.hpp"

namespace headrace::seq::pairs {
namespace {

/// One warp takes a tenth of a second for so many.
constexpr double most_batched_cells = 0x1p28;

/// Eight classes to each doubling.
constexpr int size_class(int size) {
  const int coarseness = std::max(static_cast<int>(std::bit_width(static_cast<unsigned>(size))) - 4, 0);
  return 8 * coarseness + (size >> coarseness);
}

constexpr int size_classes = size_class(longest_sequence) + 1;

/// The largest come first.
int class_of(const Task& task) {
  const int width = std::min<int>(task.band().width(), task.columns);
  return size_classes * size_classes - 1 - (size_class(task.rows) * size_classes + size_class(width));
}

int padded(std::size_t length) {
  return static_cast<int>(round_up(length, std::size_t{code_alignment}));
}

void prefetch_start(const void* memory, std::size_t size) {
  // Beyond so much, the processor has seen the pattern.
  constexpr std::size_t most = 384;
  constexpr std::size_t cache_line = 64;
  for (std::size_t offset = 0; offset < std::min(size, most); offset += cache_line) {
    __builtin_prefetch(static_cast<const char*>(memory) + offset);
  }
}

}  // namespace

BatchAligner::BatchAligner(Context& context, const Scheme& scheme, int sharers)
    : context_(context), scheme_(scheme), sharers_(sharers) {}

void BatchAligner::align(std::span<const SequencePair> pairs, double most_cells,
                         AlignmentBatch::Arrays& results) {
  Executor& executor = context_.choose({});
  results.start(pairs);
  results.scale = scheme_.options.scoring->scale;
  results.has_path = !scheme_.rules.score_only;
  results.device = executor.device();
  try {
    if (!engine_) {
      const EngineSetup setup{.rules = scheme_.rules,
                              .table = &scheme_.table,
                              .sharers = sharers_,
                              .cancellation = context_.options().cancellation};
      engine_ = kernel::dispatch(executor, [&](auto& device) { return make_engine(device, setup); });
    }
    encode_all(pairs, std::min(most_cells, most_batched_cells));
    while (!pending_.empty()) {
      run_round(results);
    }
  } catch (const MemoryError&) {
    // `align` needs less for the pairs that are left.
    engine_.reset();
  }
}

void BatchAligner::encode_all(std::span<const SequencePair> pairs, double most_cells) {
  pending_.clear();
  std::int32_t size = code_alignment;
  for (std::int32_t index = 0; index < std::ssize(pairs); ++index) {
    const auto& [query, target] = pairs[index];
    if (std::max(query.size(), target.size()) <= longest_sequence && cells_of(pairs[index]) <= most_cells) {
      Task task{.query = size + padded(target.size()),
                .target = size,
                .rows = static_cast<std::int16_t>(query.size()),
                .columns = static_cast<std::int16_t>(target.size())};
      task.set_band(first_band(task.rows, task.columns));
      size = task.query + scheme_.strands() * padded(query.size());
      pending_.push_back({.task = task, .pair = index});
    }
  }
  std::uint8_t* const codes = engine_->room_for_codes(size + code_alignment);
  std::size_t kept = 0;
  for (std::size_t index = 0; index < pending_.size(); ++index) {
    // Neither the letters nor their place are in a cache, and waiting for them would take most of the time.
    constexpr std::size_t lead = 8;
    const Pending& soon = pending_[std::min(index + lead, pending_.size() - 1)];
    prefetch_start(pairs[soon.pair].query.data(), soon.task.rows);
    prefetch_start(pairs[soon.pair].target.data(), soon.task.columns);
    prefetch_start(codes + soon.task.target, soon.task.columns + soon.task.rows);
    if (encode_pair(pairs[pending_[index].pair], pending_[index].task, codes)) {
      pending_[kept++] = pending_[index];
    }
  }
  pending_.resize(kept);
}

bool BatchAligner::encode_pair(const SequencePair& pair, const Task& task, std::uint8_t* codes) const {
  return encode(pair.target, scheme_.target_codes, codes + task.target) &&
         encode(pair.query, scheme_.query_codes, codes + task.query) &&
         (scheme_.strands() == 1 ||
          encode_backwards(pair.query, scheme_.complement_codes, codes + task.query + padded(task.rows)));
}

/// Wide enough for the gaps that reads usually have.
Band BatchAligner::first_band(int rows, int columns) const {
  const int shorter = std::min(rows, columns);
  const int margin = 4 + shorter / 64;
  const Band narrow = Band::with_margins(rows, columns, margin, margin);
  // Most pairs of amino acids score far below the best pair, so no score would rule much out.
  const bool scores_bound =
      scheme_.rules.uniform || scheme_.options.scoring->matrix.alphabet() == Alphabet::nucleotide;
  const bool pays = scheme_.options.prune && scores_bound && 2 * narrow.width() < columns;
  return pays ? narrow : Band::with_margins(rows, columns, shorter, shorter);
}

/// Neighbours run in step, and each takes as long as the largest of them.
void BatchAligner::sort_by_size() {
  const int first_class = class_of(pending_.front().task);
  if (std::ranges::all_of(pending_,
                          [first_class](const Pending& one) { return class_of(one.task) == first_class; })) {
    sorted_.swap(pending_);
    return;
  }
  class_starts_.assign(size_classes * size_classes + 1, 0);
  for (const Pending& one : pending_) {
    ++class_starts_[class_of(one.task) + 1];
  }
  std::partial_sum(class_starts_.begin(), class_starts_.end(), class_starts_.begin());
  sorted_.resize(pending_.size());
  for (const Pending& one : pending_) {
    sorted_[class_starts_[class_of(one.task)]++] = one;
  }
}

void BatchAligner::run_round(AlignmentBatch::Arrays& results) {
  sort_by_size();
  const int strands = scheme_.strands();
  tasks_.resize(sorted_.size() * strands);
  for (std::size_t index = 0; index < sorted_.size(); ++index) {
    const Task& task = sorted_[index].task;
    for (int strand = 0; strand < strands; ++strand) {
      tasks_[index * strands + strand] = task;
      tasks_[index * strands + strand].query += strand * padded(task.rows);
    }
  }
  const std::span<const Found> found = engine_->run(tasks_, results.runs);

  pending_.clear();
  for (std::size_t index = 0; index < sorted_.size(); ++index) {
    auto [task, pair] = sorted_[index];
    const Found& forward = found[index * strands];
    const Found& other = found[index * strands + strands - 1];
    if (forward.score == Found::declined || other.score == Found::declined) {
      continue;
    }
    AlignmentBatch::Arrays::Entry& entry = results.entries[pair];
    entry.cells += strands * task.band().cells(task.rows, task.columns);
    // The better strand's score also bounds the band of the other.
    const Band needed = scheme_.rules.band_for(task.rows, task.columns, std::max(forward.score, other.score));
    if (task.band().holds(needed)) {
      entry.reverse = other.score > forward.score;
      entry.found = entry.reverse ? other : forward;
      entry.query_length = task.rows;
      results.cells += entry.cells;
    } else {
      task.set_band(needed);
      pending_.push_back({.task = task, .pair = pair});
    }
  }
}

}  // namespace headrace::seq::pairs
