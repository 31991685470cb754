// The scheduler's decisions, played through with simulated workers and a simulated clock.
#include "core/scheduler/ledger.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <limits>
#include <memory>
#include <numeric>
#include <optional>
#include <vector>

namespace headrace::kernel::detail {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();

class Weights final : public Batch {
 public:
  explicit Weights(const std::vector<double>& weights) : sums_(weights.size() + 1) {
    std::partial_sum(weights.begin(), weights.end(), sums_.begin() + 1);
  }

  std::int64_t items() const override { return std::ssize(sums_) - 1; }
  double work_before(std::int64_t item) const override { return sums_[item]; }

 private:
  std::vector<double> sums_;
};

struct Kilobyte final : ChunkResult {
  std::int64_t bytes() const override { return 1000; }
};

struct Player {
  WorkerTraits traits;
  double true_rate = 0;
  std::optional<Assignment> assignment{};
  double done_at = 0;
  double work = 0;
};

Player gpu(double rate) {
  return {.traits = {.team = 0, .rate = rate, .chunk_seconds = 0.04}, .true_rate = rate};
}

Player cpu(double guess, double rate) {
  return {.traits = {.team = -1, .rate = guess, .chunk_seconds = 0.01}, .true_rate = rate};
}

void play_turn(Ledger& ledger, Player& player, int number, double now) {
  if (player.assignment && (now >= player.done_at || ledger.overtaken(number))) {
    ledger.finish(number, {.chunk = player.assignment->chunk}, now);
    player.assignment.reset();
  }
  if (player.assignment) {
    return;
  }
  player.assignment = ledger.take(number, now);
  if (player.assignment) {
    const auto& [batch, chunk] = *player.assignment;
    const double work = batch->work_before(chunk.end) - batch->work_before(chunk.begin);
    player.work += work;
    player.done_at = now + work / player.true_rate;
  }
}

/// Returns the seconds that it takes, and checks that every item is delivered once and in order.
double play(std::vector<Player>& players, const std::vector<double>& weights, int batches) {
  constexpr double tick = 1e-4;
  Ledger ledger(unlimited, 1'000'000);
  for (const Player& player : players) {
    ledger.add_worker(player.traits);
  }
  std::int64_t next_item = 0;
  int read = 0;
  int ticks = 0;
  for (; !ledger.done() && ticks < 1'000'000; ++ticks) {
    for (; read < batches && ledger.batches() < 3; ++read) {
      ledger.add_batch(std::make_shared<Weights>(weights));
    }
    if (read == batches) {
      ledger.end_input();
    }
    for (int number = 0; number < std::ssize(players); ++number) {
      play_turn(ledger, players[number], number, ticks * tick);
    }
    while (const std::optional<Delivery> delivery = ledger.deliver()) {
      EXPECT_EQ(delivery->outcome.chunk.begin, next_item % std::ssize(weights));
      next_item += delivery->outcome.chunk.end - delivery->outcome.chunk.begin;
    }
  }
  EXPECT_EQ(next_item, batches * std::ssize(weights));
  return ticks * tick;
}

TEST(Ledger, WorkersShareByTheirTrueRatesWhateverWasGuessed) {
  std::vector<Player> players{gpu(6e4), cpu(1e3, 3e4), cpu(1e5, 1e4)};
  EXPECT_NEAR(play(players, std::vector<double>(20'000, 1), 5), 1, 0.03);
  EXPECT_NEAR(players[0].work / players[1].work, 2, 0.2);
}

TEST(Ledger, AWorkerThatStallsDoesNotHoldTheTail) {
  std::vector<Player> players{gpu(1e5), cpu(1e4, 1e-3)};
  EXPECT_LT(play(players, std::vector<double>(20'000, 1), 5), 1.03);
}

TEST(Ledger, SlowWorkersLeaveHeavyItemsAlone) {
  std::vector<double> weights(5000, 1);
  std::fill_n(weights.begin(), 10, 1500);
  std::vector<Player> players{gpu(5e4), gpu(5e4)};
  const double alone = play(players, weights, 5);
  players.insert(players.begin(), 14, cpu(500, 500));
  EXPECT_LT(play(players, weights, 5), alone);
}

TEST(Ledger, ASlowWorkerTakesNothingWhileAFastOneIsIdle) {
  Ledger ledger(unlimited, 1'000'000);
  const int fast = ledger.add_worker(gpu(1e4).traits);
  const int slow = ledger.add_worker(cpu(1e3, 1e3).traits);
  ledger.add_batch(std::make_shared<Weights>(std::vector<double>(100'000, 1)));
  EXPECT_FALSE(ledger.take(slow, 0));
  EXPECT_TRUE(ledger.take(fast, 0));
  EXPECT_TRUE(ledger.take(slow, 0));
}

TEST(Ledger, WhatAWorkerLeavesUndoneIsOfferedAgain) {
  Ledger ledger(unlimited, 1'000'000);
  ledger.add_worker(gpu(1e6).traits);
  ledger.add_batch(std::make_shared<Weights>(std::vector<double>(10, 1)));
  ASSERT_EQ(ledger.take(0, 0).value().chunk.end, 10);
  ledger.finish(0, {.chunk = {0, 3}}, 1e-6);
  EXPECT_EQ(ledger.take(0, 1).value().chunk.begin, 3);
  EXPECT_EQ(ledger.deliver().value().outcome.chunk.end, 3);
  EXPECT_EQ(ledger.batches(), 1);
}

TEST(Ledger, WorkersPauseWhileTooManyBytesWait) {
  Ledger ledger(1, 2000);
  ledger.add_worker(cpu(1e3, 1e3).traits);
  ledger.add_worker(cpu(1e3, 1e3).traits);
  ledger.add_batch(std::make_shared<Weights>(std::vector<double>(10, 1)));
  ASSERT_TRUE(ledger.take(0, 0));
  int finished = 0;
  for (; const std::optional<Assignment> assignment = ledger.take(1, 0); ++finished) {
    ledger.finish(1, {.chunk = assignment->chunk, .result = std::make_unique<Kilobyte>()}, 1e-3);
  }
  EXPECT_EQ(finished, 2);
  // The chunk that all wait for is given out even so.
  ledger.retire(0);
  EXPECT_EQ(ledger.take(1, 0).value().chunk.begin, 0);
}

}  // namespace
}  // namespace headrace::kernel::detail
