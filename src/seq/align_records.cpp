#include "headrace/seq/align_records.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "headrace/core/error.hpp"

namespace headrace::seq {
namespace {

constexpr std::string_view phase = "pairs";

// A pair of fewer cells cannot keep a GPU or several threads busy.
constexpr double tiny_pair = 0x1p24;
// A pair of more cells uses all threads well by itself.
constexpr double large_pair = 0x1p30;

// A batch is long enough to even out the threads' loads, and short enough for results to come every few
// seconds.
constexpr std::size_t pairs_per_batch = 4096;
constexpr double batch_cells_per_thread = 8 * large_pair;

struct Task {
  Region query;
  Region target;
  std::optional<Alignment> alignment{};

  double cells() const {
    return static_cast<double>(query.end - query.begin) * static_cast<double>(target.end - target.begin);
  }

  // One more than the cells, so that empty records count as progress too.
  double weight() const { return cells() + 1; }
};

std::int64_t mean_length(const Selection& selection) {
  return selection.total_length() / std::max<std::int64_t>(std::ssize(selection.regions()), 1);
}

RecordAlignment in_whole_records(const Task& task, Alignment alignment) {
  alignment.query_begin += task.query.begin;
  alignment.query_end += task.query.begin;
  alignment.target_begin += task.target.begin;
  alignment.target_end += task.target.begin;
  return {.records = {.query = task.query.record, .target = task.target.record},
          .alignment = std::move(alignment)};
}

class AllAgainstAll {
 public:
  AllAgainstAll(Context& context, const Selection& queries, const Selection& targets, AlignOptions options)
      : context_(&context),
        queries_(&queries),
        targets_(&targets),
        options_(std::move(options)),
        pairs_(queries.regions().size() * targets.regions().size()),
        cells_(static_cast<double>(queries.total_length()) * static_cast<double>(targets.total_length())),
        whole_device_(whole_device_options()) {}

  bool done() const { return next_pair_ == pairs_; }

  std::vector<RecordAlignment> align_next_batch() {
    std::vector<Task> tasks = next_batch();
    spread_small_pairs(tasks);
    std::vector<RecordAlignment> results;
    results.reserve(tasks.size());
    for (Task& task : tasks) {
      results.push_back(
          in_whole_records(task, task.alignment ? std::move(*task.alignment) : align_alone(task)));
    }
    return results;
  }

 private:
  int threads() const { return context_->cpu().threads(); }

  // As if every pair were of the mean lengths, which gives the right number of cells and of letters.
  Cost whole_cost() const {
    const Cost one = alignment_cost(mean_length(*queries_), mean_length(*targets_), options_);
    const auto pairs = static_cast<double>(pairs_);
    return {.cpu_thread_seconds = pairs * one.cpu_thread_seconds, .gpu_seconds = pairs * one.gpu_seconds};
  }

  // Fixes the device, which each pair would otherwise choose by its own size, and turns a pair's progress
  // into the job's.
  ContextOptions whole_device_options() {
    ContextOptions options = context_->options();
    options.device = context_->choose(whole_cost()).device();
    if (options.on_progress) {
      options.on_progress = [this, report = options.on_progress](const Progress& progress) {
        // Each phase of a pair counts from 0 again, and the first takes most of the time.
        current_weight_done_ = std::max(current_weight_done_, progress.fraction * current_weight_);
        report({.phase = phase, .fraction = fraction_of(weight_done_ + current_weight_done_)});
      };
    }
    return options;
  }

  std::vector<Task> next_batch() {
    const std::size_t targets = targets_->regions().size();
    std::vector<Task> tasks;
    double cells = 0;
    for (; !done() && tasks.size() < pairs_per_batch && cells < batch_cells_per_thread * threads();
         ++next_pair_) {
      tasks.push_back({.query = queries_->regions()[next_pair_ / targets],
                       .target = targets_->regions()[next_pair_ % targets]});
      cells += tasks.back().cells();
    }
    return tasks;
  }

  bool suits_one_thread(const Task& task) const {
    if (context_->options().device.kind == Device::Kind::gpu) {
      return false;
    }
    // With fewer than four to a thread, the last pairs would leave most threads idle.
    const bool one_of_many = task.cells() <= std::min(large_pair, cells_ / (4.0 * threads()));
    return task.cells() <= tiny_pair || (one_of_many && whole_device_.options().device == Device::cpu());
  }

  void spread_small_pairs(std::vector<Task>& tasks) {
    std::vector<Task*> small;
    for (Task& task : tasks) {
      if (suits_one_thread(task)) {
        small.push_back(&task);
      }
    }
    std::atomic<std::size_t> next = 0;
    const std::int64_t workers = std::min<std::int64_t>(threads(), std::ssize(small));
    context_->cpu().parallel_for(workers, 1, [&](std::int64_t /*begin*/, std::int64_t /*end*/) {
      Context worker(one_thread_options());
      for (std::size_t index = next++; index < small.size(); index = next++) {
        try_on_one_thread(worker, *small[index]);
      }
    });
  }

  ContextOptions one_thread_options() const {
    ContextOptions options = context_->options();
    options.device = Device::cpu();
    options.threads = 1;
    options.max_memory = (options.max_memory + threads() - 1) / threads();
    options.on_progress = {};
    return options;
  }

  // A pair that fails is left for `align_alone`. There it has all the memory, and if it fails again the error
  // is that of the first bad pair, however the threads ran.
  void try_on_one_thread(Context& worker, Task& task) {
    try {
      task.alignment = align(worker, queries_->letters(task.query), targets_->letters(task.target), options_);
      count_as_done(task);
    } catch (const Error&) {
      worker.options().cancellation.throw_if_requested();
    }
  }

  Alignment align_alone(const Task& task) {
    current_weight_ = task.weight();
    current_weight_done_ = 0;
    try {
      Alignment alignment =
          align(whole_device_, queries_->letters(task.query), targets_->letters(task.target), options_);
      count_as_done(task);
      return alignment;
    } catch (const InputError& error) {
      throw InputError(fmt::format("{} against {}: {}", queries_->records()[task.query.record].name,
                                   targets_->records()[task.target.record].name, error.what()));
    }
  }

  void count_as_done(const Task& task) {
    context_->checkpoint(phase, fraction_of(weight_done_ += task.weight()));
  }

  double fraction_of(double weight) const { return weight / (cells_ + static_cast<double>(pairs_)); }

  Context* context_;
  const Selection* queries_;
  const Selection* targets_;
  AlignOptions options_;
  std::size_t pairs_;
  double cells_;
  std::size_t next_pair_ = 0;
  std::atomic<double> weight_done_ = 0;
  double current_weight_ = 0;
  double current_weight_done_ = 0;
  Context whole_device_;
};

}  // namespace

void align_records(Context& context, const Selection& queries, const Selection& targets, AlignOptions options,
                   const std::function<void(std::span<const RecordAlignment>)>& consume) {
  if (!options.scoring) {
    options.scoring = Scoring::default_for(detect_alphabet(queries.census(), targets.census()));
  }
  if (queries.regions().size() == 1 && targets.regions().size() == 1) {
    const Task task{.query = queries.regions().front(), .target = targets.regions().front()};
    const RecordAlignment result = in_whole_records(
        task, align(context, queries.letters(task.query), targets.letters(task.target), options));
    consume({&result, 1});
    return;
  }
  AllAgainstAll job(context, queries, targets, std::move(options));
  while (!job.done()) {
    consume(job.align_next_batch());
  }
}

}  // namespace headrace::seq
