// The scheduler's level between ranks. Like all of headrace/kernel, this is not a stable interface.
//
//     rank 0: read -> ledger -> its own GPUs and threads ---------------------------------> write
//                            -> proxies => rank 1: ledger -> its GPUs and threads => proxies ->
//
// In rank 0's ledger each other rank is a team of proxies: workers that send their chunk away and wait. So a
// rank's chunks follow its measured rate, the next is in transit while one is computed, and a slow rank is
// overtaken like any slow worker. To the other rank these chunks are the batches of a stream of its own.
#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "headrace/core/communicator.hpp"
#include "headrace/kernel/scheduler.hpp"

namespace headrace::kernel {

/// How a stream's work leaves rank 0, and comes back.
template <class Input, class Result>
struct Courier {
  /// What the other ranks' `assist` is given.
  std::function<Message()> brief;
  /// Called on several threads at once.
  std::function<Message(const Input&, Chunk)> pack_chunk;
  /// The result of a part of the chunk that was sent.
  std::function<Result(const Input&, Chunk sent, const Message&)> unpack_result;
};

/// A chunk that has arrived: as many items as were sent, which may have other numbers in a batch made here.
template <class Input>
struct Parcel {
  std::shared_ptr<const Input> batch;
  Chunk chunk;
};

/// The other end of a Courier.
template <class Input, class Result>
struct Assistant {
  std::function<Parcel<Input>(Message)> unpack_chunk;
  std::function<typename Stream<Input, Result>::Worker(Context& worker)> make_worker;
  std::function<Message(const Result&)> pack_result;
};

namespace detail {

using AnyCourier = Courier<Batch, std::unique_ptr<ChunkResult>>;

struct AnyAssistant {
  std::function<Parcel<Batch>(Message)> unpack_chunk;
  std::function<AnyStream::Worker(Context&)> make_worker;
  std::function<Message(const ChunkResult&)> pack_result;
};

StreamReport run(Context& context, const Pace& pace, const AnyStream& stream, const AnyCourier& courier);
void assist(Context& context, const Pace& pace, const AnyAssistant& assistant);

}  // namespace detail

/// As `run`, but if the context names other ranks, and this is rank 0, they take their share.
template <class Input, class Result>
StreamReport run(Context& context, const Pace& pace, const Stream<Input, Result>& stream,
                 const Courier<Input, Result>& courier) {
  const auto pack = [&](const Batch& batch, Chunk chunk) {
    return courier.pack_chunk(static_cast<const Input&>(batch), chunk);
  };
  const auto unpack = [&](const Batch& batch, Chunk sent, const Message& message) {
    return std::make_unique<Result>(courier.unpack_result(static_cast<const Input&>(batch), sent, message));
  };
  return detail::run(context, pace, detail::without_types(stream),
                     {.brief = courier.brief, .pack_chunk = pack, .unpack_result = unpack});
}

/// Computes the chunks that rank 0 sends, and throws Cancelled when it ends the job.
template <class Input, class Result>
void assist(Context& context, const Pace& pace, const Assistant<Input, Result>& assistant) {
  const auto unpack = [&](Message message) {
    Parcel<Input> parcel = assistant.unpack_chunk(std::move(message));
    return Parcel<Batch>{.batch = std::move(parcel.batch), .chunk = parcel.chunk};
  };
  const auto pack = [&](const ChunkResult& result) {
    return assistant.pack_result(static_cast<const Result&>(result));
  };
  const Stream<Input, Result> workers{.read = {}, .make_worker = assistant.make_worker, .write = {}};
  // nvcc 13.0 garbles this list if it stands in the call.
  const detail::AnyAssistant untyped{unpack, detail::without_types(workers).make_worker, pack};
  detail::assist(context, pace, untyped);
}

}  // namespace headrace::kernel
