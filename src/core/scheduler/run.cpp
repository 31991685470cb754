// The scheduler's threads: one that reads, one for each worker, and the caller's, which writes.
#include "core/scheduler/run.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>
#include <utility>
#include <vector>

#include "headrace/core/error.hpp"
#include "headrace/core/stopwatch.hpp"

namespace headrace::kernel::detail {
namespace {

constexpr int cpu_team = -1;  // A GPU's team is its index, and other ranks have those below.
constexpr double cpu_chunk_seconds = 0.01;
constexpr double gpu_chunk_seconds = 0.04;
/// Setting up a GPU's workers, once CUDA has started.
constexpr double gpu_setup_seconds = 0.005;
constexpr double seconds_to_judge_by = 0.1;
constexpr double seconds_worth_sharing = 0.3;
/// Those who wait look again this often, for a request to stop or a chunk that has become overdue.
constexpr std::chrono::milliseconds patience(10);

std::int64_t most_waiting_bytes(const Context& context) {
  constexpr std::int64_t ample = std::int64_t{128} << 20;
  const std::int64_t limit = context.options().max_memory;
  return limit > 0 ? std::min(limit / 4, ample) : ample;
}

/// On Linux this acts on the calling thread alone. If it is refused, the job is only a little slower.
void yield_to_other_threads() {
  constexpr int lowest_priority = 19;
  setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), lowest_priority);
}

class Run {
 public:
  Run(Context& context, const Pace& pace, const AnyStream& stream, std::span<const Proxy> proxies)
      : context_(context),
        pace_(pace),
        stream_(stream),
        proxies_(proxies),
        proxies_cancellation_(context.options().cancellation.child()),
        ledger_(pace.most_work, most_waiting_bytes(context)) {}

  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  ~Run() {
    stop();
    // Nothing adds a thread once the run has stopped.
    for (std::thread& thread : threads_) {
      thread.join();
    }
    for (const Member& member : members_) {
      member.context->options().cancellation.withdraw();
    }
  }

  StreamReport to_the_end() {
    start();
    std::set<int> teams;
    while (std::optional<Delivery> delivery = next_delivery()) {
      Outcome& outcome = delivery->outcome;
      if (outcome.error) {
        std::rethrow_exception(outcome.error);
      }
      if (delivery->team >= cpu_team) {
        teams.insert(delivery->team);
      }
      if (!stream_.write(*delivery->batch, outcome.chunk, *outcome.result)) {
        break;
      }
    }
    const std::scoped_lock lock(mutex_);
    return {.device = device_of(teams), .read_seconds = read_seconds_};
  }

 private:
  struct Member {
    Context* context;
    int number;
  };

  Device::Kind kind() const { return context_.options().device.kind; }

  Device device_of(const std::set<int>& teams) const {
    if (context_.options().device.needs_gpu()) {
      return kind() == Device::Kind::gpu ? context_.gpu().device() : Device::gpu_and_cpu();
    }
    if (teams.size() > 1) {
      return Device::gpu_and_cpu();
    }
    return teams.empty() || teams.contains(cpu_team) ? Device::cpu() : Device::gpu(*teams.begin());
  }

  /// An exception that escapes the body ends the run.
  template <class Body>
  void spawn(Body body) {
    const std::scoped_lock lock(mutex_);
    if (stopped_) {
      return;
    }
    threads_.emplace_back([this, body] {
      try {
        body();
      } catch (...) {
        const std::scoped_lock inner(mutex_);
        failure_ = failure_ ? failure_ : std::current_exception();
        delivered_.notify_one();
      }
    });
  }

  void start() {
    spawn([this] { read_all(); });
    for (const Proxy& proxy : proxies_) {
      spawn([this, &proxy] { stand_in(proxy); });
    }
    if (context_.options().device.needs_gpu()) {
      start_gpus();
    }
    if (kind() == Device::Kind::gpu_and_cpu) {
      spawn([this] { start_cpu_when_it_pays(); });
    } else if (kind() != Device::Kind::gpu) {
      start_workers(Device::cpu(), context_.cpu().threads());
    }
    if (kind() == Device::Kind::automatic) {
      spawn([this] { start_gpus_when_they_pay(); });
    }
  }

  int workers_per_gpu(int gpus) const {
    return std::min(pace_.workers_per_gpu, std::max(context_.cpu().threads() / gpus, 2));
  }

  void start_workers(Device device, int count) {
    for (Context& worker : context_.workers(device, count)) {
      spawn([this, &worker, count] { work(worker, count); });
    }
  }

  void start_gpus() {
    const std::vector<Device> gpus = context_.gpus();
    for (const Device gpu : gpus) {
      start_workers(gpu, workers_per_gpu(static_cast<int>(gpus.size())));
    }
  }

  void start_gpus_when_they_pay() {
    std::unique_lock lock(mutex_);
    while (!stopped_) {
      const Cost cost = cost_of_the_rest();
      lock.unlock();
      if (context_.choose(cost).on_gpu()) {
        start_gpus();
        return;
      }
      lock.lock();
      ended_.wait_for(lock, patience, [this] { return stopped_; });
    }
  }

  /// The CPU's threads slow those that feed the GPUs, and may end a chunk later. Only a longer job makes up
  /// for that.
  void start_cpu_when_it_pays() {
    const auto pays = [this] {
      const double elapsed = clock_.seconds();
      return elapsed > seconds_to_judge_by &&
             work_left() * elapsed > seconds_worth_sharing * ledger_.work_done();
    };
    std::unique_lock lock(mutex_);
    while (!stopped_ && !pays()) {
      ended_.wait_for(lock, patience);
    }
    if (!stopped_) {
      lock.unlock();
      const int gpus = static_cast<int>(context_.gpus().size());
      start_workers(Device::cpu(), std::max(context_.cpu().threads() - gpus * workers_per_gpu(gpus), 1));
    }
  }

  double work_left() const {
    double total = ledger_.work_read();
    if (!ledger_.input_ended() && pace_.total_work) {
      total = std::max(total, *pace_.total_work);
    } else if (!ledger_.input_ended() && ledger_.batches() >= pace_.batches_ahead) {
      // The workers cannot keep up with input of unknown length. Expect as much again as has been done.
      total += ledger_.work_done();
    }
    return total - ledger_.work_done();
  }

  Cost cost_of_the_rest() const {
    double rates = 0;
    for (const Member& member : members_) {
      rates += ledger_.rate(member.number);
    }
    const double seconds_per_unit =
        members_.empty() ? pace_.per_unit.cpu_thread_seconds : static_cast<double>(members_.size()) / rates;
    const double rest = work_left();
    return {.cpu_thread_seconds = rest * seconds_per_unit,
            .gpu_seconds = gpu_setup_seconds + rest * pace_.per_unit.gpu_seconds};
  }

  void read_all() {
    std::exception_ptr error;
    try {
      while (wait_for_room() && read_one()) {
      }
    } catch (...) {
      error = std::current_exception();
    }
    const std::scoped_lock lock(mutex_);
    read_error_ = error;
    ledger_.end_input();
    offered_.notify_all();
    delivered_.notify_one();
  }

  bool wait_for_room() {
    std::unique_lock lock(mutex_);
    room_.wait(lock, [this] { return stopped_ || ledger_.batches() < pace_.batches_ahead; });
    return !stopped_;
  }

  bool read_one() {
    const Stopwatch stopwatch;
    std::shared_ptr<const Batch> batch = stream_.read();
    const std::scoped_lock lock(mutex_);
    read_seconds_ += stopwatch.seconds();
    if (!batch) {
      return false;
    }
    ledger_.add_batch(std::move(batch));
    offered_.notify_all();
    return true;
  }

  WorkerTraits traits_of(Device device, int team_size) const {
    if (device.needs_gpu()) {
      return {.team = device.index,
              .rate = 1 / pace_.per_unit.gpu_seconds / team_size,
              .chunk_seconds = gpu_chunk_seconds,
              .least_work = pace_.least_gpu_work};
    }
    return {.team = cpu_team,
            .rate = 1 / pace_.per_unit.cpu_thread_seconds,
            .chunk_seconds = cpu_chunk_seconds,
            .least_work = pace_.least_cpu_work};
  }

  /// Whether the run can go on without this GPU: `auto` never promised one, nor `gpu+cpu` any but the first.
  bool can_do_without(Device device) const {
    return device.needs_gpu() && (kind() == Device::Kind::automatic || device != context_.gpu().device());
  }

  void work(Context& worker, int team_size) {
    const Device device = worker.options().device;
    std::optional<int> number;
    try {
      AnyStream::Worker compute;
      if (device.needs_gpu()) {
        // The CPU must not leave work to a GPU that is still starting.
        worker.gpu();
        compute = stream_.make_worker(worker);
      } else if (kind() == Device::Kind::gpu_and_cpu) {
        // A thread that feeds a GPU is worth many of these.
        yield_to_other_threads();
      }
      number = enlist(worker, traits_of(device, team_size));
      while (const std::optional<Assignment> assignment =
                 next_assignment(worker.options().cancellation, *number)) {
        hand_in(*number, attempt(worker, compute, *assignment));
      }
    } catch (const ResourceError&) {
      if (!can_do_without(device)) {
        throw;
      }
      if (number) {
        const std::scoped_lock lock(mutex_);
        ledger_.retire(*number);
      }
    }
  }

  void stand_in(const Proxy& proxy) {
    const WorkerTraits traits = proxy.join(proxies_cancellation_);
    std::unique_lock lock(mutex_);
    const int number = ledger_.add_worker(traits);
    lock.unlock();
    while (const std::optional<Assignment> assignment = next_assignment(proxies_cancellation_, number)) {
      hand_in(number, proxy.compute(*assignment, proxies_cancellation_));
    }
  }

  int enlist(Context& worker, const WorkerTraits& traits) {
    const std::scoped_lock lock(mutex_);
    members_.push_back({.context = &worker, .number = ledger_.add_worker(traits)});
    return members_.back().number;
  }

  std::optional<Assignment> next_assignment(const Cancellation& cancellation, int number) {
    std::unique_lock lock(mutex_);
    while (!stopped_) {
      if (std::optional<Assignment> assignment = ledger_.take(number, clock_.seconds())) {
        cancellation.withdraw();
        return assignment;
      }
      // While faster workers keep up, waking the slow ones for each batch would only delay the reader.
      (ledger_.outpaced(number) ? ended_ : offered_).wait_for(lock, patience);
    }
    return std::nullopt;
  }

  Outcome attempt(Context& worker, AnyStream::Worker& compute, const Assignment& assignment) const {
    Outcome outcome{.chunk = assignment.chunk};
    try {
      if (!compute) {
        compute = stream_.make_worker(worker);
      }
      outcome.result = compute(*assignment.batch, outcome.chunk);
    } catch (const ResourceError&) {
      if (can_do_without(worker.options().device)) {
        throw;
      }
      outcome = {.chunk = assignment.chunk, .error = std::current_exception()};
    } catch (...) {
      outcome = {.chunk = assignment.chunk, .error = std::current_exception()};
    }
    return outcome;
  }

  void hand_in(int number, Outcome outcome) {
    const std::scoped_lock lock(mutex_);
    ledger_.finish(number, std::move(outcome), clock_.seconds());
    for (const Member& member : members_) {
      if (ledger_.overtaken(member.number)) {
        member.context->options().cancellation.request();
      }
    }
    delivered_.notify_one();
  }

  std::optional<Delivery> next_delivery() {
    while (true) {
      context_.checkpoint(pace_.phase, fraction_done());
      std::unique_lock lock(mutex_);
      if (failure_) {
        std::rethrow_exception(failure_);
      }
      if (std::optional<Delivery> delivery = ledger_.deliver()) {
        room_.notify_one();
        offered_.notify_all();
        return delivery;
      }
      if (ledger_.done()) {
        if (read_error_) {
          std::rethrow_exception(read_error_);
        }
        return std::nullopt;
      }
      delivered_.wait_for(lock, patience);
    }
  }

  double fraction_done() {
    const std::scoped_lock lock(mutex_);
    if (!ledger_.input_ended() && !pace_.total_work) {
      return 0;
    }
    const double expected = ledger_.input_ended() ? 0 : pace_.total_work.value_or(0);
    return ledger_.work_done() / std::max({ledger_.work_read(), expected, 1.0});
  }

  void stop() {
    std::unique_lock lock(mutex_);
    stopped_ = true;
    proxies_cancellation_.request();
    for (const Member& member : members_) {
      member.context->options().cancellation.request();
    }
    const bool reading = !ledger_.input_ended();
    lock.unlock();
    room_.notify_all();
    offered_.notify_all();
    ended_.notify_all();
    if (reading && stream_.stop_reading) {
      stream_.stop_reading();
    }
  }

  Context& context_;
  const Pace& pace_;
  const AnyStream& stream_;
  std::span<const Proxy> proxies_;
  Cancellation proxies_cancellation_;
  Stopwatch clock_;

  std::mutex mutex_;                   // Guards all below.
  std::condition_variable room_;       // For the reader.
  std::condition_variable offered_;    // For the workers.
  std::condition_variable delivered_;  // For the caller.
  std::condition_variable ended_;
  Ledger ledger_;
  std::vector<Member> members_;
  std::vector<std::thread> threads_;
  std::exception_ptr failure_;
  std::exception_ptr read_error_;
  double read_seconds_ = 0;
  bool stopped_ = false;
};

}  // namespace

StreamReport run(Context& context, const Pace& pace, const AnyStream& stream,
                 std::span<const Proxy> proxies) {
  return Run(context, pace, stream, proxies).to_the_end();
}

StreamReport run(Context& context, const Pace& pace, const AnyStream& stream) {
  return run(context, pace, stream, std::span<const Proxy>());
}

}  // namespace headrace::kernel::detail
