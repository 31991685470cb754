// The communicator over MPI. MPI's own waits spin and cannot be cancelled, so one thread makes all the calls
// and naps between them.
#include "headrace/core/mpi.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "core/cpu/limits.hpp"
#include "core/ranks/launch.hpp"
#include "core/ranks/wire.hpp"
#include "headrace/core/stopwatch.hpp"

namespace headrace {
namespace {

/// A long transfer moves only while both ends call MPI.
constexpr std::chrono::microseconds shortest_nap(20);
constexpr std::chrono::microseconds longest_nap(1000);
constexpr int beats_per_second = 4;

class MpiCommunicator final : public Communicator {
 public:
  MpiCommunicator(const HeadraceMpi& mpi, const RankPlace& place, int timeout_seconds,
                  const Cancellation& alarm)
      : Communicator(place, alarm),
        mpi_(mpi),
        timeout_seconds_(timeout_seconds),
        wire_(mpi, place.size),
        silent_beats_(place.size),
        thread_([this] { carry_packets(); }) {}

  ~MpiCommunicator() override {
    try {
      leads() ? dismiss() : leave();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): who cares has called `dismiss` before
    }
    std::unique_lock lock(mutex_);
    closing_ = true;
    lock.unlock();
    posted_.notify_one();
    thread_.join();
    // Without the others it would wait for ever.
    if (closed_) {
      mpi_.finish();
    }
  }

 private:
  void transmit(int to, Message packet) override {
    const std::scoped_lock lock(mutex_);
    outbox_.emplace_back(to, std::move(packet));
    posted_.notify_one();
  }

  void carry_packets() {
    try {
      std::chrono::microseconds nap = shortest_nap;
      while (!closed_) {
        const bool closing = send_posted(nap);
        const bool moved = wire_.advance([this](int from, Message packet) { hear(from, std::move(packet)); });
        beat(closing);
        closed_ = closing && wire_.try_to_close();
        nap = moved || wire_.busy() ? shortest_nap : std::min(2 * nap, longest_nap);
      }
    } catch (const std::exception& error) {
      break_down(error.what());
    }
  }

  /// Returns whether nothing more will be posted.
  bool send_posted(std::chrono::microseconds nap) {
    std::unique_lock lock(mutex_);
    posted_.wait_for(lock, nap, [this] { return !outbox_.empty(); });
    auto posted = std::exchange(outbox_, {});
    const bool closing = closing_;
    lock.unlock();
    for (auto& [to, packet] : posted) {
      wire_.send(to, std::move(packet));
    }
    return closing;
  }

  void hear(int from, Message packet) {
    silent_beats_[from] = 0;
    if (!packet.empty()) {
      arrive(from, std::move(packet));
    }
  }

  /// Not every launcher ends the job when a rank dies, so rank 0 and each of the others exchange empty
  /// packets. Silence is counted in this rank's own beats, so that a job survives being suspended as a whole.
  void beat(bool closing) {
    if (since_beat_.seconds() < 1.0 / beats_per_second) {
      return;
    }
    since_beat_.lap();
    for (int rank = leads() ? 1 : 0; rank < (leads() ? place().size : 1); ++rank) {
      if (++silent_beats_[rank] / beats_per_second > timeout_seconds_) {
        throw ResourceError(fmt::format("rank {} has not answered for {} s", rank, timeout_seconds_));
      }
      if (!closing) {
        wire_.send(rank, {});
      }
    }
  }

  const HeadraceMpi& mpi_;
  const int timeout_seconds_;

  std::mutex mutex_;  // Guards the next three.
  std::condition_variable posted_;
  std::vector<std::pair<int, Message>> outbox_;
  bool closing_ = false;

  // The thread's own.
  Wire wire_;
  Stopwatch since_beat_;
  std::vector<int> silent_beats_;
  bool closed_ = false;
  std::thread thread_;
};

}  // namespace

std::unique_ptr<Communicator> start_mpi(const MpiLaunch& launch, const Cancellation& alarm) {
  const int timeout_seconds = rank_timeout_seconds();
  const HeadraceMpi& mpi = load_mpi_plugin();
  ProcessorSet processors = own_processors();
  HeadraceMpiPlace place{};
  check_mpi(mpi.start(&place, processors.data(), sizeof(processors)));
  if (place.size != launch.size) {
    throw ResourceError(
        fmt::format("{} ranks were launched, but MPI sees {}: the plug-in was built for another MPI than the "
                    "launcher's",
                    launch.size, place.size));
  }
  return std::make_unique<MpiCommunicator>(
      mpi,
      RankPlace{.rank = place.rank,
                .size = place.size,
                .host_rank = place.host_rank,
                .host_size = place.host_size,
                .host_threads = std::min(count(processors), cgroup_limits("/").threads)},
      timeout_seconds, alarm);
}

}  // namespace headrace
