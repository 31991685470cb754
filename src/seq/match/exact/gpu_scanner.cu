// One kernel launch for each group. The blocks stay resident, keep the group's filter or shifts in shared
// memory if that fits, and take pieces of the text in turn, a thread one piece.
//
// Bloom: a piece is 16 places. The thread loads their 32 bytes as two vectors, so that a warp's loads
// coalesce, and probes from registers.
//
// Wu-Manber: a piece is 64 places, through which the thread shifts by itself. That is short enough for a
// warp's pieces to stay in the first-level cache.
//
// Either way the thread notes its suspects in a mask and verifies them afterwards, side by side with the
// other lanes' suspects.
#include <algorithm>
#include <vector>

#include "headrace/core/buffer.hpp"
#include "headrace/kernel/cuda.cuh"
#include "seq/match/exact/scanners.hpp"
#include "seq/match/gpu_occurrences.hpp"
#include "seq/match/gpu_text.hpp"
#include "seq/match/occurrence_sink.cuh"

namespace headrace::seq::match::exact {
namespace {

constexpr int block_threads = 1024;

/// Relies on GpuText's alignment and margins.
struct DeviceText {
  const std::uint8_t* bytes = nullptr;

  HEADRACE_HOST_DEVICE Word word(std::int64_t position) const {
    const auto place = static_cast<std::uint32_t>(position);
    const Word* const aligned = reinterpret_cast<const Word*>(bytes) + place / word_bytes;
    const unsigned shift = 8 * (place % word_bytes);
    return (aligned[0] >> shift) | (aligned[1] << 1 << (63 - shift));
  }
};

struct Pass {
  DeviceText text;
  GramTable table;
  View<const uint4> filter;  ///< The Bloom filter or the shifts.
  int index_shift = 0;
  int stride = 1;
  Range places;
  Range wanted;
  OccurrenceSink sink;
};

template <int Quarters>
struct BloomMethod {
  static constexpr int piece_places = 16;

  __device__ static std::uint64_t suspects(const Pass& pass, const void* filter, std::int64_t first) {
    const auto* const vectors = reinterpret_cast<const uint4*>(pass.text.bytes + first);
    const uint4 own = vectors[0];
    const uint4 next = vectors[1];
    const std::uint32_t words[8] = {own.x, own.y, own.z, own.w, next.x, next.y, next.z, next.w};
    std::uint32_t passed = 0;
    for (int phase = 0; phase < 4; phase += pass.stride) {
#pragma unroll
      for (int word = 0; word < 4; ++word) {
        std::uint32_t hash = 0;
#pragma unroll
        for (int quarter = 0; quarter < Quarters; ++quarter) {
          hash += pass.table.hash.term(
              quarter, __funnelshift_r(words[word + quarter], words[word + quarter + 1], 8 * phase));
        }
        const std::uint32_t missing =
            bloom_bits(hash) & ~static_cast<const std::uint32_t*>(filter)[hash >> pass.index_shift];
        passed |= missing == 0 ? 1U << (4 * word + phase) : 0;
      }
    }
    return passed;
  }
};

struct WuManberMethod {
  static constexpr int piece_places = 64;

  __device__ static std::uint64_t suspects(const Pass& pass, const void* shifts, std::int64_t first) {
    std::uint64_t passed = 0;
    for (int place = 0; place < piece_places;) {
      const int shift = static_cast<const std::uint8_t*>(
          shifts)[pass.table.hash.at(pass.text, first + place) >> pass.index_shift];
      passed |= shift == 0 ? std::uint64_t{1} << place : 0;
      place += shift == 0 ? 1 : shift;
    }
    return passed;
  }
};

/// False once the scan is given up.
__device__ bool verify(const Pass& pass, std::int64_t place) {
  const GramTable& table = pass.table;
  const auto report = [&pass](const Occurrence& occurrence) { return offer(pass.sink, occurrence); };
  const std::uint32_t hash = table.hash.at(pass.text, place);
  const std::int64_t bucket = hash >> table.bucket_shift;
  const std::uint32_t bucket_end = table.buckets[bucket + 1];
  for (std::uint32_t entry = table.buckets[bucket]; entry < bucket_end; ++entry) {
    if (table.screen(pass.text, place, hash, entry, pass.wanted) &&
        !table.confirm(pass.text, place, entry, pass.wanted, report)) {
      return false;
    }
  }
  return true;
}

template <class PassMethod>
__global__ void __launch_bounds__(block_threads) scan_group(const Pass pass, bool filter_is_shared) {
  const uint4* filter = pass.filter.data();
  if (filter_is_shared) {
    auto* const shared = kernel::shared_memory<uint4>();
    for (int index = static_cast<int>(threadIdx.x); index < pass.filter.size(); index += block_threads) {
      shared[index] = filter[index];
    }
    __syncthreads();
    filter = shared;
  }
  const std::int64_t thread = std::int64_t{blockIdx.x} * block_threads + threadIdx.x;
  const std::int64_t step = std::int64_t{gridDim.x} * block_threads * PassMethod::piece_places;
  for (std::int64_t first = pass.places.first + thread * PassMethod::piece_places; first < pass.places.last;
       first += step) {
    for (std::uint64_t rest = PassMethod::suspects(pass, filter, first); rest != 0; rest &= rest - 1) {
      const std::int64_t place = first + __ffsll(static_cast<long long>(rest)) - 1;
      if (!verify(pass, place)) {
        return;
      }
    }
  }
}

/// A group's tables on the GPU, and its kernel.
class GpuGroup {
 public:
  GpuGroup(GpuExecutor& gpu, const Group& group)
      : gpu_(&gpu),
        group_(&group),
        buckets_(gpu, view_of(group.buckets)),
        entries_(gpu, view_of(group.entries)),
        members_(gpu, view_of(group.members)) {
    if (group.plan.method == Method::wu_manber) {
      prepare<WuManberMethod>(group.shifts);
    } else if (group.plan.gram <= word_bytes) {
      prepare<BloomMethod<2>>(group.bloom);
    } else {
      prepare<BloomMethod<4>>(group.bloom);
    }
  }

  void launch(const Patterns& patterns, const GpuText& text, Range wanted, const OccurrenceSink& sink) const {
    const Pass pass{.text = {text.data()},
                    .table = {.patterns = patterns,
                              .hash = group_->hash,
                              .buckets = buckets_.view(),
                              .entries = entries_.view(),
                              .members = members_.view(),
                              .bucket_shift = group_->bucket_shift},
                    .filter = filter_.view(),
                    .index_shift = group_->index_shift,
                    .stride = group_->plan.stride,
                    .places = group_->places(wanted),
                    .wanted = wanted,
                    .sink = sink};
    const std::int64_t places = std::max<std::int64_t>(pass.places.last - pass.places.first, 0);
    const std::int64_t blocks = std::min(ceil_div(places, block_places_), resident_blocks_);
    kernel::launch(*gpu_, kernel_,
                   {.blocks = blocks, .threads = block_threads, .shared_bytes = shared_bytes_}, pass,
                   shared_bytes_ > 0);
  }

 private:
  template <class PassMethod, class Slot>
  void prepare(const std::vector<Slot>& filter) {
    const std::size_t bytes = filter.size() * sizeof(Slot);
    filter_ = Buffer<uint4>(*gpu_, static_cast<std::int64_t>(bytes / sizeof(uint4)));
    gpu_->upload(filter_.data(), filter.data(), bytes);
    kernel_ = scan_group<PassMethod>;
    shared_bytes_ = std::cmp_less_equal(bytes, gpu_->max_shared_memory()) ? bytes : 0;
    block_places_ = block_threads * PassMethod::piece_places;
    resident_blocks_ = kernel::resident_blocks(*gpu_, kernel_, block_threads, shared_bytes_);
  }

  GpuExecutor* gpu_;
  const Group* group_;
  Buffer<std::uint32_t> buckets_;
  Buffer<Entry> entries_;
  Buffer<std::int32_t> members_;
  Buffer<uint4> filter_;
  void (*kernel_)(Pass, bool) = nullptr;
  std::size_t shared_bytes_ = 0;
  std::int64_t block_places_ = 0;
  std::int64_t resident_blocks_ = 0;
};

class GpuScanner final : public Scanner {
 public:
  GpuScanner(GpuExecutor& gpu, Context& worker, const Tables& tables)
      : rule_(tables.patterns().rule),
        words_(gpu, tables.patterns().words),
        places_(gpu, tables.patterns().places),
        text_(worker),
        occurrences_(worker) {
    for (const Group& group : tables.groups()) {
      groups_.emplace_back(gpu, group);
    }
  }

  void load(std::string_view text) override { text_.load(text); }

  bool scan(std::int64_t first, std::int64_t last, std::int64_t most,
            std::vector<Occurrence>& found) override {
    const Patterns patterns{.words = words_.view(), .places = places_.view(), .rule = rule_};
    return occurrences_.collect(most, found, [&](const OccurrenceSink& sink) {
      for (const GpuGroup& group : groups_) {
        group.launch(patterns, text_, {.first = first, .last = last}, sink);
      }
    });
  }

 private:
  LetterRule rule_;
  Buffer<Word> words_;
  Buffer<PatternPlace> places_;
  std::vector<GpuGroup> groups_;
  GpuText text_;
  GpuOccurrences occurrences_;
};

}  // namespace

std::unique_ptr<Scanner> make_scanner(GpuExecutor& gpu, Context& worker, const Tables& tables) {
  return std::make_unique<GpuScanner>(gpu, worker, tables);
}

}  // namespace headrace::seq::match::exact
