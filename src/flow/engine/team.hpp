#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "headrace/core/communicator.hpp"
#include "headrace/core/context.hpp"
#include "headrace/kernel/fields.hpp"

namespace headrace::flow {

/// The first of a brief's bytes.
enum class Job : std::uint8_t { stencil_single, stencil_double, lbm, incompressible, shallow };

/// The ranks that share a domain. All of them run the same solver, and make the same calls here in the same
/// order. No wait heeds a request to stop, which rank 0 passes on when the state is whole.
class Team {
 public:
  /// It has as many of the ranks as get `least_planes` each. `ranks` may be null.
  Team(Context& context, Communicator* ranks, int planes, int least_planes);

  Context& context() const { return *context_; }
  int rank() const { return rank_; }
  int size() const { return static_cast<int>(starts_.size()) - 1; }
  bool leads() const { return rank_ == 0; }
  bool takes_part() const { return rank_ < size(); }
  /// The first plane of a rank, or for `size()` the number of planes.
  int start(int rank) const { return starts_[rank]; }
  /// Replaces the equal shares.
  void set_starts(std::vector<int> starts) { starts_ = std::move(starts); }

  enum Channel : std::uint8_t { together, upward, downward };
  void send(int to, Message message, Channel channel = together) const;
  Message receive(int from, Channel channel = together) const;

  /// Gives the others rank 0's values.
  template <class... Values>
  void share(Values&... values) const {
    if (leads()) {
      for (int other = 1; other < size(); ++other) {
        send(other, kernel::to_bytes(values...));
      }
    } else {
      kernel::from_bytes(receive(0), values...);
    }
  }

  /// All get the result. Sums are taken in the order of the ranks.
  std::vector<double> sum(std::vector<double> values) const;
  std::vector<double> largest(std::vector<double> values) const;

 private:
  std::vector<double> combine(std::vector<double> values, double (*operation)(double, double)) const;

  Context* context_;
  Communicator* ranks_;
  int rank_;
  std::vector<int> starts_;
  mutable Message to_itself_;  ///< One at a time.
};

/// For rank 0: has the others, if the context names any, begin a job.
std::optional<JointJob> brief_others(Context& context, const std::function<Message()>& brief);

/// On the others: calls `work` for each job.
void await_jobs(Context& context, const std::function<void(Job, kernel::MessageReader&)>& work);

/// Runs two ranks as threads of this process, the first on the caller's.
void run_in_pair(const std::function<void(Communicator&)>& work);

}  // namespace headrace::flow
