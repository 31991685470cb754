// The other ranks' side of an alignment: they do as rank 0 orders, until it ends the job.
#include <deque>
#include <memory>
#include <utility>

#include "headrace/kernel/dispatch.hpp"
#include "seq/align/orders.hpp"
#include "seq/align/rank_strip.hpp"
#include "seq/joint_jobs.hpp"

namespace headrace::seq {
namespace pairwise {
namespace {

Problem read_problem(kernel::MessageReader& order) {
  Problem problem;
  for_sweeps(problem, [&order](auto&... parts) { order.read(parts...); });
  return problem;
}

/// Its members refer to each other, so it stays where it is made.
struct Matrix {
  Matrix(Context& context, Executor& executor, const Tuning& tuning, kernel::MessageReader& order)
      : problem(read_problem(order)),
        sweeper(
            kernel::dispatch(executor, [&](auto& device) { return make_sweeper(device, problem, tuning); })),
        strip(context, problem, *sweeper) {}

  Problem problem;
  std::unique_ptr<Sweeper> sweeper;
  RankStrip strip;
};

Message answer(Order kind, RankStrip& strip, kernel::MessageReader& order) {
  if (kind == Order::read) {
    const auto index = order.take<std::size_t>();
    const Border part = strip.useful_part(index, order.take<Goal>()).value_or(Border{});
    return kernel::pack(part.first, part.cells);
  }
  const auto sweep = order.take<SharedSweep>();
  return kind == Order::measure ? kernel::pack(strip.measure(sweep, order.take<double>()))
                                : kernel::pack(strip.run(sweep, order.take<Cut>()));
}

void obey(Context& context, const Cost& cost, const Tuning& tuning) {
  Communicator& ranks = *context.options().ranks;
  Executor& executor = context.choose(cost);
  std::deque<Matrix> matrices;
  while (true) {
    const Message message = ranks.receive(0, order_channel, context.options().cancellation);
    kernel::MessageReader order(message);
    const auto kind = order.take<Order>();
    const auto number = order.take<int>();
    if (kind == Order::load) {
      matrices.emplace_back(context, executor, tuning, order);
    } else {
      ranks.send(0, order_channel, answer(kind, matrices.at(number).strip, order));
    }
  }
}

}  // namespace
}  // namespace pairwise

void assist_alignment(Context& context, kernel::MessageReader& brief) {
  const auto cost = brief.take<Cost>();
  pairwise::obey(context, cost, brief.take<pairwise::Tuning>());
}

}  // namespace headrace::seq
