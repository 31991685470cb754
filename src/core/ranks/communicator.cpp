#include "headrace/core/communicator.hpp"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <utility>

#include "core/ranks/farewell.hpp"
#include "headrace/kernel/message.hpp"

namespace headrace {
namespace {

// The communicator's own channels.
constexpr int brief_channel = -1;
constexpr int end_channel = -2;
constexpr int dismissal_channel = -3;
constexpr int farewell_channel = -4;

/// A wait looks at its cancellation this often.
constexpr std::chrono::milliseconds patience(10);

/// It follows the message in a packet.
struct Label {
  int job = 0;
  int channel = 0;
};

struct Address {
  int job = 0;
  int from = 0;
  int channel = 0;

  auto operator<=>(const Address&) const = default;
};

}  // namespace

struct Communicator::State {
  Cancellation alarm;
  /// Jobs count from 1. Messages may also be sent before the first.
  std::atomic<int> job = 0;
  std::atomic<int> last_ended = -1;
  std::atomic<bool> dismissed = false;
  std::atomic<bool> left = false;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;  ///< Set once, before `failed`.

  std::mutex mutex;  // Guards what follows, and changes to what precedes.
  std::condition_variable changed;
  std::map<Address, std::deque<Message>> mail;
  int farewells = 0;
  bool broken = false;

  void fail(const std::exception_ptr& error) {
    if (error && !failed) {
      failure = error;
      failed = true;
      alarm.request();
    }
  }

  void end(int ended) {
    last_ended = ended;
    std::erase_if(mail, [ended](const auto& entry) { return entry.first.job <= ended; });
  }

  std::optional<Message> take(int from, int channel) {
    const auto found = mail.find({.job = job, .from = from, .channel = channel});
    if (found == mail.end() || found->second.empty()) {
      return std::nullopt;
    }
    Message message = std::move(found->second.front());
    found->second.pop_front();
    return message;
  }
};

Communicator::Communicator(const RankPlace& place, const Cancellation& alarm)
    : place_(place), state_(std::make_unique<State>()) {
  state_->alarm = alarm;
}

Communicator::~Communicator() = default;

void Communicator::send(int to, int channel, Message message) {
  kernel::append(message, Label{.job = state_->job, .channel = channel});
  transmit(to, std::move(message));
}

void Communicator::send_to_others(int channel, const Message& message) {
  for (int rank = 1; rank < place_.size; ++rank) {
    send(rank, channel, message);
  }
}

void Communicator::arrive(int from, Message packet) {
  const auto label = kernel::take_last<Label>(packet);
  State& state = *state_;
  const std::scoped_lock lock(state.mutex);
  if (label.channel == end_channel) {
    state.end(label.job);
  } else if (label.channel == dismissal_channel) {
    state.dismissed = true;
  } else if (label.channel == farewell_channel) {
    ++state.farewells;
    state.fail(error_in(packet, from));
  } else if (label.job > state.last_ended) {
    state.mail[{.job = label.job, .from = from, .channel = label.channel}].push_back(std::move(packet));
  }
  state.changed.notify_all();
}

void Communicator::break_down(const std::string& reason) {
  const std::scoped_lock lock(state_->mutex);
  state_->broken = true;
  state_->fail(std::make_exception_ptr(ResourceError(reason)));
  state_->changed.notify_all();
}

Message Communicator::receive(int from, int channel, const Cancellation& cancellation) {
  std::unique_lock lock(state_->mutex);
  while (true) {
    throw_if_stopped();
    cancellation.throw_if_requested();
    if (std::optional<Message> message = state_->take(from, channel)) {
      return std::move(*message);
    }
    state_->changed.wait_for(lock, patience);
  }
}

std::optional<Message> Communicator::try_receive(int from, int channel) {
  const std::scoped_lock lock(state_->mutex);
  return state_->take(from, channel);
}

bool Communicator::another_failed() const {
  return state_->failed;
}

void Communicator::throw_if_failed() const {
  if (another_failed()) {
    std::rethrow_exception(state_->failure);
  }
}

void Communicator::throw_if_stopped() const {
  throw_if_failed();
  if (!leads() && (state_->dismissed || state_->job <= state_->last_ended)) {
    throw Cancelled();
  }
}

void Communicator::begin_job(const Message& brief) {
  ++state_->job;
  send_to_others(brief_channel, brief);
}

void Communicator::end_job() noexcept {
  try {
    send_to_others(end_channel, {});
  } catch (const std::exception& error) {
    break_down(error.what());
  }
  const std::scoped_lock lock(state_->mutex);
  state_->end(state_->job);
}

void Communicator::dismiss(const Cancellation& cancellation) {
  if (!state_->dismissed.exchange(true)) {
    send_to_others(dismissal_channel, {});
  }
  std::unique_lock lock(state_->mutex);
  while (!state_->broken && state_->farewells < place_.size - 1 && !cancellation.requested()) {
    state_->changed.wait_for(lock, patience);
  }
  throw_if_failed();
  cancellation.throw_if_requested();
}

void Communicator::assist(const std::function<void(const Message&)>& job, const Cancellation& cancellation) {
  try {
    while (!state_->dismissed) {
      ++state_->job;
      try {
        job(receive(0, brief_channel, cancellation));
      } catch (const Cancelled&) {
        // Unless this rank was told to stop, rank 0 has merely ended the job.
        throw_if_failed();
        cancellation.throw_if_requested();
      }
    }
  } catch (const std::exception&) {
    leave(std::current_exception());
    throw;
  }
  leave();
}

void Communicator::leave(const std::exception_ptr& error) {
  if (!state_->left.exchange(true)) {
    send(0, farewell_channel, farewell_of(error));
  }
  std::unique_lock lock(state_->mutex);
  state_->changed.wait(lock, [this] { return state_->broken || state_->dismissed; });
}

}  // namespace headrace
