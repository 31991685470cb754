#include "core/ranks/team.hpp"

#include <algorithm>
#include <utility>

namespace headrace {

RankTeam::RankTeam(Context& context, Communicator* ranks, int most)
    : context_(&context),
      ranks_(ranks),
      rank_(ranks != nullptr ? ranks->place().rank : 0),
      size_(std::clamp(most, 1, ranks != nullptr ? ranks->place().size : 1)) {}

void RankTeam::send(int to, Message message, Channel channel) const {
  if (to == rank_) {
    to_itself_ = std::move(message);
  } else {
    ranks_->send(to, channel, std::move(message));
  }
}

Message RankTeam::receive(int from, Channel channel) const {
  return from == rank_ ? std::move(to_itself_) : ranks_->receive(from, channel, {});
}

std::vector<double> RankTeam::combine(std::vector<double> values, double (*operation)(double, double)) const {
  if (!leads()) {
    send(0, kernel::to_bytes(values));
  }
  std::vector<double> theirs;
  for (int other = 1; leads() && other < size(); ++other) {
    kernel::from_bytes(receive(other), theirs);
    std::ranges::transform(values, theirs, values.begin(), operation);
  }
  share(values);
  return values;
}

std::vector<double> RankTeam::sum(std::vector<double> values) const {
  return combine(std::move(values), [](double one, double other) { return one + other; });
}

std::vector<double> RankTeam::largest(std::vector<double> values) const {
  return combine(std::move(values), [](double one, double other) { return std::max(one, other); });
}

std::optional<JointJob> brief_others(Context& context, const std::function<Message()>& brief) {
  Communicator* const ranks = context.options().ranks;
  if (ranks == nullptr) {
    return std::nullopt;
  }
  if (!ranks->leads()) {
    throw InputError("only rank 0 can begin a job; the others call their module's assist");
  }
  return std::optional<JointJob>(std::in_place, *ranks, brief());
}

void await_briefs(Context& context, const std::function<void(kernel::MessageReader&)>& work) {
  Communicator* const ranks = context.options().ranks;
  if (ranks == nullptr || ranks->leads()) {
    throw InputError("only a rank other than 0 can assist");
  }
  const auto read_and_work = [&](const Message& brief) {
    kernel::MessageReader reader(brief);
    work(reader);
  };
  ranks->assist(read_and_work, context.options().cancellation);
}

}  // namespace headrace
