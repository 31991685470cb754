#include <algorithm>
#include <cmath>
#include <numeric>

#include "headrace/kernel/dispatch.hpp"
#include "mining/kmeans/lloyd.hpp"
#include "mining/screen/draws.hpp"

namespace headrace::mining {
namespace {

/// Each set of so many is as likely as any other. Rows of no weight are left out.
std::vector<std::int64_t> sample_of(const Matrix& rows, const KmeansOptions& options, Draws& draws) {
  std::vector<std::int64_t> chosen;
  const std::int64_t wanted = std::max<std::int64_t>(65536, 64 * options.clusters);
  std::int64_t left = rows.rows - std::ranges::count(options.weights, 0);
  for (std::int64_t row = 0; row < rows.rows; ++row) {
    if ((options.weights.empty() || options.weights[row] > 0) &&
        draws.below(left--) < wanted - std::ssize(chosen)) {
      chosen.push_back(row);
    }
  }
  return chosen;
}

/// The winners of a race in which each row runs as fast as it weighs. If they are too few, some stand twice.
std::vector<std::int64_t> random_rows(const std::vector<std::int64_t>& sample, const KmeansOptions& options,
                                      Draws& draws) {
  std::vector<std::pair<double, std::int64_t>> times;
  times.reserve(sample.size());
  for (const std::int64_t row : sample) {
    times.emplace_back(-std::log1p(-draws.share()) / (options.weights.empty() ? 1 : options.weights[row]),
                       row);
  }
  std::ranges::sort(times);
  std::vector<std::int64_t> winners(options.clusters);
  for (std::size_t place = 0; place < winners.size(); ++place) {
    winners[place] = times[place % times.size()].second;
  }
  return winners;
}

}  // namespace

std::vector<double> draw_centres(Context& context, Executor& executor, const Matrix& rows,
                                 const KmeansOptions& options, int restart) {
  Draws draws(options.seed, restart);
  const std::vector<std::int64_t> chosen = sample_of(rows, options, draws);
  if (options.start == Start::random_rows) {
    return rows_at(context, rows, random_rows(chosen, options, draws));
  }
  const std::vector<double> sample = rows_at(context, rows, chosen);
  const std::int64_t count = std::ssize(chosen);
  const std::int64_t columns = rows.columns;
  const Buffer<double> on_device(executor, view_of(sample));
  const int most_trials = 2 + static_cast<int>(std::log(options.clusters));
  Buffer<double> found(executor, count * most_trials);
  std::vector<double> apart(found.size());
  std::vector<double> nearest(count, HUGE_VAL);
  std::vector<double> running(count);
  const auto weight = [&](std::int64_t row) {
    return options.weights.empty() ? 1 : options.weights[chosen[row]];
  };

  std::vector<double> centres;
  for (std::int64_t cluster = 0; cluster < options.clusters; ++cluster) {
    context.checkpoint("choosing centres",
                       static_cast<double>(cluster) / static_cast<double>(options.clusters));
    double total = 0;
    for (std::int64_t row = 0; row < count; ++row) {
      running[row] = total += weight(row) * (cluster == 0 ? 1 : nearest[row]);
    }
    const int trials = cluster == 0 ? 1 : most_trials;
    std::vector<double> tried;
    for (int trial = 0; trial < trials; ++trial) {
      const std::int64_t row =
          std::upper_bound(running.begin(), running.end() - 1, draws.share() * total) - running.begin();
      tried.insert(tried.end(), sample.begin() + row * columns, sample.begin() + (row + 1) * columns);
    }
    const Buffer<double> others(executor, view_of(tried));
    kernel::dispatch(executor, [&](auto& device) {
      measure_pairs(device, {Measure::l2,
                             {{on_device.data(), count, columns}},
                             {{others.data(), trials, columns}},
                             count * trials,
                             nullptr,
                             nullptr,
                             found.data()});
    });
    executor.download(apart.data(), found.data(), count * trials * sizeof(double));
    std::vector<double> inertias(trials);
    for (std::int64_t row = 0; row < count; ++row) {
      for (int trial = 0; trial < trials; ++trial) {
        inertias[trial] += weight(row) * std::min(nearest[row], apart[row * trials + trial]);
      }
    }
    const std::int64_t best = std::ranges::min_element(inertias) - inertias.begin();
    for (std::int64_t row = 0; row < count; ++row) {
      nearest[row] = std::min(nearest[row], apart[row * trials + best]);
    }
    centres.insert(centres.end(), tried.begin() + best * columns, tried.begin() + (best + 1) * columns);
  }
  return centres;
}

}  // namespace headrace::mining
