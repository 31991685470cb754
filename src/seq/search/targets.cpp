#include "seq/search/targets.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "headrace/core/integers.hpp"
#include "seq/search/scorer.hpp"

namespace headrace::seq::scan {
namespace {

// How far apart the windows of a long record begin. Far apart, little is scored twice; close together, there
// are enough of them for every lane.
std::int64_t window_step(std::int64_t overlap, std::int64_t batch_letters) {
  constexpr std::int64_t enough_windows = 4096;
  // Nearly all proteins stay whole, unless the database is too small to fill one group.
  const std::int64_t least_step =
      std::min<std::int64_t>(4096, ceil_div(batch_letters + 1, targets_side_by_side));
  return std::max(least_step, std::clamp(batch_letters / enough_windows, overlap, 16 * overlap));
}

// Counting sort, since std::sort would take as long as parsing did. It sorts only the few beyond the counts.
template <class Item, class Length>
std::vector<Item> longest_first(const std::vector<Item>& items, Length length) {
  constexpr std::int64_t longest_counted = 1 << 14;
  const auto bucket = [&](const Item& item) {
    return longest_counted - std::min(length(item), longest_counted);
  };
  std::vector<std::int64_t> next(longest_counted + 1);
  for (const Item& item : items) {
    ++next[bucket(item)];
  }
  std::exclusive_scan(next.begin(), next.end(), next.begin(), std::int64_t{0});
  std::vector<Item> sorted(items.size());
  for (const Item& item : items) {
    sorted[next[bucket(item)]++] = item;
  }
  std::ranges::stable_sort(sorted.begin(), sorted.begin() + next[0], std::greater(), length);
  return sorted;
}

// Enough items to a task that it is worth one.
std::int64_t grain_for(std::int64_t items, std::int64_t letters) {
  constexpr std::int64_t letters_per_task = 1 << 19;
  return 1 + items * letters_per_task / (letters + 1);
}

}  // namespace

void TargetBatch::sum_groups() {
  letters_before_group.assign(1 + ceil_div(std::ssize(letters), targets_side_by_side), 0);
  std::int64_t sum = 0;
  for (std::int64_t target = 0; target < std::ssize(letters); ++target) {
    sum += std::ssize(letters[target]);
    letters_before_group[1 + target / targets_side_by_side] = sum;
  }
}

double TargetBatch::work_before(std::int64_t item) const {
  const std::int64_t group = item / blocks();
  const std::int64_t block = item % blocks();
  const auto earlier = static_cast<double>(letters_before_group[group]);
  const double own = block == 0 ? 0 : static_cast<double>(letters_before_group[group + 1]) - earlier;
  return earlier * static_cast<double>(plan->query_letters()) +
         own * static_cast<double>(plan->letters_before_frame[plan->block_starts[block]]);
}

std::vector<Tile> TargetBatch::tiles(kernel::Chunk chunk) const {
  std::vector<Tile> tiles;
  while (chunk.begin < chunk.end) {
    const std::int64_t group = chunk.begin / blocks();
    const std::int64_t first_block = chunk.begin % blocks();
    const std::int64_t left = chunk.end - chunk.begin;
    const std::int64_t end_block = std::min(first_block + left, blocks());
    const std::int64_t groups = first_block == 0 ? std::max<std::int64_t>(left / blocks(), 1) : 1;
    tiles.push_back({.first_target = group * targets_side_by_side,
                     .end_target = std::min((group + groups) * targets_side_by_side, std::ssize(letters)),
                     .first_frame = plan->block_starts[first_block],
                     .end_frame = plan->block_starts[end_block]});
    chunk.begin += groups * (end_block - first_block);
  }
  return tiles;
}

struct TargetReader::Window {
  std::string_view letters;
  std::int64_t record = 0;
  std::int64_t offset = 0;
};

TargetReader::TargetReader(const Plan& plan, RecordSource& database, CpuExecutor& cpu)
    : plan_(&plan),
      database_(&database),
      cpu_(&cpu),
      check_(plan.scoring.matrix, plan.options.translate == Translate::database) {}

std::shared_ptr<const TargetBatch> TargetReader::next(std::int64_t letters) {
  constexpr std::int64_t bytes_per_target = 64;
  const int frames = plan_->frames_per_target();
  // A batch that was mostly overlap would make little headway.
  const BatchLimits limits{
      .letters = std::max(frames == 6 ? letters / 2 : letters, 4 * plan_->widest_alignment.value_or(0)),
      .records = ceil_div(letters, bytes_per_target * frames),
      .split_records = plan_->widest_alignment.has_value()};
  const std::shared_ptr<TargetBatch> batch = spare_batches_.take();
  batch->plan = plan_;
  if (!database_->next_batch(batch->records, limits)) {
    return nullptr;
  }
  batch->number = batches_++;
  count(batch->records);
  check_letters(batch->records);
  overlap_with_last_batch(batch->records);
  const std::vector<Window> windows = longest_first(
      cut_windows(batch->records), [](const Window& window) { return std::ssize(window.letters); });
  batch->letters.resize(windows.size() * frames);
  batch->origins.resize(windows.size() * frames);
  if (plan_->options.translate == Translate::database) {
    translate(windows, *batch);
  } else {
    for (std::size_t index = 0; index < windows.size(); ++index) {
      batch->letters[index] = windows[index].letters;
      batch->origins[index] = {.record = windows[index].record,
                               .placement = {.origin = windows[index].offset}};
    }
  }
  batch->sum_groups();
  return batch;
}

void TargetReader::count(const RecordBatch& records) {
  size_.records = records.first_record + records.size();
  size_.letters += records.total_letters();
  if (records.first_offset > 0) {
    size_.cut_records[records.first_record] = records.first_offset + records.length(0);
  }
}

void TargetReader::check_letters(const RecordBatch& records) const {
  std::atomic<bool> refused = false;
  cpu_->parallel_for(records.size(), grain_for(records.size(), records.total_letters()),
                     [&](std::int64_t begin, std::int64_t end) {
                       for (std::int64_t index = begin; index < end; ++index) {
                         if (!check_.accepts(records.letters(index))) {
                           refused = true;
                         }
                       }
                     });
  // The message must name the first, however the threads ran.
  for (std::int64_t index = 0; refused && index < records.size(); ++index) {
    if (!check_.accepts(records.letters(index))) {
      check_.refuse(database_->name(), records.name(index), records.letters(index),
                    index == 0 ? records.first_offset : 0);
    }
  }
}

void TargetReader::overlap_with_last_batch(RecordBatch& records) {
  if (!overlap_.empty()) {
    records.text.insert(0, overlap_);
    records.first_offset -= std::ssize(overlap_);
    std::for_each(records.starts.begin() + 1, records.starts.end(),
                  [&](std::int64_t& start) { start += std::ssize(overlap_); });
  }
  overlap_.clear();
  if (records.unfinished) {
    const std::string_view last = records.letters(records.size() - 1);
    overlap_ = last.substr(std::max<std::int64_t>(std::ssize(last) - plan_->widest_alignment.value(), 0));
  }
}

// Windows overlap by the widest alignment, so that each alignment lies whole in one.
std::vector<TargetReader::Window> TargetReader::cut_windows(const RecordBatch& records) const {
  const std::int64_t overlap = plan_->widest_alignment.value_or(records.total_letters());
  const std::int64_t step = window_step(overlap, records.total_letters());
  std::vector<Window> windows;
  windows.reserve(records.size() + records.total_letters() / step);
  for (std::int64_t index = 0; index < records.size(); ++index) {
    const std::string_view letters = records.letters(index);
    const std::int64_t offset = index == 0 ? records.first_offset : 0;
    for (std::int64_t begin = 0; begin + (begin == 0 ? 0 : overlap) < std::ssize(letters); begin += step) {
      windows.push_back({.letters = letters.substr(begin, step + overlap),
                         .record = records.first_record + index,
                         .offset = offset + begin});
    }
  }
  return windows;
}

// A window's frames differ in length by one at most, so they are as good as sorted.
void TargetReader::translate(std::span<const Window> windows, TargetBatch& batch) const {
  const int frames = plan_->frames_per_target();
  std::vector<std::int64_t> starts{0};
  for (const Window& window : windows) {
    starts.push_back(starts.back() + frames / 3 * letters_in_three_frames(std::ssize(window.letters)));
  }
  batch.translations.resize(starts.back());
  cpu_->parallel_for(std::ssize(windows), grain_for(std::ssize(windows), starts.back()),
                     [&](std::int64_t begin, std::int64_t end) {
                       char* room = batch.translations.data() + starts[begin];
                       for (std::int64_t target = begin * frames; target < end * frames; ++target) {
                         const Window& window = windows[target / frames];
                         const Frame frame = translate_frame(plan_->code, window.letters, window.offset,
                                                             static_cast<int>(target % frames), room);
                         room += frame.letters.size();
                         batch.letters[target] = frame.letters;
                         batch.origins[target] = {.record = window.record, .placement = frame.placement};
                       }
                     });
}

}  // namespace headrace::seq::scan
