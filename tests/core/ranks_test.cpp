// The communicator, and the scheduler's level between ranks, with threads for ranks.
#include "support/ranks.hpp"

#include <gmock/gmock.h>

#include <array>
#include <chrono>
#include <cstring>
#include <deque>
#include <string>
#include <thread>
#include <vector>

#include "core/ranks/share.hpp"
#include "core/ranks/wire.hpp"
#include "headrace/kernel/between_ranks.hpp"
#include "headrace/kernel/message.hpp"
#include "support/backends.hpp"
#include "support/oracle.hpp"

namespace headrace::kernel {
namespace {

using namespace std::chrono_literals;
using test::error_of;
using test::ThreadRanks;
using testing::ElementsAre;

std::vector<ContextOptions> cpus(int count) {
  std::vector<ContextOptions> options(count);
  for (ContextOptions& own : options) {
    own = {.device = Device::cpu(), .threads = 1};
  }
  return options;
}

/// Has a rank do this for each job.
std::function<void(Context&)> each_job(
    const std::function<void(Context&, Communicator&, const Message&)>& job) {
  return [job](Context& context) {
    Communicator& ranks = *context.options().ranks;
    ranks.assist([&](const Message& brief) { job(context, ranks, brief); }, context.options().cancellation);
  };
}

[[noreturn]] void work_for_ever(Context& context) {
  while (true) {
    context.checkpoint("working", 0);
    std::this_thread::sleep_for(1ms);
  }
}

TEST(Message, GivesBackItsValuesAndRefusesToReadBeyondThem) {
  const Message message = pack(7, std::string("text"), std::vector<double>{1.5, 2.5});
  int number = 0;
  std::string text;
  std::vector<double> values;
  unpack(message, number, text, values);
  EXPECT_EQ(number, 7);
  EXPECT_EQ(text, "text");
  EXPECT_THAT(values, ElementsAre(1.5, 2.5));
  for (std::size_t length = 0; length < message.size(); ++length) {
    EXPECT_THROW(unpack(message.substr(0, length), number, text, values), ResourceError);
  }
}

TEST(RankShares, DealOutTheGpusAndThreadsOfAHost) {
  EXPECT_THAT(share_of_gpus({.host_rank = 1, .host_size = 2}, 5), ElementsAre(1, 3));
  EXPECT_THAT(share_of_gpus({.host_rank = 2, .host_size = 3}, 2), ElementsAre(0));
  EXPECT_THAT(share_of_gpus({}, 3), ElementsAre(0, 1, 2));
  EXPECT_EQ(share_of_threads({.host_rank = 0, .host_size = 3, .host_threads = 16}), 6);
  EXPECT_EQ(share_of_threads({.host_rank = 1, .host_size = 3, .host_threads = 16}), 5);
  EXPECT_EQ(share_of_threads({.host_rank = 2, .host_size = 3, .host_threads = 2}), 1);
}

TEST(Wire, JoinsThePiecesOfLongPackets) {
  // An MPI of one rank, in which all is done at once.
  static std::deque<std::pair<int, std::string>> pieces;
  const HeadraceMpi mpi{.start = nullptr,
                        .probe = [](HeadraceMpiEnvelope* envelope) -> const char* {
                          *envelope = pieces.empty()
                                          ? HeadraceMpiEnvelope{.from = -1, .tag = 0, .bytes = 0}
                                          : HeadraceMpiEnvelope{
                                                .from = 0,
                                                .tag = pieces.front().first,
                                                .bytes = static_cast<int>(pieces.front().second.size())};
                          return nullptr;
                        },
                        .send = [](int, int tag, const void* data, int bytes, int*) -> const char* {
                          pieces.emplace_back(tag, std::string(static_cast<const char*>(data), bytes));
                          return bytes > 4 ? "too long" : nullptr;
                        },
                        .receive = [](const HeadraceMpiEnvelope* envelope, void* data, int*) -> const char* {
                          std::memcpy(data, pieces.front().second.data(), envelope->bytes);
                          pieces.pop_front();
                          return nullptr;
                        },
                        .barrier = nullptr,
                        .test = [](int, int* done) -> const char* {
                          *done = 1;
                          return nullptr;
                        },
                        .finish = nullptr};
  Wire wire(mpi, 1, 4);
  const std::vector<Message> sent{"", "four", "eight...", "and eleven.", "1"};
  for (const Message& packet : sent) {
    wire.send(0, packet);
  }
  std::vector<Message> arrived;
  wire.advance([&](int, Message packet) { arrived.push_back(std::move(packet)); });
  EXPECT_EQ(arrived, sent);
  EXPECT_FALSE(wire.busy());
}

TEST(Ranks, AJobEndsTheOthersWorkAndLeavesNoMessageToTheNext) {
  ThreadRanks ranks(cpus(3), each_job([](Context& context, Communicator& own, const Message& brief) {
                      own.send(0, 1, brief + " left over");
                      own.send(0, 0, brief + " first");
                      own.send(0, 0, brief + " second");
                      work_for_ever(context);
                    }));
  for (const std::string brief : {"a", "b", "c"}) {
    const JointJob job(ranks.leader(), brief);
    if (brief != "b") {
      EXPECT_EQ(ranks.leader().receive(2, 0, {}), brief + " first");
      EXPECT_EQ(ranks.leader().receive(2, 0, {}), brief + " second");
    }
    if (brief == "c") {
      EXPECT_EQ(ranks.leader().receive(2, 1, {}), "c left over");
    }
  }
  EXPECT_NO_THROW(ranks.leader().dismiss());
}

TEST(Ranks, AnErrorReachesEveryWaitAndCheckpointOfRank0) {
  ThreadRanks ranks(cpus(3), each_job([](Context& context, Communicator& own, const Message&) {
                      if (own.place().rank == 2) {
                        throw InputError("bad");
                      }
                      work_for_ever(context);
                    }));
  const JointJob job(ranks.leader(), "");
  EXPECT_EQ(error_of([&] { ranks.leader().receive(1, 0, {}); }), "rank 2: bad");
  EXPECT_EQ(error_of([&] { work_for_ever(ranks.context()); }), "rank 2: bad");
  EXPECT_EQ(error_of([&] { ranks.leader().dismiss(); }), "rank 2: bad");
}

TEST(Ranks, AWaitHeedsItsCancellationAndAnInterruptedRankStopsRank0) {
  const std::vector<ContextOptions> options = cpus(2);
  ThreadRanks ranks(options, each_job([](Context&, Communicator&, const Message&) {}));
  const Cancellation stop;
  const std::jthread later([&] {
    std::this_thread::sleep_for(5ms);
    stop.request();
  });
  EXPECT_THROW(ranks.leader().receive(1, 0, stop), Cancelled);
  options[1].cancellation.request();
  EXPECT_THROW(ranks.leader().receive(1, 0, {}), Cancelled);
}

constexpr int batch_items = 500;
constexpr Pace pace{.phase = "counting", .per_unit = {.cpu_thread_seconds = 1e-3, .gpu_seconds = 1e-3}};

struct Numbers final : Batch {
  explicit Numbers(std::int64_t from) : first(from) {}

  std::int64_t items() const override { return batch_items; }
  double work_before(std::int64_t item) const override { return static_cast<double>(item); }

  std::int64_t first;
};

struct Counted final : ChunkResult {
  std::int64_t bytes() const override { return 1; }

  std::array<std::int64_t, 3> first_end_and_rank{};
};

/// Counts from 0 on several ranks. `meddle` is called on each chunk.
struct Counting {
  std::function<void(int rank, Context& worker, Chunk&)> meddle;

  auto make_worker(int rank) const {
    return [this, rank](Context& worker) {
      return [this, rank, &worker](const Numbers& batch, Chunk& chunk) {
        meddle(rank, worker, chunk);
        Counted counted;
        counted.first_end_and_rank = {batch.first + chunk.begin, batch.first + chunk.end, rank};
        return counted;
      };
    };
  }

  void help(Context& context, int rank) const {
    const auto unpack_chunk = [](const Message& message) {
      std::int64_t first = 0;
      Chunk chunk;
      unpack(message, first, chunk);
      return Parcel<Numbers>{.batch = std::make_shared<Numbers>(first), .chunk = chunk};
    };
    assist<Numbers, Counted>(
        context, pace,
        {.unpack_chunk = unpack_chunk,
         .make_worker = make_worker(rank),
         .pack_result = [](const Counted& counted) { return pack(counted.first_end_and_rank); }});
  }

  /// How many items each rank counted.
  std::vector<std::int64_t> on(const std::vector<ContextOptions>& options, int batches) const {
    ThreadRanks ranks(options, each_job([this](Context& context, Communicator& own, const Message&) {
                        help(context, own.place().rank);
                      }));
    std::vector<std::int64_t> shares(options.size());
    std::int64_t read = 0;
    std::int64_t next = 0;
    const Stream<Numbers, Counted> stream{
        .read = [&] { return read < batches ? std::make_shared<Numbers>(batch_items * read++) : nullptr; },
        .make_worker = make_worker(0),
        .write =
            [&](const Numbers& batch, Chunk chunk, Counted& counted) {
              const std::int64_t rank = counted.first_end_and_rank[2];
              EXPECT_EQ(batch.first + chunk.begin, next);
              EXPECT_THAT(counted.first_end_and_rank, ElementsAre(next, batch.first + chunk.end, rank));
              next = batch.first + chunk.end;
              shares[rank] += chunk.end - chunk.begin;
              return true;
            }};
    run<Numbers, Counted>(
        ranks.context(), pace, stream,
        {.brief = [] { return Message(); },
         .pack_chunk = [](const Numbers& batch, Chunk chunk) { return pack(batch.first, chunk); },
         .unpack_result =
             [](const Numbers&, Chunk, const Message& message) {
               Counted counted;
               unpack(message, counted.first_end_and_rank);
               return counted;
             }});
    EXPECT_EQ(next, batches * batch_items);
    return shares;
  }
};

using BetweenRanks = test::BackendTest;
HEADRACE_TEST_ON_ALL_BACKENDS(BetweenRanks);

TEST_P(BetweenRanks, WritesEveryItemOnceAndInOrderThoughARankIsStuck) {
  for (const int stuck : {0, 1}) {
    const Counting job{.meddle = [stuck](int rank, Context& worker, Chunk& chunk) {
      EXPECT_EQ(worker.choose({}).on_gpu(), on_gpu());
      chunk.end = std::min(chunk.end, chunk.begin + 37);
      if (rank == stuck) {
        work_for_ever(worker);
      }
    }};
    EXPECT_EQ(job.on(std::vector(3, context_options()), 3)[stuck], 0);
  }
}

TEST(BetweenRanksOfUnevenSpeed, TheFasterTakesMore) {
  const Counting job{.meddle = [](int rank, Context&, Chunk& chunk) {
    std::this_thread::sleep_for((chunk.end - chunk.begin) * (rank == 1 ? 50us : 1000us));
  }};
  const std::vector<std::int64_t> shares = job.on(cpus(3), 16);
  EXPECT_GT(shares[1], 2 * shares[0]);
  EXPECT_GT(shares[1], 2 * shares[2]);
}

TEST(BetweenRanksThatFail, TheRunEndsWithTheirError) {
  const Counting job{.meddle = [](int rank, Context& worker, Chunk&) {
    if (rank == 1) {
      throw MemoryError("too little");
    }
    work_for_ever(worker);
  }};
  EXPECT_EQ(error_of<MemoryError>([&] { job.on(cpus(3), 100); }), "rank 1: too little");
}

}  // namespace
}  // namespace headrace::kernel
