// The scheduler's decisions: who computes which chunk. It has no threads and no clock, so tests can play it
// through.
#pragma once

#include <cstdint>
#include <exception>
#include <list>
#include <memory>
#include <optional>
#include <vector>

#include "headrace/kernel/scheduler.hpp"

namespace headrace::kernel::detail {

struct WorkerTraits {
  int team = 0;              ///< Workers of one team share a device, and do not repeat each other's chunks.
  double rate = 0;           ///< Work a second: a guess, until it has been measured.
  double chunk_seconds = 0;  ///< How long a chunk should take.
  double least_work = 0;     ///< Less than this takes no less time.
};

struct Assignment {
  std::shared_ptr<const Batch> batch;
  Chunk chunk;
};

/// How a chunk ended: with a result or an error.
struct Outcome {
  Chunk chunk;
  std::unique_ptr<ChunkResult> result{};
  std::exception_ptr error{};
};

struct Delivery {
  std::shared_ptr<const Batch> batch;
  Outcome outcome;
  int team = 0;
};

class Ledger {
 public:
  Ledger(double most_work, std::int64_t most_waiting_bytes);

  /// Returns its number.
  int add_worker(const WorkerTraits& traits);
  /// It takes no more chunks, and any that it holds goes back.
  void retire(int worker);

  void add_batch(std::shared_ptr<const Batch> batch);
  void end_input() { input_ended_ = true; }

  /// A chunk for an idle worker, or nothing if it should wait. Times are in seconds from any one moment.
  std::optional<Assignment> take(int worker, double now);
  /// Whether another device has a clearly faster worker.
  bool outpaced(int worker) const;
  /// Whether another worker has finished the chunk that this one holds.
  bool overtaken(int worker) const { return workers_[worker].overtaken; }
  /// The outcome is dropped if the worker was overtaken.
  void finish(int worker, Outcome outcome, double now);

  /// The next outcome in the order of the input, if it is there.
  std::optional<Delivery> deliver();

  bool input_ended() const { return input_ended_; }
  bool done() const { return input_ended_ && slots_.empty(); }
  int batches() const { return batches_; }
  double work_read() const { return work_read_; }
  double work_done() const { return work_done_; }
  double rate(int worker) const { return workers_[worker].rate(); }

 private:
  /// A run of items that is waiting, being computed by `holders` workers, or done.
  struct Slot {
    std::shared_ptr<const Batch> batch;
    Chunk chunk;
    int holders = 0;
    std::optional<Outcome> outcome{};
    int team = 0;

    bool waiting() const { return holders == 0 && !outcome; }
    double work() const { return batch->work_before(chunk.end) - batch->work_before(chunk.begin); }
  };
  using Place = std::list<Slot>::iterator;

  struct Worker {
    WorkerTraits traits;
    // Sums in which each older chunk counts half as much.
    double recent_work = 0;
    double recent_seconds = 0;
    std::optional<Place> held{};
    double since = 0;
    bool overtaken = false;
    bool retired = false;

    double rate() const { return recent_work > 0 ? recent_work / recent_seconds : traits.rate; }
    double seconds_for(double work) const;
    bool outpaces(const Worker& other) const;
  };

  std::optional<Place> carve(const Worker& worker);
  std::optional<Place> find_straggler(const Worker& worker, double now) const;
  double wanted_work(const Worker& worker, double backlog) const;
  bool would_hold_the_tail(const Worker& worker, double work, double backlog) const;
  double backlog() const;
  void split(Place place, std::int64_t end);

  double most_work_;
  std::int64_t most_waiting_bytes_;
  std::vector<Worker> workers_;
  std::list<Slot> slots_;
  std::int64_t waiting_bytes_ = 0;
  int batches_ = 0;
  bool input_ended_ = false;
  double work_read_ = 0;
  double work_done_ = 0;
};

}  // namespace headrace::kernel::detail
