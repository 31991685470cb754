// A batch goes to the GPU in one copy, and the sums of its blocks come back in another.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <vector>

#include "headrace/core/buffer.hpp"
#include "headrace/core/integers.hpp"
#include "headrace/core/pinned_buffer.hpp"
#include "phylo/likelihood/gpu_kernels.cuh"

namespace headrace::phylo {
namespace {

using gpu::block_threads;
using gpu::block_warps;

/// Calls `step` with each width as a constant.
template <class Step>
void for_each_width(const Step& step) {
  step(std::integral_constant<int, 4>());
  step(std::integral_constant<int, 8>());
  step(std::integral_constant<int, 20>());
}

/// Bytes that are put together on the host, with the addresses that they will have on the GPU.
class Parcel {
 public:
  explicit Parcel(GpuExecutor& gpu) : gpu_(&gpu) {}

  void begin(std::int64_t most_bytes) {
    if (most_bytes > on_host_.size()) {
      on_host_ = PinnedBuffer<std::byte>(*gpu_, 2 * most_bytes);
      on_gpu_ = Buffer<std::byte>(*gpu_, 2 * most_bytes);
    }
    size_ = 0;
  }

  template <class T>
  const T* add(const T* items, std::size_t count) {
    const std::int64_t first = size_;
    size_ += room_for<T>(count);
    if (count > 0) {
      std::memcpy(on_host_.view().subview(first, size_ - first).data(), items, count * sizeof(T));
    }
    return reinterpret_cast<const T*>(on_gpu_.data() + first);
  }

  template <class T>
  static std::int64_t room_for(std::size_t count) {
    return round_up(static_cast<std::int64_t>(count * sizeof(T)), 16);
  }

  void send() { on_host_.queue_upload(on_gpu_.view().subview(0, size_)); }

 private:
  GpuExecutor* gpu_;
  PinnedBuffer<std::byte> on_host_;
  Buffer<std::byte> on_gpu_;
  std::int64_t size_ = 0;
};

template <class Real>
class GpuEngine final : public Engine {
 public:
  GpuEngine(GpuExecutor& gpu, const Analysis& analysis, int chains) : gpu_(&gpu), parcel_(gpu) {
    std::int64_t blocks = 0;
    for (const Part& part : analysis.parts) {
      blocks += add_part(analysis, part, chains).blocks;
    }
    sums_ = Buffer<double>(gpu, blocks * chains);
    sums_on_host_ = PinnedBuffer<double>(gpu, blocks * chains);
  }

  void evaluate(const Batch& batch, std::span<double> results) override {
    pack(batch);
    parcel_.send();
    std::int64_t blocks = 0;
    for_each_width([&](auto constant) {
      constexpr int width = decltype(constant)::value;
      if (const Launch& launch = launches_[width / 8]; !launch.jobs.empty()) {
        kernel::launch(*gpu_, gpu::make_tables<Real, width>,
                       {.blocks = launch.table_ends.back(),
                        .threads = block_threads,
                        .shared_bytes = gpu::table_shared_bytes<width>},
                       launch.for_tables);
        kernel::launch(*gpu_, gpu::walk<Real, width>,
                       {.blocks = launch.walk_ends.back(),
                        .threads = block_threads,
                        .shared_bytes = gpu::walk_shared_bytes<Real, width>},
                       launch.for_walk, sums_.data() + blocks);
        blocks += launch.walk_ends.back();
      }
    });
    sums_on_host_.queue_download(sums_.view().subview(0, blocks));
    gpu_->synchronize();
    const double* sum = sums_on_host_.data();
    for (const Launch& launch : launches_) {
      for (const int task : launch.tasks) {
        const double* const end = sum + parts_[batch.tasks[task].part].blocks;
        results[task] = std::accumulate(sum, end, 0.0);
        sum = end;
      }
    }
  }

 private:
  struct PartStore {
    int width;
    int blocks;
    int model_size;
    gpu::Job<Real> job;  ///< What all its jobs share.
    Buffer<std::uint8_t> codes;
    Buffer<StateSet> code_sets;
    Buffer<double> weights;
    Buffer<StateSet> constant_states;
    /// Each chain has an equal share of these.
    Buffer<Real> tables;
    Buffer<gpu::Four<Real>> messages;
    Buffer<std::int32_t> exponents;
    Buffer<double> models;
    std::int64_t table_share;
    std::int64_t exponent_share;
  };

  /// The tasks of one width.
  struct Launch {
    std::vector<int> tasks;
    std::vector<gpu::Job<Real>> jobs;
    std::vector<std::int32_t> table_ends;
    std::vector<std::int32_t> walk_ends;
    gpu::Jobs<Real> for_tables;
    gpu::Jobs<Real> for_walk;
  };

  template <class T>
  Buffer<T> padded(std::vector<T> items, std::size_t size) {
    items.resize(size);
    return Buffer<T>(*gpu_, View<const T>(view_of(items)));
  }

  const PartStore& add_part(const Analysis& analysis, const Part& part, int chains) {
    PartStore& store = parts_.emplace_back();
    const int width = store.width = width_for(part.states);
    const int taxa = analysis.taxon_count();
    const int categories = analysis.categories_of(part);
    const int tile_size =
        kernel::warp_size * (width == 4 ? gpu::patterns_for_lane<Real, 4> : gpu::patterns_for_lane<Real, 20>);
    const int patterns = round_up(part.patterns(), tile_size);
    const auto code_count = static_cast<int>(part.code_sets.size());
    store.blocks = ceil_div(patterns, block_warps / gpu::warps_for_tile(categories) * tile_size);
    store.model_size = ModelLayout{width, categories}.size();

    std::vector<std::uint8_t> codes(std::int64_t{taxa} * patterns);
    for (std::int64_t taxon = 0; taxon < taxa; ++taxon) {
      std::copy_n(&part.codes[taxon * part.patterns()], part.patterns(), &codes[taxon * patterns]);
    }
    store.codes = padded(std::move(codes), std::int64_t{taxa} * patterns);
    store.code_sets = padded(part.code_sets, code_count);
    store.weights = padded(part.weights, patterns);
    store.constant_states = padded(part.constant_states, patterns);
    store.job = gpu::Job<Real>{.codes = store.codes.data(),
                               .code_sets = store.code_sets.data(),
                               .weights = store.weights.data(),
                               .constant_states = store.constant_states.data(),
                               .taxa = taxa,
                               .patterns = patterns,
                               .categories = categories,
                               .code_count = code_count,
                               .table_rows = std::max(code_count, width),
                               .unobservable = part.unobservable};

    store.table_share = std::int64_t{4} * (taxa - 1) * categories * store.job.table_rows * width;
    store.exponent_share = std::int64_t{taxa - 2 + stack_slots(taxa)} * categories * patterns;
    store.tables = Buffer<Real>(*gpu_, chains * store.table_share);
    store.messages = Buffer<gpu::Four<Real>>(*gpu_, chains * store.exponent_share * (width / 4));
    store.exponents = Buffer<std::int32_t>(*gpu_, chains * store.exponent_share);
    store.models = Buffer<double>(*gpu_, std::int64_t{2} * chains * store.model_size);
    return store;
  }

  gpu::Job<Real> job_for(const Task& task, const Branch* branches, const Step* steps) {
    PartStore& part = parts_[task.part];
    double* const home = part.models.data() + (2 * task.chain + task.parity) * part.model_size;
    gpu::Job<Real> job = part.job;
    job.tables = part.tables.data() + task.chain * part.table_share;
    job.messages = part.messages.data() + task.chain * part.exponent_share * (part.width / 4);
    job.exponents = part.exponents.data() + task.chain * part.exponent_share;
    job.model = task.is_new_model ? parcel_.add(task.model, part.model_size) : home;
    job.model_home = task.is_new_model ? home : nullptr;
    job.branches = branches + task.branches.first;
    job.branch_count = task.branches.count;
    job.steps = steps + task.steps.first;
    job.step_count = task.steps.count;
    job.parity = task.parity;
    return job;
  }

  void pack(const Batch& batch) {
    std::int64_t bytes =
        Parcel::room_for<Branch>(batch.branches.size()) + Parcel::room_for<Step>(batch.steps.size());
    for (Launch& launch : launches_) {
      launch.tasks.clear();
      launch.jobs.clear();
      launch.table_ends.clear();
      launch.walk_ends.clear();
    }
    for (int index = 0; index < std::ssize(batch.tasks); ++index) {
      const Task& task = batch.tasks[index];
      launches_[parts_[task.part].width / 8].tasks.push_back(index);
      bytes += Parcel::room_for<gpu::Job<Real>>(1) + 2 * Parcel::room_for<std::int32_t>(1) +
               Parcel::room_for<double>(task.is_new_model ? parts_[task.part].model_size : 0);
    }
    parcel_.begin(bytes);
    const Branch* const branches = parcel_.add(batch.branches.data(), batch.branches.size());
    const Step* const steps = parcel_.add(batch.steps.data(), batch.steps.size());
    for (Launch& launch : launches_) {
      // The longest walks begin first, so that the short ones fill in around them.
      std::ranges::sort(launch.tasks, std::greater(),
                        [&](int task) { return batch.tasks[task].steps.count; });
      std::int32_t table_blocks = 0;
      std::int32_t walk_blocks = 0;
      for (const int task : launch.tasks) {
        const gpu::Job<Real>& job = launch.jobs.emplace_back(job_for(batch.tasks[task], branches, steps));
        const int together =
            parts_[batch.tasks[task].part].width == 20 ? gpu::tables_for_block<20> : gpu::tables_for_block<4>;
        launch.table_ends.push_back(table_blocks += ceil_div(job.branch_count * job.categories, together));
        launch.walk_ends.push_back(walk_blocks += parts_[batch.tasks[task].part].blocks);
      }
      const gpu::Job<Real>* const jobs = parcel_.add(launch.jobs.data(), launch.jobs.size());
      const auto count = static_cast<int>(launch.jobs.size());
      launch.for_tables = {jobs, parcel_.add(launch.table_ends.data(), count), count};
      launch.for_walk = {jobs, parcel_.add(launch.walk_ends.data(), count), count};
    }
  }

  GpuExecutor* gpu_;
  std::vector<PartStore> parts_;
  Parcel parcel_;
  std::array<Launch, 3> launches_{};
  Buffer<double> sums_;
  PinnedBuffer<double> sums_on_host_;
};

}  // namespace

std::unique_ptr<Engine> make_engine(GpuExecutor& gpu, const Analysis& analysis, int chains) {
  if (analysis.sampling.precision == Precision::mixed) {
    return std::make_unique<GpuEngine<float>>(gpu, analysis, chains);
  }
  return std::make_unique<GpuEngine<double>>(gpu, analysis, chains);
}

}  // namespace headrace::phylo
