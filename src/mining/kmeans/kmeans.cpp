#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "mining/kmeans/lloyd.hpp"

namespace headrace::mining {
namespace {

void check(const Matrix& rows, const KmeansOptions& options) {
  check_shape(rows, "the table");
  const bool only_assigns = options.start == Start::given && options.max_iterations == 0;
  if (options.clusters < 1 ||
      options.clusters > (only_assigns ? 1 << 24 : std::min<std::int64_t>(rows.rows, 1 << 24))) {
    throw InputError(fmt::format("K is {}, and must be from 1 to the table's {} rows, and at most 2^24",
                                 options.clusters, rows.rows));
  }
  if (std::ssize(options.centres) != (options.start == Start::given ? options.clusters * rows.columns : 0)) {
    throw InputError(fmt::format("the given centres have {} values, and {} of {} columns are needed",
                                 options.centres.size(), options.clusters, rows.columns));
  }
  const std::vector<double>& weights = options.weights;
  if (!weights.empty() &&
      (std::ssize(weights) != rows.rows ||
       !std::ranges::all_of(weights, [](double weight) { return weight >= 0 && weight < 1e70; }) ||
       std::ranges::max(weights) == 0)) {
    throw InputError(fmt::format(
        "each of the {} rows needs a finite weight of 0 or more, and one must be above 0", rows.rows));
  }
  if (options.restarts < 1 || options.max_iterations < 0 ||
      !(options.tolerance >= 0 && options.tolerance < 1e70)) {
    throw InputError("there must be a run or more, and the iterations and the tolerance must be 0 or more");
  }
  if (options.restarts > 1 && !is_drawn(options.start)) {
    throw InputError(
        "restarts are for k-means++ and random rows: any other start gives the same result again");
  }
}

}  // namespace

KmeansResult kmeans(Context& context, const Matrix& rows, const KmeansOptions& options) {
  check(rows, options);
  const double passes = options.restarts * (std::min(options.max_iterations, 50) + 2.0);
  const double values = static_cast<double>(rows.rows) * static_cast<double>(rows.columns + 8);
  const auto clusters = static_cast<double>(options.clusters);
  Executor& executor = choose(context, rows.memory,
                              {passes * values * (clusters + 64) * 1.5e-11,
                               passes * (4e-4 + values * (clusters + 512) * 1e-14) + values * 3e-10});
  Lloyd lloyd(context, executor, rows, options);
  if (!is_drawn(options.start)) {
    std::vector<std::int64_t> first(options.start == Start::first_rows ? options.clusters : 0);
    std::iota(first.begin(), first.end(), 0);
    return lloyd.run(first.empty() ? options.centres : rows_at(context, rows, first));
  }
  KmeansResult best;
  for (int restart = 0; restart < options.restarts; ++restart) {
    KmeansResult result = lloyd.run(draw_centres(context, executor, rows, options, restart));
    if (restart == 0 || result.inertia < best.inertia) {
      best = std::move(result);
    }
  }
  return best;
}

}  // namespace headrace::mining
