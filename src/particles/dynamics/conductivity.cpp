#include "particles/dynamics/conductivity.hpp"

#include <algorithm>
#include <numeric>

#include "particles/dynamics/plan.hpp"
#include "particles/system/cell.hpp"
#include "particles/system/units.hpp"

namespace headrace::particles {
namespace {

constexpr int blocks = 10;
constexpr int curve_points = 100;
constexpr double watts_per_metre_kelvin = 1602.176634;

using Blocks = std::array<Vector, blocks>;

double interval_of(const Stage& stage) {
  return *stage.step * Plan::coupling_steps;
}

std::int64_t longest_lag(const Stage& stage) {
  return std::llround(std::clamp(stage.correlation_time / interval_of(stage), 2.0, 1e12));
}

Vector mean_of(std::span<const Vector> values) {
  return (1.0 / static_cast<double>(values.size())) * std::accumulate(values.begin(), values.end(), Vector());
}

/// The integral of the autocorrelation up to a lag is the mean of a current times a difference of running
/// sums.
Blocks green_kubo(std::span<const Vector> currents, const Stage& stage, double factor, io::Table& curve) {
  std::vector<Vector> integrals(currents.size());
  for (std::size_t sample = 1; sample < currents.size(); ++sample) {
    integrals[sample] =
        integrals[sample - 1] + (interval_of(stage) / 2) * (currents[sample - 1] + currents[sample]);
  }
  const std::int64_t longest = longest_lag(stage);
  const std::int64_t each = (std::ssize(currents) - longest) / blocks;
  const std::int64_t points = std::min<std::int64_t>(curve_points, longest);
  const std::int64_t late_points = points - points / 2;
  Blocks plateaus{};
  for (std::int64_t point = 1; point <= points; ++point) {
    const std::int64_t lag = longest * point / points;
    Blocks sums{};
    for (int block = 0; block < blocks; ++block) {
      for (std::int64_t origin = block * each; origin < (block + 1) * each; ++origin) {
        sums[block] += currents[origin] * (integrals[origin + lag] - integrals[origin]);
      }
      sums[block] = (factor / static_cast<double>(each)) * sums[block];
      plateaus[block] += (point > points / 2 ? 1.0 / static_cast<double>(late_points) : 0) * sums[block];
    }
    const Vector mean = mean_of(sums);
    curve.values.insert(curve.values.end(),
                        {static_cast<double>(lag) * interval_of(stage), mean.x, mean.y, mean.z});
  }
  return plateaus;
}

/// The first eleventh, in which the current builds up, is left out.
Blocks driven(std::span<const Vector> currents, const Stage& stage, double factor, io::Table& curve) {
  const std::size_t each = currents.size() / (blocks + 1);
  const std::span<const Vector> steady = currents.last(each * blocks);
  Blocks means{};
  for (int block = 0; block < blocks; ++block) {
    means[block] = factor * mean_of(steady.subspan(block * each, each));
  }
  const std::size_t points = std::min<std::size_t>(curve_points, steady.size());
  for (std::size_t point = 1; point <= points; ++point) {
    const std::size_t count = steady.size() * point / points;
    const Vector mean = factor * mean_of(steady.first(count));
    curve.values.insert(curve.values.end(),
                        {static_cast<double>(count) * interval_of(stage), mean.x, mean.y, mean.z});
  }
  return means;
}

/// The mean of some weighted sum of the axes, and its standard error.
std::array<double, 2> estimate(const Blocks& values, const Vector& weights) {
  const double mean = dot(mean_of(values), weights);
  double scatter = 0;
  for (const Vector& value : values) {
    scatter += std::pow(dot(value, weights) - mean, 2);
  }
  return {mean, std::sqrt(scatter / (blocks * (blocks - 1)))};
}

}  // namespace

std::int64_t least_samples(const Stage& stage) {
  return (blocks + 1) * (stage.conductivity == ConductivityMethod::driven ? 1 : longest_lag(stage));
}

Conductivity conductivity_of(std::span<const Vector> currents, const Stage& stage, const Cell& cell,
                             std::optional<double> thickness, double temperature) {
  double volume = cell.volume();
  for (int axis = 0; axis < 3; ++axis) {
    volume *= cell.periodic[axis] ? 1 : *thickness * length(duals_of(cell)[axis]);
  }
  const bool is_driven = stage.conductivity == ConductivityMethod::driven;
  const double factor =
      watts_per_metre_kelvin /
      (volume * temperature *
       (is_driven ? dot(stage.drive, {1, 1, 1}) : constants_of(Units::metal).boltzmann * temperature));
  Conductivity result{.running = {{"time", "x", "y", "z"}}};
  const Blocks values = (is_driven ? driven : green_kubo)(currents, stage, factor, result.running);
  Vector measured;
  for (int axis = 0; axis < 3; ++axis) {
    Vector alone;
    alone[axis] = 1;
    const bool counts = is_driven ? stage.drive[axis] != 0 : cell.periodic[axis];
    const auto [value, error] = counts ? estimate(values, alone) : std::array<double, 2>{NAN, NAN};
    measured[axis] = counts ? 1 : 0;
    result.value[axis] = value;
    result.error[axis] = error;
    for (std::int64_t row = 0; row < result.running.rows() && !counts; ++row) {
      result.running.values[4 * row + 1 + axis] = NAN;
    }
  }
  const auto [mean, error] = estimate(values, (1 / square(measured)) * measured);
  result.mean = mean;
  result.mean_error = error;
  return result;
}

}  // namespace headrace::particles
