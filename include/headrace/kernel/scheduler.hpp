// Shares a stream of work between GPUs and CPU threads. Like all of headrace/kernel, this is not a stable
// interface.
//
//     one thread reads         workers pull chunks of a batch        the caller writes
//     batch, batch, ...   ->   GPU: [........]  CPU: [.] [.]    ->   results, in order
//
// A chunk is sized by its worker's measured rate. A fast worker with nothing left to take repeats a slower
// one's chunk, and the first result counts, so a slow worker never holds the tail.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "headrace/core/context.hpp"
#include "headrace/core/stream_report.hpp"

namespace headrace::kernel {

/// Some input, which does not change once it has been read. Its items are what can be shared out.
class Batch {
 public:
  Batch() = default;
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  virtual ~Batch() = default;

  virtual std::int64_t items() const = 0;
  /// The work of the items before this one, which may be `items()`, in a unit of the job's choosing.
  virtual double work_before(std::int64_t item) const = 0;
};

/// The items [begin, end) of a batch.
struct Chunk {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

/// What a worker makes of a chunk.
class ChunkResult {
 public:
  virtual ~ChunkResult() = default;

  /// Roughly. Workers pause while too many bytes wait to be written.
  virtual std::int64_t bytes() const = 0;

 protected:
  ChunkResult() = default;
  ChunkResult(const ChunkResult&) = default;
  ChunkResult& operator=(const ChunkResult&) = default;
};

/// What the scheduler must know of a job before it has measured it.
struct Pace {
  std::string_view phase;              ///< For progress.
  Cost per_unit;                       ///< Of a unit of work.
  std::optional<double> total_work{};  ///< If it is roughly known: for progress, and for `auto`.
  double least_gpu_work = 0;           ///< A smaller chunk does not fill a GPU.
  double least_cpu_work = 0;           ///< A smaller chunk takes a CPU thread hardly less time.
  double most_work = std::numeric_limits<double>::infinity();  ///< In a chunk of several items.
  /// Each has its own thread and stream, so that with two, one's transfers overlap the other's kernels. Ask
  /// for more if the host's part of a chunk takes longer than the GPU's. Beyond two they are limited by the
  /// threads.
  int workers_per_gpu = 2;
  int batches_ahead = 3;  ///< The most that are in memory at once.
};

template <std::derived_from<Batch> Input, std::derived_from<ChunkResult> Result>
struct Stream {
  /// Computes a chunk. If the result would be too large it may do only the first items, at least one, and
  /// lower `chunk.end`. A chunk may be computed twice, so this must have no other effect.
  using Worker = std::function<Result(const Input&, Chunk&)>;

  /// The next batch, or null at the end. Runs on a thread of its own, which may use the context's `cpu()`.
  std::function<std::shared_ptr<const Input>()> read;

  /// Called on each worker's thread before its first chunk. The context is the worker's own: it is fixed to a
  /// GPU or to one CPU thread, and has a share of the memory. A worker must heed its cancellation every
  /// millisecond or so, which is also how it is told that another has finished its chunk.
  std::function<Worker(Context& worker)> make_worker;

  /// Takes every result in the order of the input, on the calling thread. False ends the stream early.
  std::function<bool(const Input&, Chunk, Result&)> write;

  /// Called if the stream ends early, to release a `read` that may wait for long. See Cancellation::child.
  std::function<void()> stop_reading{};
};

namespace detail {

/// A Stream without its types.
struct AnyStream {
  using Worker = std::function<std::unique_ptr<ChunkResult>(const Batch&, Chunk&)>;

  std::function<std::shared_ptr<const Batch>()> read;
  std::function<Worker(Context&)> make_worker;
  std::function<bool(const Batch&, Chunk, ChunkResult&)> write;
  std::function<void()> stop_reading;
};

template <class Input, class Result>
AnyStream without_types(const Stream<Input, Result>& stream) {
  return {.read = stream.read,
          .make_worker = [&stream](Context& context) -> AnyStream::Worker {
            return [worker = stream.make_worker(context)](const Batch& batch, Chunk& chunk) {
              return std::make_unique<Result>(worker(static_cast<const Input&>(batch), chunk));
            };
          },
          .write =
              [&stream](const Batch& batch, Chunk chunk, ChunkResult& result) {
                return stream.write(static_cast<const Input&>(batch), chunk, static_cast<Result&>(result));
              },
          .stop_reading = stream.stop_reading};
}

StreamReport run(Context& context, const Pace& pace, const AnyStream& stream);

}  // namespace detail

/// Runs a stream to its end on the context's devices. Under `auto` the CPU begins, and the GPUs join if the
/// work pays for starting them. An exception from `read` or a worker is thrown once all earlier results are
/// written.
template <class Input, class Result>
StreamReport run(Context& context, const Pace& pace, const Stream<Input, Result>& stream) {
  return detail::run(context, pace, detail::without_types(stream));
}

}  // namespace headrace::kernel
