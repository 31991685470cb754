// Feeds the GPU's kernel: lays the targets out, and takes as many of them and of the queries as memory
// allows.
#include <algorithm>
#include <utility>

#include "headrace/core/buffer.hpp"
#include "headrace/core/pinned_buffer.hpp"
#include "headrace/kernel/portable.hpp"
#include "headrace/kernel/room.hpp"
#include "seq/search/scan/gpu_scan.cuh"

namespace headrace::seq::scan {
namespace {

constexpr std::int64_t bytes_per_letter = sizeof(std::uint8_t) + sizeof(uint4) / step_letters;

/// Whether 16 bits hold the scoring, and leave room for all but the scores of long, close pairs.
bool suits_narrow_lanes(const GpuExecutor& gpu, const Tables& tables) {
  constexpr int first_with_dpx = 90;
  constexpr int steepest_gain = 127;
  constexpr int steepest_loss = 8000;
  return gpu.compute_capability() >= first_with_dpx && tables.best_pair <= steepest_gain &&
         std::max(tables.gap_first(), -tables.worst_pair) <= steepest_loss;
}

std::vector<std::int32_t> raised_scores(const Tables& tables) {
  std::vector<std::int32_t> raised;
  for (const auto& row : tables.scores) {
    for (const std::int32_t score : row) {
      raised.push_back(score + tables.gap_first());
    }
  }
  return raised;
}

void encode(GpuExecutor& gpu, View<std::uint8_t> letters, View<const std::uint8_t> code_of) {
  kernel::for_each(gpu, letters.size(),
                   [=] HEADRACE_KERNEL(std::int64_t index) { letters[index] = code_of[letters[index]]; });
}

/// Lists the entries of `scores` that are not 0, with the index of the wanted query in place of the query.
void gather(GpuExecutor& gpu, const Scan& scan, std::int64_t entries, View<PairScore> pairs) {
  kernel::for_each(gpu, entries, [=] HEADRACE_KERNEL(std::int64_t index) {
    if (const std::int64_t entry = scan.scores[index]; entry != 0) {
      pairs[atomicAdd(&scan.counters->gathered, 1U)] = {
          .query = static_cast<std::int32_t>(index / scan.targets),
          .target = static_cast<std::int32_t>(index % scan.targets),
          .score = entry - 1 == scan.overflowed ? left_to_align : entry - 1};
    }
  });
}

using ScanKernel = void (*)(Scan);

ScanKernel kernel_for(Wide /*lanes*/, const Scoring& /*scoring*/) {
  return scan_kernel<Wide, AnyCosts>;
}

ScanKernel kernel_for(Narrow /*lanes*/, const Scoring& scoring) {
  using Blastp = FixedCosts<11, 1>;
  using Blastn = FixedCosts<5, 2>;
  if (Blastp::are(scoring)) {
    return scan_kernel<Narrow, Blastp>;
  }
  return Blastn::are(scoring) ? scan_kernel<Narrow, Blastn> : scan_kernel<Narrow, AnyCosts>;
}

template <class Lanes>
class GpuKernel final : public Kernel {
 public:
  GpuKernel(GpuExecutor& gpu, const Tables& tables, Cancellation cancellation)
      : gpu_(gpu),
        tables_(tables),
        cancellation_(std::move(cancellation)),
        code_of_(gpu, view_of(tables.code_of)),
        query_codes_(gpu, view_of(tables.letter_codes)),
        counters_(gpu, 1) {
    const std::vector<std::int32_t> raised = raised_scores(tables);
    raised_scores_ = Buffer<std::int32_t>(gpu, view_of(raised));
    // Other workers share the GPU, and `align` needs some too.
    constexpr std::int64_t most_useful = std::int64_t{3} << 30;
    memory_ = std::min(gpu.available_memory() / 6, most_useful);
  }

  void load(std::span<const std::string_view> targets) override {
    targets_ = targets;
    load_from(0);
  }

  std::vector<PairScore> score(std::span<const Wanted> queries) override {
    std::vector<PairScore> pairs;
    for (std::size_t first = 0; first < targets_.size(); first += loaded_) {
      if (first != first_loaded_) {
        load_from(first);
      }
      for (std::span<const Wanted> rest = queries; !rest.empty();) {
        const std::size_t count = queries_that_fit(rest);
        score_loaded(rest.first(count), pairs);
        rest = rest.subspan(count);
      }
    }
    return pairs;
  }

 private:
  template <class Array>
  void make_room(Array& array, std::int64_t size) {
    kernel::make_room(gpu_, array, size, memory_ / std::int64_t{sizeof(uint4)});
  }

  void load_from(std::size_t first) {
    const std::vector<Bundle> bundles = bundle_targets(targets_.subspan(first), memory_ / bytes_per_letter);
    first_loaded_ = first;
    loaded_ = std::min(bundles.size() * warp_targets, targets_.size() - first);
    bundle_count_ = std::ssize(bundles);
    if (bundles.empty()) {
      return;
    }
    const std::int64_t letters = narrow<int>(bundles.back().end(), "the length of a bundle of targets");
    gpu_.synchronize();
    make_room(staged_, letters);
    make_room(target_codes_, letters);
    make_room(border_, letters / step_letters);
    make_room(bundles_, bundle_count_);
    write_padded(targets_.subspan(first, loaded_), bundles, reinterpret_cast<char*>(staged_.data()));
    bundles_.upload(view_of(bundles));
    const View<std::uint8_t> codes = target_codes_.view().subview(0, letters);
    staged_.queue_upload(codes);
    encode(gpu_, codes, code_of_.view());
    gpu_.fill(border_.data(), 0, letters / step_letters * sizeof(uint4));
  }

  /// Each takes a score for every target, at worst a listed pair too, and its stripes' progress.
  std::size_t queries_that_fit(std::span<const Wanted> queries) const {
    std::int64_t bytes = 0;
    std::size_t count = 0;
    for (const Wanted& wanted : queries) {
      const std::int64_t stripes = ceil_div(tables_.length(wanted.query), thread_rows * team_threads) + 1;
      bytes += static_cast<std::int64_t>(loaded_ * (sizeof(unsigned) + sizeof(PairScore))) +
               stripes * static_cast<std::int64_t>(bundle_count_ * sizeof(int) + team_threads * sizeof(Seat));
      if (count > 0 && bytes > memory_ / 2) {
        break;
      }
      ++count;
    }
    return count;
  }

  void score_loaded(std::span<const Wanted> queries, std::vector<PairScore>& pairs) {
    const auto overflowed = static_cast<std::int32_t>(Lanes::range - 1 - std::max(tables_.best_pair, 1));
    const std::vector<Seat> seats = seat_queries(tables_, queries, Lanes::halves, overflowed);
    const std::int64_t stripes = std::ssize(seats) / (team_threads * Lanes::halves);
    const auto entries = static_cast<std::int64_t>(queries.size() * loaded_);
    make_room(seats_, std::ssize(seats));
    make_room(progress_, stripes * bundle_count_);
    make_room(scores_, entries);
    seats_.upload(view_of(seats));
    gpu_.fill(progress_.data(), 0, stripes * bundle_count_ * sizeof(int));
    gpu_.fill(scores_.data(), 0, entries * sizeof(unsigned));
    counters_.fill_bytes(0);

    kernel::Monitor monitor(gpu_);
    const Scan scan{.raised_scores = raised_scores_.data(),
                    .codes = tables_.codes,
                    .gaps = {.less_first = Lanes::splat(-tables_.gap_first()),
                             .less_extend = Lanes::splat(-tables_.scoring.gap_extend)},
                    .overflowed = overflowed,
                    .query_codes = query_codes_.data(),
                    .seats = seats_.data(),
                    .target_codes = target_codes_.data(),
                    .bundles = bundles_.data(),
                    .bundle_count = static_cast<int>(bundle_count_),
                    .targets = static_cast<int>(loaded_),
                    .border = border_.data(),
                    .progress = progress_.data(),
                    .scores = scores_.data(),
                    .counters = counters_.data(),
                    .monitor = monitor.link()};
    kernel::launch(
        gpu_, kernel_for(Lanes(), tables_.scoring),
        {.blocks = narrow<int>(stripes * ceil_div(bundle_count_, block_warps), "a search's number of blocks"),
         .threads = block_threads,
         .shared_bytes = scan_shared_bytes(tables_.codes)},
        scan);
    monitor.wait([this](std::int64_t /*progress*/) { cancellation_.throw_if_requested(); });

    for (const PairScore& pair : found_pairs(scan, entries)) {
      pairs.push_back({.query = queries[pair.query].query,
                       .target = static_cast<std::int32_t>(first_loaded_) + pair.target,
                       .score = pair.score});
    }
  }

  std::vector<PairScore> found_pairs(const Scan& scan, std::int64_t entries) {
    std::vector<PairScore> pairs(counters_.download().front().pairs);
    if (!pairs.empty()) {
      make_room(pairs_, std::ssize(pairs));
      gather(gpu_, scan, entries, pairs_.view());
      gpu_.download(pairs.data(), pairs_.data(), pairs.size() * sizeof(PairScore));
    }
    return pairs;
  }

  GpuExecutor& gpu_;
  const Tables& tables_;
  Cancellation cancellation_;
  std::int64_t memory_ = 0;
  Buffer<std::uint8_t> code_of_;
  Buffer<std::uint8_t> query_codes_;
  Buffer<std::int32_t> raised_scores_;
  Buffer<Counters> counters_;

  std::span<const std::string_view> targets_;
  std::size_t first_loaded_ = 0;  // Of the targets that are on the GPU: all, unless memory is short.
  std::size_t loaded_ = 0;
  std::int64_t bundle_count_ = 0;
  PinnedBuffer<std::uint8_t> staged_;
  Buffer<std::uint8_t> target_codes_;
  Buffer<Bundle> bundles_;
  Buffer<uint4> border_;

  Buffer<Seat> seats_;
  Buffer<int> progress_;
  Buffer<unsigned> scores_;
  Buffer<PairScore> pairs_;
};

}  // namespace

std::unique_ptr<Kernel> make_kernel(GpuExecutor& gpu, const Tables& tables,
                                    const Cancellation& cancellation) {
  if (suits_narrow_lanes(gpu, tables)) {
    return std::make_unique<GpuKernel<Narrow>>(gpu, tables, cancellation);
  }
  return std::make_unique<GpuKernel<Wide>>(gpu, tables, cancellation);
}

}  // namespace headrace::seq::scan
