#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "headrace/core/communicator.hpp"
#include "headrace/core/context.hpp"
#include "headrace/kernel/fields.hpp"

namespace headrace {

/// Ranks that run one solver in step. All make the same calls here in the same order. No wait heeds a request
/// to stop, which rank 0 passes on when the state is whole.
class RankTeam {
 public:
  /// It has the first `most` ranks, or all. `ranks` may be null.
  RankTeam(Context& context, Communicator* ranks, int most);

  Context& context() const { return *context_; }
  int rank() const { return rank_; }
  int size() const { return size_; }
  bool leads() const { return rank_ == 0; }
  bool takes_part() const { return rank_ < size(); }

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
  int size_;
  mutable Message to_itself_;  ///< One at a time.
};

/// For rank 0: has the others, if the context names any, begin a job.
std::optional<JointJob> brief_others(Context& context, const std::function<Message()>& brief);

/// On the others: calls `work` for each job.
void await_briefs(Context& context, const std::function<void(kernel::MessageReader&)>& work);

}  // namespace headrace
