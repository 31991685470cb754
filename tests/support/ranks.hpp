// Ranks as threads of one process.
#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

#include "headrace/core/communicator.hpp"
#include "headrace/core/context.hpp"

namespace headrace::test {

/// Each rank but 0 calls `assist` on a thread of its own, until this is destroyed.
class ThreadRanks {
 public:
  ThreadRanks(const std::vector<ContextOptions>& options, const std::function<void(Context&)>& assist) {
    const auto size = static_cast<int>(options.size());
    for (int rank = 0; rank < size; ++rank) {
      ranks_.push_back(std::make_unique<Rank>(RankPlace{.rank = rank, .size = size}, *this));
      ContextOptions own = options[rank];
      own.ranks = ranks_.back().get();
      contexts_.emplace_back(std::move(own));
    }
    for (int rank = 1; rank < size; ++rank) {
      threads_.emplace_back([this, rank, assist] {
        try {
          assist(contexts_[rank]);
          ranks_[rank]->leave();
        } catch (const std::exception&) {
          ranks_[rank]->leave(std::current_exception());
        }
      });
    }
  }

  ThreadRanks(const ThreadRanks&) = delete;
  ThreadRanks& operator=(const ThreadRanks&) = delete;

  ~ThreadRanks() {
    try {
      leader().dismiss();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a test that cares has called `dismiss` itself
    }
  }

  /// Rank 0's.
  Context& context() { return contexts_.front(); }
  Communicator& leader() { return *ranks_.front(); }
  /// How many bytes a rank has sent, which tells whether it took part.
  std::int64_t bytes_from(int rank) const { return ranks_[rank]->bytes_sent; }

 private:
  struct Rank final : Communicator {
    Rank(const RankPlace& place, ThreadRanks& all_ranks) : Communicator(place, {}), all(&all_ranks) {}

    void transmit(int to, Message packet) override {
      bytes_sent += std::ssize(packet);
      all->ranks_[to]->arrive(place().rank, std::move(packet));
    }

    ThreadRanks* all;
    std::atomic<std::int64_t> bytes_sent = 0;
  };

  std::vector<std::unique_ptr<Rank>> ranks_;
  std::vector<Context> contexts_;
  std::vector<std::jthread> threads_;
};

}  // namespace headrace::test
