// For each group and each slice of the text, a GPU runs the filter and then the verification. In that, a
// thread takes a word from the queue of marks, so that all threads of a warp have work however few the marks
// are.
#include <algorithm>
#include <vector>

#include "headrace/core/buffer.hpp"
#include "headrace/core/integers.hpp"
#include "headrace/kernel/cuda.cuh"
#include "seq/match/approximate/gpu_lanes.cuh"
#include "seq/match/approximate/gpu_seeds.cuh"
#include "seq/match/approximate/plan.hpp"
#include "seq/match/gpu_occurrences.hpp"
#include "seq/match/gpu_text.hpp"
#include "seq/match/occurrence_sink.cuh"

namespace headrace::seq::match::approximate {
namespace {

constexpr int verify_threads = 128;
constexpr std::int64_t most_words = std::int64_t{1} << 24;
/// In the unit of Group::cycles, some 50 ms of a large GPU. No more is queued without a look for a request to
/// stop.
constexpr double most_queued_cycles = 5e10;

__global__ void mark_everything(Marks marks, std::uint32_t words) {
  const std::uint32_t index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < words) {
    marks.words[index] = ~0U;
    marks.queue[index] = index;
  }
  if (index == 0) {
    *marks.queued = words;
  }
}

/// Leaves the marks' words zero, and `next_queued` too: the filters use two counts in turn.
__global__ void __launch_bounds__(verify_threads)
    verify_marks(Verification job, Marks marks, const std::int32_t* members, Block<std::uint64_t>* columns,
                 std::uint32_t* next_queued, OccurrenceSink sink) {
  const std::uint32_t thread = blockIdx.x * verify_threads + threadIdx.x;
  const std::uint32_t threads = gridDim.x * verify_threads;
  if (thread == 0) {
    *next_queued = 0;
  }
  const std::uint32_t queued = *marks.queued;
  bool wanted = thread < queued && !given_up(sink);
  for (std::uint32_t slot = thread; slot < queued; slot += threads) {
    const std::uint32_t index = marks.queue[slot];
    const std::uint32_t cells = marks.words[index];
    marks.words[index] = 0;
    wanted = wanted && verify_word(job, marks, members, index, cells,
                                   {.blocks = columns, .thread = thread, .threads = threads},
                                   [&](const Occurrence& occurrence) { return offer(sink, occurrence); });
  }
}

struct GroupOnGpu {
  GroupOnGpu(Executor& gpu, const Group& group)
      : host(&group),
        members(gpu, view_of(group.members)),
        pieces(gpu, view_of(group.pieces)),
        lane_masks(gpu, view_of(group.lane_masks)),
        presence(gpu, view_of(group.seeds.presence)),
        bucket_starts(gpu, view_of(group.seeds.bucket_starts)),
        seeds(gpu, view_of(group.seeds.seeds)) {}

  const Group* host;
  Buffer<std::int32_t> members;
  Buffer<Piece> pieces;
  Buffer<LaneMasks> lane_masks;
  Buffer<std::uint32_t> presence;
  Buffer<std::uint32_t> bucket_starts;
  Buffer<Seed> seeds;
};

template <class Automaton, int words>
void launch_packs(GpuExecutor& gpu, LaneJob job, const Marks& marks) {
  using Pieces = Pack<Automaton, words>;
  // Long segments spend little on their run-up, but there must be enough of them to fill the GPU a few times.
  constexpr std::int64_t threads_per_multiprocessor = 6144;
  const std::int64_t bytes = marks.last - job.start;
  job.packs = static_cast<std::int32_t>(ceil_div(job.pieces.size(), Pieces::pieces));
  const std::int64_t share = bytes * job.packs / (threads_per_multiprocessor * gpu.multiprocessors());
  job.segment = static_cast<std::int32_t>(
      round_up(std::clamp<std::int64_t>(share, 8 * Automaton::bits, 2048), 2 * cell_bytes));
  const kernel::LaunchShape shape{.blocks = job.packs * ceil_div(bytes, job.segment * lane_threads),
                                  .threads = lane_threads,
                                  .shared_bytes = nibble_values * sizeof(typename Pieces::Masks)};
  kernel::launch(gpu, filter_in_lanes<Automaton, words>, shape, job, marks);
}

template <class Automaton>
void launch_automaton(GpuExecutor& gpu, const LaneJob& job, const Marks& marks) {
  constexpr int full_pack = sizeof(uint4) / sizeof(typename Automaton::Word);
  if (job.pieces.size() <= Automaton::per_word * full_pack / 2) {
    launch_packs<Automaton, 1>(gpu, job, marks);
  } else {
    launch_packs<Automaton, full_pack>(gpu, job, marks);
  }
}

template <template <int> class Automaton>
void launch_lanes(GpuExecutor& gpu, int bits, const LaneJob& job, const Marks& marks) {
  if (bits == 16) {
    launch_automaton<Automaton<16>>(gpu, job, marks);
  } else if (bits == 32) {
    launch_automaton<Automaton<32>>(gpu, job, marks);
  } else {
    launch_automaton<Automaton<64>>(gpu, job, marks);
  }
}

void launch_seeds(GpuExecutor& gpu, SeedJob job, const Marks& marks) {
  job.shared_words = presence_words;
  while (job.shared_words * std::int64_t{sizeof(std::uint32_t)} > gpu.max_shared_memory()) {
    job.shared_words /= 2;
  }
  const int blocks =
      std::min(gpu.multiprocessors(), ceil_div(marks.last - job.start, seed_threads * places_per_thread));
  kernel::launch(
      gpu, filter_by_seeds,
      {.blocks = blocks, .threads = seed_threads, .shared_bytes = job.shared_words * sizeof(std::uint32_t)},
      job, marks);
}

class GpuScanner final : public Scanner {
 public:
  GpuScanner(GpuExecutor& gpu, Context& worker, const Plan& plan)
      : gpu_(&gpu),
        cancellation_(worker.options().cancellation),
        plan_(&plan),
        text_(worker),
        occurrences_(worker),
        classes_(gpu, view_of(plan.classes)),
        entries_(gpu, view_of(plan.entries)),
        masks_(gpu, view_of(plan.masks)),
        queued_(gpu, 2) {
    for (const Group& group : plan.groups) {
      groups_.emplace_back(gpu, group);
      most_members_ = std::max(most_members_, std::ssize(group.members));
    }
    queued_.fill_bytes(0);
    // The columns get up to an eighth of the memory, and the marks with their queue a quarter.
    const std::int64_t eighth = std::min(gpu.available_memory() / 8, most_words * 4);
    affordable_words_ = std::max(eighth / 4, most_members_);
    verify_blocks_ = kernel::resident_blocks(gpu, verify_marks, verify_threads);
    if (plan.metric == Metric::edit && plan.longest > block_rows) {
      const std::int64_t per_block = std::int64_t{verify_threads} * ceil_div(plan.longest, block_rows);
      verify_blocks_ = std::clamp<std::int64_t>(
          eighth / (per_block * std::int64_t{sizeof(Block<std::uint64_t>)}), 1, verify_blocks_);
      columns_ = Buffer<Block<std::uint64_t>>(gpu, verify_blocks_ * per_block);
    }
  }

  void load(std::string_view text) override { text_.load(text); }

  bool scan(std::int64_t first, std::int64_t last, std::int64_t most,
            std::vector<Occurrence>& found) override {
    reserve_marks(last - first);
    return occurrences_.collect(most, found, [&](const OccurrenceSink& sink) {
      queued_cycles_ = 0;
      for (const GroupOnGpu& group : groups_) {
        scan_group(group, first, last, sink);
      }
    });
  }

 private:
  void reserve_marks(std::int64_t bytes) {
    const std::int64_t words = std::min(most_members_ * (bytes / bytes_per_word + 2), affordable_words_);
    if (queue_.size() < words) {
      words_ = {};
      queue_ = {};
      words_ = Buffer<std::uint32_t>(*gpu_, words);
      words_.fill_bytes(0);
      queue_ = Buffer<std::uint32_t>(*gpu_, words);
    }
  }

  void scan_group(const GroupOnGpu& group, std::int64_t first, std::int64_t last,
                  const OccurrenceSink& sink) {
    const auto longest_slice =
        static_cast<std::int64_t>(most_queued_cycles / group.host->cycles) + bytes_per_word;
    while (first < last) {
      if (queued_cycles_ > most_queued_cycles) {
        cancellation_.throw_if_requested();
        gpu_->wait([this] { cancellation_.throw_if_requested(); });
        queued_cycles_ = 0;
      }
      Marks marks =
          marks_for(first, std::min(last, first + longest_slice), group.members.size(), words_.size());
      marks.words = words_.data();
      marks.queue = queue_.data();
      marks.queued = queued_.data() + turn_;
      turn_ = 1 - turn_;
      filter(group, marks);
      verify(group, marks, sink);
      queued_cycles_ += group.host->cycles * (marks.last - marks.first);
      first = marks.last;
    }
  }

  void filter(const GroupOnGpu& group, const Marks& marks) {
    const Filter kind = group.host->filter;
    const std::int32_t start = marks.filter_start(group.host->lead);
    if (kind == Filter::none) {
      const auto words = static_cast<std::uint32_t>(group.members.size() * marks.words_per_member);
      kernel::launch(*gpu_, mark_everything, {.blocks = ceil_div(words, 256U), .threads = 256}, marks, words);
    } else if (kind == Filter::seeds) {
      const SeedLookup lookup{.presence = group.presence.view(),
                              .bucket_starts = group.bucket_starts.view(),
                              .seeds = group.seeds.view(),
                              .pieces = group.pieces.view()};
      launch_seeds(*gpu_, {.text = text_.data(), .lookup = lookup, .start = start}, marks);
    } else {
      const LaneJob job{.text = text_.data(),
                        .pieces = group.pieces.view(),
                        .masks = group.lane_masks.data(),
                        .start = start};
      const auto launch = plan_->metric == Metric::edit ? launch_lanes<EditWord> : launch_lanes<HammingWord>;
      launch(*gpu_, lane_bits(kind), job, marks);
    }
  }

  void verify(const GroupOnGpu& group, const Marks& marks, const OccurrenceSink& sink) {
    const Verification job{.text = text_.data(),
                           .classes = classes_.data(),
                           .entries = entries_.data(),
                           .masks = masks_.data(),
                           .metric = plan_->metric,
                           .errors = plan_->errors};
    const std::int64_t blocks =
        std::min(verify_blocks_, ceil_div(group.members.size() * marks.words_per_member, verify_threads));
    kernel::launch(*gpu_, verify_marks, {.blocks = blocks, .threads = verify_threads}, job, marks,
                   group.members.data(), columns_.data(), queued_.data() + turn_, sink);
  }

  GpuExecutor* gpu_;
  Cancellation cancellation_;
  const Plan* plan_;
  GpuText text_;
  GpuOccurrences occurrences_;
  Buffer<std::uint8_t> classes_;
  Buffer<PatternEntry> entries_;
  Buffer<std::uint64_t> masks_;
  std::vector<GroupOnGpu> groups_;
  Buffer<Block<std::uint64_t>> columns_;
  Buffer<std::uint32_t> words_;
  Buffer<std::uint32_t> queue_;
  Buffer<std::uint32_t> queued_;
  int turn_ = 0;
  std::int64_t most_members_ = 0;
  std::int64_t affordable_words_ = 0;
  std::int64_t verify_blocks_ = 0;
  double queued_cycles_ = 0;
};

}  // namespace

std::unique_ptr<Scanner> make_scanner(GpuExecutor& gpu, Context& worker, const Plan& plan) {
  return std::make_unique<GpuScanner>(gpu, worker, plan);
}

}  // namespace headrace::seq::match::approximate
