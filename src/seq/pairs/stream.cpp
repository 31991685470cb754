// A pair is aligned in the first of three places that suits it:
//   - in a batch kernel, on a worker;
//   - by `align` on that worker, if it is too long or its scores too wide for the kernel;
//   - by `align` on the calling thread, with the whole device. That takes the pairs that are large beside the
//     rest, and those that failed on a worker. So each has all the memory before it fails for good, and the
//     error is that of the first bad pair, however the threads ran.
#include "seq/pairs/stream.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <utility>
#include <vector>

#include "seq/pairs/batch_aligner.hpp"
#include "seq/recycler.hpp"

namespace headrace::seq::pairs {
namespace {

constexpr std::string_view phase = "pairs";

/// A pair of fewer cells cannot keep a GPU or several threads busy.
constexpr double tiny_pair = 0x1p24;
/// A pair of more cells uses all threads well by itself.
constexpr double large_pair = 0x1p30;

/// Encoding a chunk and formatting its results take far longer than its kernels.
constexpr int workers_per_gpu = 14;
/// Some 35,000 short reads.
constexpr double most_chunk_work = 2e7;
/// Enough to fill the lanes of a few vectors.
constexpr double least_cpu_work = 1e5;

struct ChunkAlignments : kernel::ChunkResult {
  std::shared_ptr<AlignmentBatch::Arrays> arrays;
  std::vector<std::int64_t> left;  ///< For the calling thread. Until they are done there is no text.
  std::shared_ptr<std::string> text;

  std::int64_t bytes() const override { return arrays->bytes() + std::ssize(*text); }
};

/// Results reuse the memory of those that have been written.
class ResultPool {
 public:
  ChunkAlignments take() {
    ChunkAlignments result;
    result.arrays = arrays_.take();
    result.text = texts_.take();
    result.text->clear();
    return result;
  }

 private:
  Recycler<AlignmentBatch::Arrays> arrays_;
  Recycler<std::string> texts_;
};

double work_in(const PairBatch& batch) {
  return batch.work_before(batch.items());
}

/// What a pair's size is judged against.
struct Scale {
  double total_work = 0;  ///< Or 0 if it is unknown.
  int threads = 1;

  /// A larger pair gets the whole device. With fewer than four to a thread, the last would leave most idle.
  double most_cells_for_a_worker(const PairBatch& batch) const {
    const double cells = std::max(total_work, work_in(batch)) / work_of(0, 0, 1);
    return std::clamp(cells / (4 * threads), tiny_pair, large_pair);
  }
};

class Worker {
 public:
  Worker(Context& context, const Scheme& scheme, const PairStream& stream, ResultPool& pool,
         const Scale& scale)
      : context_(context),
        scheme_(scheme),
        stream_(stream),
        pool_(pool),
        scale_(scale),
        aligner_(context, scheme, context.options().max_memory > 0 ? 1 : workers_per_gpu) {}

  ChunkAlignments align_chunk(const PairBatch& batch, kernel::Chunk chunk) {
    pairs_.resize(chunk.end - chunk.begin);
    for (std::int64_t index = 0; index < std::ssize(pairs_); ++index) {
      pairs_[index] = batch.pair(chunk.begin + index);
    }
    const double most_cells = scale_.most_cells_for_a_worker(batch);
    ChunkAlignments result = pool_.take();
    aligner_.align(pairs_, most_cells, *result.arrays);
    for (std::int64_t index = 0; index < std::ssize(pairs_); ++index) {
      if (result.arrays->entries[index].is_single() &&
          (cells_of(pairs_[index]) > most_cells || !try_alone(index, *result.arrays))) {
        result.left.push_back(index);
      }
    }
    if (stream_.format && result.left.empty()) {
      stream_.format(batch, chunk.begin, AlignmentBatch(result.arrays), *result.text);
    }
    return result;
  }

 private:
  bool try_alone(std::int64_t index, AlignmentBatch::Arrays& arrays) {
    context_.options().cancellation.throw_if_requested();
    try {
      arrays.set_single(index, align(context_, pairs_[index].query, pairs_[index].target, scheme_.options));
      return true;
    } catch (const InputError&) {
      return false;
    } catch (const MemoryError&) {
      return false;
    }
  }

  Context& context_;
  const Scheme& scheme_;
  const PairStream& stream_;
  ResultPool& pool_;
  Scale scale_;
  BatchAligner aligner_;
  std::vector<SequencePair> pairs_;
};

class Job {
 public:
  Job(Context& context, const AlignOptions& options, const PairStream& stream)
      : context_(context), scheme_(options), stream_(stream) {}

  StreamReport run() {
    const std::shared_ptr<const PairBatch> first = stream_.read();
    if (!first) {
      return {};
    }
    if (const std::optional<double> batches = stream_.expected_batches()) {
      total_work_ = *batches * work_in(*first);
    }
    read_ahead_.push_back(first);
    if (first->items() == 1) {
      read_ahead_.push_back(stream_.read());
      if (!read_ahead_.back()) {
        return align_only_pair(*first);
      }
    }
    StreamReport report = kernel::run(context_, pace(), scheduled());
    if (gpu_of_large_pairs_ && report.device == Device::cpu()) {
      report.device = *gpu_of_large_pairs_;
    }
    return report;
  }

 private:
  StreamReport align_only_pair(const PairBatch& batch) {
    const SequencePair pair = batch.pair(0);
    Alignment alignment = align(context_, pair.query, pair.target, scheme_.options);
    const StreamReport report{.device = alignment.device};
    ChunkAlignments result = pool_.take();
    result.arrays->start({&pair, 1});
    result.arrays->set_single(0, std::move(alignment));
    format(batch, 0, result);
    stream_.consume(batch, 0, AlignmentBatch(result.arrays), *result.text);
    return report;
  }

  kernel::Pace pace() const {
    // A GPU holds a letter's code, and room for the runs that it could make.
    constexpr double bytes_per_work = 16;
    const auto memory = static_cast<double>(context_.options().max_memory);
    const double most_work =
        (memory > 0 ? std::min(most_chunk_work, memory / workers_per_gpu / bytes_per_work)
                    : most_chunk_work) /
        scheme_.strands();
    return {.phase = phase,
            .per_unit = {.cpu_thread_seconds = 3e-9 * scheme_.strands(),
                         .gpu_seconds = 3e-11 * scheme_.strands()},
            .total_work = total_work_,
            .least_gpu_work = most_work / 2,
            .least_cpu_work = std::min(least_cpu_work, most_work),
            .most_work = most_work,
            .workers_per_gpu = workers_per_gpu,
            // A batch of records is about one chunk of a GPU's.
            .batches_ahead = std::min(context_.cpu().threads(), workers_per_gpu) + 6};
  }

  kernel::Stream<PairBatch, ChunkAlignments> scheduled() {
    const Scale scale{.total_work = total_work_.value_or(0), .threads = context_.cpu().threads()};
    return {.read = [this] { return next_batch(); },
            .make_worker =
                [this, scale](Context& context) {
                  return [worker = std::make_shared<Worker>(context, scheme_, stream_, pool_, scale)](
                             const PairBatch& batch, kernel::Chunk& chunk) {
                    return worker->align_chunk(batch, chunk);
                  };
                },
            .write =
                [this](const PairBatch& batch, kernel::Chunk chunk, ChunkAlignments& result) {
                  write(batch, chunk, result);
                  return true;
                },
            .stop_reading = stream_.stop_reading};
  }

  std::shared_ptr<const PairBatch> next_batch() {
    if (read_ahead_.empty()) {
      return stream_.read();
    }
    std::shared_ptr<const PairBatch> batch = std::move(read_ahead_.front());
    read_ahead_.pop_front();
    return batch;
  }

  void write(const PairBatch& batch, kernel::Chunk chunk, ChunkAlignments& result) {
    for (const std::int64_t index : result.left) {
      work_done_ = work_written_ + batch.work_before(chunk.begin + index) - batch.work_before(chunk.begin);
      result.arrays->set_single(index, align_with_whole_device(batch, chunk.begin + index));
    }
    if (!result.left.empty()) {
      format(batch, chunk.begin, result);
    }
    stream_.consume(batch, chunk.begin, AlignmentBatch(result.arrays), *result.text);
    work_written_ += batch.work_before(chunk.end) - batch.work_before(chunk.begin);
  }

  void format(const PairBatch& batch, std::int64_t first, ChunkAlignments& result) const {
    if (stream_.format) {
      stream_.format(batch, first, AlignmentBatch(result.arrays), *result.text);
    }
  }

  Alignment align_with_whole_device(const PairBatch& batch, std::int64_t item) {
    const SequencePair pair = batch.pair(item);
    current_work_ = work_of(pair);
    current_fraction_ = 0;
    Context& context = whole_device();
    // `auto` starts a GPU if the rest of the job would pay for that, were it all such pairs.
    const Cost one = alignment_cost(std::ssize(pair.query), std::ssize(pair.target), scheme_.options);
    const double pairs = std::max((total_work_.value_or(0) - work_done_) / current_work_, 1.0);
    context.choose(
        {.cpu_thread_seconds = pairs * one.cpu_thread_seconds, .gpu_seconds = pairs * one.gpu_seconds});
    try {
      Alignment alignment = align(context, pair.query, pair.target, scheme_.options);
      if (alignment.device.needs_gpu()) {
        gpu_of_large_pairs_ = alignment.device;
      }
      return alignment;
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", batch.describe(item), error.what()));
    }
  }

  /// The caller's context is busy with the stream. This one turns a pair's progress into the job's.
  Context& whole_device() {
    if (!whole_device_) {
      ContextOptions options = context_.options();
      if (options.on_progress && total_work_) {
        options.on_progress = [this, report = options.on_progress](const Progress& progress) {
          // Each phase of a pair counts from 0 again, and the first takes most of the time.
          current_fraction_ = std::max(current_fraction_, progress.fraction);
          const double done = work_done_ + current_fraction_ * current_work_;
          report({.phase = phase, .fraction = std::min(done / *total_work_, 1.0)});
        };
      }
      whole_device_.emplace(std::move(options));
    }
    return *whole_device_;
  }

  Context& context_;
  const Scheme scheme_;
  const PairStream& stream_;
  ResultPool pool_;
  std::deque<std::shared_ptr<const PairBatch>> read_ahead_;
  std::optional<double> total_work_;
  double work_written_ = 0;

  std::optional<Context> whole_device_;
  std::optional<Device> gpu_of_large_pairs_;
  double work_done_ = 0;  // Before the pair that has the whole device.
  double current_work_ = 0;
  double current_fraction_ = 0;
};

}  // namespace

StreamReport align_stream(Context& context, const AlignOptions& options, const PairStream& stream) {
  return Job(context, options, stream).run();
}

}  // namespace headrace::seq::pairs
