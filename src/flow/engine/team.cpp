#include "flow/engine/team.hpp"

#include <algorithm>
#include <thread>
#include <utility>

namespace headrace::flow {
namespace {

class LocalRank final : public Communicator {
 public:
  explicit LocalRank(int rank) : Communicator({.rank = rank, .size = 2}, {}) {}
  void pair_with(LocalRank& other) { other_ = &other; }

 private:
  void transmit(int /*to*/, Message packet) override { other_->arrive(place().rank, std::move(packet)); }

  LocalRank* other_ = nullptr;
};

}  // namespace

Team::Team(Context& context, Communicator* ranks, int planes, int least_planes)
    : context_(&context), ranks_(ranks), rank_(ranks != nullptr ? ranks->place().rank : 0) {
  const int count =
      std::clamp(planes / std::max(least_planes, 1), 1, ranks != nullptr ? ranks->place().size : 1);
  for (int rank = 0; rank <= count; ++rank) {
    starts_.push_back(static_cast<int>(std::int64_t{planes} * rank / count));
  }
}

void Team::send(int to, Message message, Channel channel) const {
  if (to == rank_) {
    to_itself_ = std::move(message);
  } else {
    ranks_->send(to, channel, std::move(message));
  }
}

Message Team::receive(int from, Channel channel) const {
  return from == rank_ ? std::move(to_itself_) : ranks_->receive(from, channel, {});
}

std::vector<double> Team::combine(std::vector<double> values, double (*operation)(double, double)) const {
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

std::vector<double> Team::sum(std::vector<double> values) const {
  return combine(std::move(values), [](double one, double other) { return one + other; });
}

std::vector<double> Team::largest(std::vector<double> values) const {
  return combine(std::move(values), [](double one, double other) { return std::max(one, other); });
}

std::optional<JointJob> brief_others(Context& context, const std::function<Message()>& brief) {
  Communicator* const ranks = context.options().ranks;
  if (ranks == nullptr) {
    return std::nullopt;
  }
  if (!ranks->leads()) {
    throw InputError("only rank 0 can begin a job; the others call flow::assist");
  }
  return std::optional<JointJob>(std::in_place, *ranks, brief());
}

void await_jobs(Context& context, const std::function<void(Job, kernel::MessageReader&)>& work) {
  Communicator* const ranks = context.options().ranks;
  if (ranks == nullptr || ranks->leads()) {
    throw InputError("only a rank other than 0 can assist");
  }
  const auto read_and_work = [&](const Message& brief) {
    kernel::MessageReader reader(brief);
    const Job job = reader.take<Job>();
    work(job, reader);
  };
  ranks->assist(read_and_work, context.options().cancellation);
}

void run_in_pair(const std::function<void(Communicator&)>& work) {
  LocalRank first(0);
  LocalRank second(1);
  first.pair_with(second);
  second.pair_with(first);
  const std::jthread thread([&] {
    try {
      second.assist([&](const Message& /*brief*/) { work(second); }, {});
    } catch (const std::exception&) {
      second.leave(std::current_exception());
    }
  });
  std::exception_ptr failure;
  try {
    const JointJob job(first, {});
    work(first);
  } catch (...) {
    failure = std::current_exception();
  }
  first.dismiss();
  if (failure) {
    std::rethrow_exception(failure);
  }
}

}  // namespace headrace::flow
