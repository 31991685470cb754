// A CPU thread takes the text a slice at a time, so that the slice and its marks stay in its cache.
#include <algorithm>
#include <span>
#include <utility>

#include "headrace/core/buffer.hpp"
#include "headrace/core/integers.hpp"
#include "seq/match/approximate/cpu_filters.hpp"
#include "seq/match/approximate/plan.hpp"
#include "seq/match/sort_occurrences.hpp"

namespace headrace::seq::match::approximate {
namespace {

constexpr std::int64_t usual_slice = std::int64_t{1} << 16;
constexpr std::int64_t usual_words = std::int64_t{1} << 16;

class CpuScanner final : public Scanner {
 public:
  CpuScanner(CpuExecutor& cpu, Context& worker, const Plan& plan)
      : cpu_(&cpu),
        cancellation_(worker.options().cancellation),
        plan_(&plan),
        column_(cpu, ceil_div(plan.longest, block_rows)) {
    std::int64_t members = 0;
    for (const Group& group : plan.groups) {
      members = std::max(members, std::ssize(group.members));
      // The filter looks at the lead of each slice a second time.
      slice_ = std::max(slice_, std::int64_t{4} * group.lead);
    }
    const std::int64_t affordable = std::min(usual_words, cpu.available_memory() / 32);
    const std::int64_t words =
        std::max(members, std::min(affordable, members * (slice_ / bytes_per_word + 2)));
    words_ = Buffer<std::uint32_t>(cpu, words);
    queue_ = Buffer<std::uint32_t>(cpu, words);
    words_.fill_bytes(0);
  }

  void load(std::string_view text) override { text_ = text; }

  bool scan(std::int64_t first, std::int64_t last, std::int64_t most,
            std::vector<Occurrence>& found) override {
    found.clear();
    while (first < last) {
      const std::int64_t end = std::min(first - first % cell_bytes + slice_, last);
      unsorted_.clear();
      for (const Group& group : plan_->groups) {
        if (!scan_group(group, first, end, most - std::ssize(found))) {
          return false;
        }
      }
      append_sorted(unsorted_, found);
      first = end;
    }
    return true;
  }

 private:
  bool scan_group(const Group& group, std::int64_t first, std::int64_t last, std::int64_t most) {
    while (first < last) {
      cancellation_.throw_if_requested();
      Marks marks = marks_for(first, last, std::ssize(group.members), words_.size());
      marks.words = words_.data();
      marks.queue = queue_.data();
      marks.queued = &queued_;
      clear_marks();
      filter_on_cpu(*cpu_, text_, group, plan_->metric, marks, scratch_);
      if (!verify(group, marks, most)) {
        return false;
      }
      first = marks.last;
    }
    return true;
  }

  /// Those of the last use, which may have been cut short.
  void clear_marks() {
    for (const std::uint32_t index : std::span(queue_.data(), std::exchange(queued_, 0))) {
      words_.view()[index] = 0;
    }
  }

  bool verify(const Group& group, const Marks& marks, std::int64_t most) {
    const Verification job{.text = reinterpret_cast<const std::uint8_t*>(text_.data()),
                           .classes = plan_->classes.data(),
                           .entries = plan_->entries.data(),
                           .masks = plan_->masks.data(),
                           .metric = plan_->metric,
                           .errors = plan_->errors};
    const auto report = [this, most](const Occurrence& occurrence) {
      unsorted_.push_back(occurrence);
      return std::ssize(unsorted_) <= most;
    };
    return std::ranges::all_of(std::span(marks.queue, queued_), [&](std::uint32_t index) {
      cancellation_.throw_if_requested();
      return verify_word(job, marks, group.members.data(), index, marks.words[index],
                         {.blocks = column_.data()}, report);
    });
  }

  CpuExecutor* cpu_;
  Cancellation cancellation_;
  const Plan* plan_;
  std::int64_t slice_ = usual_slice;
  std::string_view text_;
  Buffer<Block<std::uint64_t>> column_;
  Buffer<std::uint32_t> words_;
  Buffer<std::uint32_t> queue_;
  std::uint32_t queued_ = 0;
  Buffer<std::uint8_t> scratch_;
  std::vector<Occurrence> unsorted_;
};

}  // namespace

std::unique_ptr<Scanner> make_scanner(CpuExecutor& cpu, Context& worker, const Plan& plan) {
  return std::make_unique<CpuScanner>(cpu, worker, plan);
}

}  // namespace headrace::seq::match::approximate
