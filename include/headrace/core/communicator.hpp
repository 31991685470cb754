// The processes of one job, called ranks, and the messages between them.
//
// Rank 0 leads: it reads the input, calls a job with a Context that names the communicator, and writes the
// result. The others call their module's `assist`, and are sent all that they need.
#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "headrace/core/cancellation.hpp"

namespace headrace {

struct RankPlace {
  int rank = 0;
  int size = 1;
  int host_rank = 0;  ///< Among the ranks of this host.
  int host_size = 1;
  int host_threads = 1;  ///< What the ranks of this host may use together.
};

/// Bytes, however many.
using Message = std::string;

/// Safe from any thread. A wait sleeps, and ends with an exception if its cancellation is requested or
/// `throw_if_stopped` would throw. A subclass carries the bytes.
class Communicator {
 public:
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  virtual ~Communicator();

  const RankPlace& place() const { return place_; }
  bool leads() const { return place_.rank == 0; }

  /// Returns at once. A job numbers its channels from 0, and each keeps the order of one sender's messages.
  void send(int to, int channel, Message message);
  Message receive(int from, int channel, const Cancellation& cancellation);
  std::optional<Message> try_receive(int from, int channel);

  /// Throws the first error of another rank, with that rank's number. On any but rank 0 it also throws
  /// Cancelled once the job in hand has ended. `Context::checkpoint` calls it.
  void throw_if_stopped() const;
  /// Only the former.
  void throw_if_failed() const;
  bool another_failed() const;

  /// For rank 0: has every other rank's `assist` call its function with this brief.
  void begin_job(const Message& brief);
  /// Stops the others' work on the job, and drops its messages.
  void end_job() noexcept;
  /// For rank 0, at last: waits until the others have left, and throws if any of them failed.
  void dismiss(const Cancellation& cancellation = {});

  /// For the others: does each job that rank 0 begins, and leaves when dismissed or with an exception.
  void assist(const std::function<void(const Message& brief)>& job, const Cancellation& cancellation);
  /// Tells rank 0 how this rank ended, and waits to be dismissed. Only the first call counts.
  void leave(const std::exception_ptr& error = {});

 protected:
  /// `alarm` is requested when another rank fails, which ends waits that know nothing of ranks.
  Communicator(const RankPlace& place, const Cancellation& alarm);

  /// Must not wait for the other rank, whose `arrive` gets the packets in order.
  virtual void transmit(int to, Message packet) = 0;
  void arrive(int from, Message packet);
  /// No more packets can be relied on. Every wait ends with this error.
  void break_down(const std::string& reason);

 private:
  struct State;

  void send_to_others(int channel, const Message& message);

  RankPlace place_;
  std::unique_ptr<State> state_;
};

/// Rank 0's hold on a job, which ends with it.
class JointJob {
 public:
  JointJob(Communicator& ranks, const Message& brief) : ranks_(&ranks) { ranks.begin_job(brief); }
  JointJob(const JointJob&) = delete;
  JointJob& operator=(const JointJob&) = delete;
  ~JointJob() { ranks_->end_job(); }

 private:
  Communicator* ranks_;
};

}  // namespace headrace
