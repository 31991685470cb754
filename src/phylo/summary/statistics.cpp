#include "phylo/summary/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace headrace::phylo {
namespace {

/// Gelman and Rubin (1992).
std::optional<double> scale_reduction(const std::vector<std::span<const double>>& runs) {
  std::vector<double> means;
  double within = 0;
  double count = 0;
  for (const std::span<const double> run : runs) {
    if (run.size() < 2) {
      return std::nullopt;
    }
    means.push_back(mean_of(run));
    within += variance_of(run) / static_cast<double>(runs.size());
    count += static_cast<double>(run.size()) / static_cast<double>(runs.size());
  }
  if (runs.size() < 2 || within <= 0) {
    return std::nullopt;
  }
  const auto run_count = static_cast<double>(runs.size());
  return std::sqrt((count - 1) / count + (run_count + 1) / run_count * variance_of(means) / within);
}

}  // namespace

double mean_of(std::span<const double> values) {
  // From the first, so that a constant is its own mean.
  double sum = 0;
  for (const double value : values) {
    sum += value - values.front();
  }
  return values.front() + sum / static_cast<double>(values.size());
}

double variance_of(std::span<const double> values) {
  const double mean = mean_of(values);
  double squares = 0;
  for (const double value : values) {
    squares += (value - mean) * (value - mean);
  }
  return values.size() < 2 ? 0 : squares / static_cast<double>(values.size() - 1);
}

Distribution distribution_of(const std::vector<std::span<const double>>& runs, bool hpd) {
  std::vector<double> all;
  for (const std::span<const double> run : runs) {
    all.insert(all.end(), run.begin(), run.end());
  }
  std::ranges::sort(all);
  const auto count = static_cast<double>(all.size());
  auto first = static_cast<std::size_t>(0.025 * count);
  auto last = static_cast<std::size_t>(0.975 * count);
  if (hpd) {
    // As in MrBayes, each interval but the lowest is measured up to the first value beyond it.
    const auto size = static_cast<std::size_t>(std::lround(0.95 * count));
    double shortest = all[size - 1] - all.front();
    first = 0;
    for (std::size_t other = 1; other + size < all.size(); ++other) {
      if (all[other + size] - all[other] < shortest) {
        shortest = all[other + size] - all[other];
        first = other;
      }
    }
    last = first + size - 1;
  }
  return {.mean = mean_of(all),
          .variance = variance_of(all),
          .median = all[all.size() / 2],
          .lower = all[first],
          .upper = all[last],
          .psrf = scale_reduction(runs)};
}

std::optional<double> effective_size(std::span<const double> values) {
  std::vector<double> centred(values.begin(), values.end());
  const double mean = mean_of(values);
  for (double& value : centred) {
    value -= mean;
  }
  const std::int64_t count = std::ssize(centred);
  const auto covariance = [&](std::int64_t lag) {
    return std::transform_reduce(centred.begin() + lag, centred.end(), centred.begin(), 0.0) /
           static_cast<double>(count - lag);
  };
  const double variance = covariance(0);
  if (variance <= 0) {
    return std::nullopt;
  }
  double sum = variance;
  for (std::int64_t lag = 2; lag < std::min<std::int64_t>(count - 1, 2000); lag += 2) {
    const double pair = covariance(lag - 1) + covariance(lag);
    if (pair <= 0) {
      break;
    }
    sum += 2 * pair;
  }
  return static_cast<double>(count) * variance / sum;
}

}  // namespace headrace::phylo
