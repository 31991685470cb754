// Each proxy has a channel for its answers. First comes the rank's guess at its speed, and then for each
// chunk the results of its parts, in order. The chunks of all a rank's proxies go by one more channel.
#include "headrace/kernel/between_ranks.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/scheduler/run.hpp"
#include "headrace/kernel/message.hpp"

namespace headrace::kernel::detail {
namespace {

/// One chunk is being finished, one has begun, and one is in transit.
constexpr int proxies_per_rank = 3;
constexpr int chunk_channel = proxies_per_rank;
/// From sending a chunk to having its result.
constexpr double round_trip_seconds = 0.1;

struct Guess {
  double rate = 0;
  double least_work = 0;
};

/// What a proxy makes of a chunk.
struct Answers final : ChunkResult {
  struct Part {
    Chunk chunk;
    Message result;
  };

  std::int64_t bytes() const override { return total_bytes; }

  std::vector<Part> parts;
  std::int64_t total_bytes = 0;
};

Proxy make_proxy(Communicator& ranks, int rank, int channel, const AnyCourier& courier) {
  const auto join = [&ranks, rank, channel](const Cancellation& cancellation) {
    const auto guess = MessageReader(ranks.receive(rank, channel, cancellation)).take<Guess>();
    return WorkerTraits{.team = -1 - rank,
                        .rate = guess.rate / proxies_per_rank,
                        .chunk_seconds = round_trip_seconds,
                        .least_work = guess.least_work};
  };
  const auto compute = [&ranks, rank, channel, &courier](const Assignment& assignment,
                                                         const Cancellation& cancellation) {
    const Chunk chunk = assignment.chunk;
    Message request = courier.pack_chunk(*assignment.batch, chunk);
    append(request, channel);
    ranks.send(rank, chunk_channel, std::move(request));
    auto answers = std::make_unique<Answers>();
    for (std::int64_t next = chunk.begin; next < chunk.end; next = answers->parts.back().chunk.end) {
      Message result = ranks.receive(rank, channel, cancellation);
      const auto items = take_last<std::int64_t>(result);
      answers->total_bytes += std::ssize(result);
      answers->parts.push_back({.chunk = {.begin = next, .end = next + items}, .result = std::move(result)});
    }
    return Outcome{.chunk = chunk, .result = std::move(answers)};
  };
  return {.join = join, .compute = compute};
}

/// A parcel's items, numbered from 0.
class ParcelBatch final : public Batch {
 public:
  ParcelBatch(Parcel<Batch> parcel, int channel) : parcel_(std::move(parcel)), channel_(channel) {}

  std::int64_t items() const override { return parcel_.chunk.end - parcel_.chunk.begin; }
  double work_before(std::int64_t item) const override {
    return parcel_.batch->work_before(parcel_.chunk.begin + item);
  }

  int channel() const { return channel_; }

  std::unique_ptr<ChunkResult> compute(const AnyStream::Worker& worker, Chunk& chunk) const {
    const std::int64_t first = parcel_.chunk.begin;
    Chunk shifted{.begin = first + chunk.begin, .end = first + chunk.end};
    std::unique_ptr<ChunkResult> result = worker(*parcel_.batch, shifted);
    chunk.end = shifted.end - first;
    return result;
  }

 private:
  Parcel<Batch> parcel_;
  int channel_;
};

Guess guess_speed(Context& context, const Pace& pace) {
  if (context.options().device.needs_gpu()) {
    return {.rate = static_cast<double>(context.gpus().size()) / pace.per_unit.gpu_seconds,
            .least_work = pace.least_gpu_work};
  }
  return {.rate = context.cpu().threads() / pace.per_unit.cpu_thread_seconds};
}

}  // namespace

StreamReport run(Context& context, const Pace& pace, const AnyStream& stream, const AnyCourier& courier) {
  Communicator* const ranks = context.options().ranks;
  if (ranks == nullptr || !ranks->leads() || ranks->place().size == 1) {
    return run(context, pace, stream);
  }
  const JointJob job(*ranks, courier.brief());
  std::vector<Proxy> proxies;
  for (int rank = 1; rank < ranks->place().size; ++rank) {
    for (int channel = 0; channel < proxies_per_rank; ++channel) {
      proxies.push_back(make_proxy(*ranks, rank, channel, courier));
    }
  }
  AnyStream whole = stream;
  whole.write = [&](const Batch& batch, Chunk chunk, ChunkResult& result) {
    const auto* const answers = dynamic_cast<const Answers*>(&result);
    if (answers == nullptr) {
      return stream.write(batch, chunk, result);
    }
    return std::ranges::all_of(answers->parts, [&](const Answers::Part& part) {
      return stream.write(batch, part.chunk, *courier.unpack_result(batch, chunk, part.result));
    });
  };
  // A proxy may hold a whole batch. Under a memory limit, the job has planned on about its own number.
  Pace wider = pace;
  wider.batches_ahead += context.options().max_memory > 0 ? 1 : static_cast<int>(proxies.size());
  return run(context, wider, whole, proxies);
}

void assist(Context& context, const Pace& pace, const AnyAssistant& assistant) {
  Communicator& ranks = *context.options().ranks;
  const Guess guess = guess_speed(context, pace);
  for (int channel = 0; channel < proxies_per_rank; ++channel) {
    ranks.send(0, channel, pack(guess));
  }
  const Cancellation reading = context.options().cancellation.child();
  const auto read = [&] {
    Message request = ranks.receive(0, chunk_channel, reading);
    const int channel = take_last<int>(request);
    return std::make_shared<const ParcelBatch>(assistant.unpack_chunk(std::move(request)), channel);
  };
  const auto make_worker = [&](Context& worker) {
    return [compute = assistant.make_worker(worker)](const Batch& batch, Chunk& chunk) {
      return static_cast<const ParcelBatch&>(batch).compute(compute, chunk);
    };
  };
  const auto write = [&](const Batch& batch, Chunk chunk, const ChunkResult& result) {
    Message answer = assistant.pack_result(result);
    append(answer, chunk.end - chunk.begin);
    ranks.send(0, static_cast<const ParcelBatch&>(batch).channel(), std::move(answer));
    return true;
  };
  Pace own = pace;
  own.batches_ahead = proxies_per_rank;
  run(context, own,
      {.read = read, .make_worker = make_worker, .write = write, .stop_reading = [&] { reading.request(); }});
}

}  // namespace headrace::kernel::detail
