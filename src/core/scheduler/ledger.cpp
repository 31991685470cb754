#include "core/scheduler/ledger.hpp"

#include <algorithm>
#include <cassert>
#include <iterator>
#include <utility>

namespace headrace::kernel::detail {
namespace {

/// One worker counts as faster than another from this ratio on.
constexpr double clearly = 2;

/// The end of the longest chunk within `rest` that has at most that much work, but at least one item.
std::int64_t end_for(const Batch& batch, Chunk rest, double work) {
  const double limit = batch.work_before(rest.begin) + work;
  std::int64_t fits = rest.begin + 1;
  std::int64_t too_far = rest.end + 1;
  while (too_far - fits > 1) {
    const std::int64_t middle = fits + (too_far - fits) / 2;
    (batch.work_before(middle) <= limit ? fits : too_far) = middle;
  }
  return fits;
}

std::int64_t bytes_of(const Outcome& outcome) {
  return outcome.result ? outcome.result->bytes() : 0;
}

}  // namespace

double Ledger::Worker::seconds_for(double work) const {
  return std::max(work, traits.least_work) / rate();
}

bool Ledger::Worker::outpaces(const Worker& other) const {
  return !retired && traits.team != other.traits.team && rate() > clearly * other.rate();
}

Ledger::Ledger(double most_work, std::int64_t most_waiting_bytes)
    : most_work_(most_work), most_waiting_bytes_(most_waiting_bytes) {}

int Ledger::add_worker(const WorkerTraits& traits) {
  workers_.push_back({.traits = traits});
  return static_cast<int>(workers_.size()) - 1;
}

void Ledger::retire(int worker) {
  workers_[worker].retired = true;
  if (const std::optional<Place> held = std::exchange(workers_[worker].held, std::nullopt)) {
    --(*held)->holders;
  }
}

void Ledger::add_batch(std::shared_ptr<const Batch> batch) {
  if (const std::int64_t items = batch->items(); items > 0) {
    slots_.push_back({.batch = std::move(batch), .chunk = {.begin = 0, .end = items}});
    work_read_ += slots_.back().work();
    ++batches_;
  }
}

std::optional<Assignment> Ledger::take(int worker, double now) {
  Worker& taker = workers_[worker];
  std::optional<Place> place = carve(taker);
  if (!place) {
    place = find_straggler(taker, now);
  }
  if (!place) {
    return std::nullopt;
  }
  ++(*place)->holders;
  taker.held = place;
  taker.since = now;
  return Assignment{.batch = (*place)->batch, .chunk = (*place)->chunk};
}

std::optional<Ledger::Place> Ledger::carve(const Worker& worker) {
  const auto place = std::ranges::find_if(slots_, &Slot::waiting);
  // The first chunk is always allowed, since nothing can be written before it.
  if (place == slots_.end() || (place != slots_.begin() && waiting_bytes_ >= most_waiting_bytes_)) {
    return std::nullopt;
  }
  const Batch& batch = *place->batch;
  const double all = backlog();
  double work = wanted_work(worker, all);
  if (place->work() < 1.25 * work) {
    // A sliver at the end of a batch would cost a chunk's overhead.
    work *= 1.25;
  }
  const std::int64_t end = end_for(batch, place->chunk, std::min(work, most_work_));
  if (would_hold_the_tail(worker, batch.work_before(end) - batch.work_before(place->chunk.begin), all)) {
    return std::nullopt;
  }
  split(place, end);
  return place;
}

double Ledger::wanted_work(const Worker& worker, double backlog) const {
  double seconds = worker.traits.chunk_seconds;
  if (input_ended_) {
    // Chunks shrink toward the end, so that all workers finish together.
    double all_rates = 0;
    for (const Worker& other : workers_) {
      all_rates += other.retired ? 0 : other.rate();
    }
    seconds = std::clamp(backlog / all_rates / 2, seconds / 16, seconds);
  }
  return std::max(seconds * worker.rate(), worker.traits.least_work);
}

bool Ledger::outpaced(int worker) const {
  return std::ranges::any_of(workers_, [&](const Worker& other) { return other.outpaces(workers_[worker]); });
}

bool Ledger::would_hold_the_tail(const Worker& worker, double work, double backlog) const {
  double faster_rates = 0;
  for (const Worker& other : workers_) {
    if (other.outpaces(worker)) {
      if (!other.held) {
        return true;
      }
      faster_rates += other.rate();
    }
  }
  return clearly * worker.seconds_for(work) * faster_rates > backlog;
}

double Ledger::backlog() const {
  double work = 0;
  for (const Slot& slot : slots_) {
    work += slot.waiting() ? slot.work() : 0;
  }
  return work;
}

std::optional<Ledger::Place> Ledger::find_straggler(const Worker& worker, double now) const {
  const Worker* oldest = nullptr;
  for (const Worker& other : workers_) {
    if (!other.held || other.traits.team == worker.traits.team || (*other.held)->holders > 1) {
      continue;
    }
    const double work = (*other.held)->work();
    const double elapsed = now - other.since;
    const double expected = other.seconds_for(work);
    // One that is overdue may need as long again as it is late.
    const double still_needed = std::max(expected - elapsed, elapsed - expected);
    if (still_needed > clearly * worker.seconds_for(work) &&
        (oldest == nullptr || other.since < oldest->since)) {
      oldest = &other;
    }
  }
  return oldest == nullptr ? std::nullopt : oldest->held;
}

void Ledger::split(Place place, std::int64_t end) {
  assert(end > place->chunk.begin && end <= place->chunk.end);
  if (end < place->chunk.end) {
    slots_.insert(std::next(place),
                  {.batch = place->batch, .chunk = {.begin = end, .end = place->chunk.end}});
    place->chunk.end = end;
  }
}

void Ledger::finish(int worker, Outcome outcome, double now) {
  Worker& finisher = workers_[worker];
  finisher.overtaken = false;
  const std::optional<Place> held = finisher.held;
  if (!held) {
    return;
  }
  const auto place = *held;
  split(place, outcome.chunk.end);
  const double work = place->work();
  for (Worker& other : workers_) {
    if (other.held != held) {
      continue;
    }
    other.held.reset();
    other.overtaken = &other != &finisher;
    // A chunk that is too small for a device, or was cut short, tells only that it is no faster than this.
    const double seconds = std::max(now - other.since, 1e-6);
    const double counted = std::max(work, other.traits.least_work);
    if (!other.overtaken || counted / seconds < other.rate()) {
      other.recent_work = other.recent_work / 2 + counted;
      other.recent_seconds = other.recent_seconds / 2 + seconds;
    }
  }
  work_done_ += work;
  waiting_bytes_ += bytes_of(outcome);
  place->holders = 0;
  place->team = finisher.traits.team;
  place->outcome = std::move(outcome);
}

std::optional<Delivery> Ledger::deliver() {
  if (slots_.empty()) {
    return std::nullopt;
  }
  Slot& slot = slots_.front();
  if (!slot.outcome) {
    return std::nullopt;
  }
  batches_ -= slot.chunk.end == slot.batch->items() ? 1 : 0;
  waiting_bytes_ -= bytes_of(*slot.outcome);
  Delivery delivery{.batch = std::move(slot.batch), .outcome = std::move(*slot.outcome), .team = slot.team};
  slots_.pop_front();
  return delivery;
}

}  // namespace headrace::kernel::detail
