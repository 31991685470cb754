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
    : RankTeam(context, ranks, planes / std::max(least_planes, 1)) {
  for (int each = 0; each <= size(); ++each) {
    starts_.push_back(static_cast<int>(std::int64_t{planes} * each / size()));
  }
}

void await_jobs(Context& context, const std::function<void(Job, kernel::MessageReader&)>& work) {
  await_briefs(context, [&](kernel::MessageReader& brief) { work(brief.take<Job>(), brief); });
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
