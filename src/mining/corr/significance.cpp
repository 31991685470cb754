#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "headrace/mining/corr.hpp"

namespace headrace::mining {
namespace {

/// The continued fraction of the incomplete beta function (DLMF 8.17.22), by Lentz's method.
double beta_fraction(double a, double b, double x) {
  double value = 1;
  double upper = 1;
  double lower = 0;
  for (int term = 1; term < 100000; ++term) {
    const int half = term / 2;
    const double factor = (term % 2 == 0 ? half * (b - half) : -(a + half) * (a + b + half)) * x /
                          ((a + term - 1) * (a + term));
    lower = 1 / (1 + factor * lower);
    upper = 1 + factor / upper;
    value *= upper * lower;
    if (std::abs(upper * lower - 1) < 1e-15) {
      break;
    }
  }
  return 1 / value;
}

/// Unlike std::lgamma it touches no global.
double log_gamma(double value) {
  int sign = 0;
  return lgamma_r(value, &sign);
}

}  // namespace

std::int64_t shared_columns(const Matrix& rows, const Pair& pair) {
  std::int64_t count = 0;
  for (std::int64_t column = 0; column < rows.columns; ++column) {
    count += std::isnan(rows.at(pair.first, column) + rows.at(pair.second, column)) ? 0 : 1;
  }
  return count;
}

/// It is I(1 - r^2; (n - 2) / 2, 1 / 2).
double p_value(double r, std::int64_t samples) {
  if (samples < 3 || !(std::abs(r) <= 1)) {
    return NAN;
  }
  const double a = static_cast<double>(samples - 2) / 2;
  const double x = (1 - r) * (1 + r);
  const double front =
      std::exp(log_gamma(a + 0.5) - log_gamma(a) + a * std::log(x)) * std::abs(r) * std::numbers::inv_sqrtpi;
  return x < (a + 1) / (a + 2.5) ? front * beta_fraction(a, 0.5, x) / a
                                 : 1 - 2 * front * beta_fraction(0.5, a, r * r);
}

std::vector<double> false_discovery_rates(std::span<const double> p_values, std::int64_t tests) {
  std::vector<std::size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::size_t place) { return std::isnan(p_values[place]); });
  std::ranges::sort(order, {}, [&](std::size_t place) { return p_values[place]; });
  std::vector<double> rates(p_values.size(), NAN);
  double least = 1;
  for (std::size_t rank = order.size(); rank > 0; --rank) {
    rates[order[rank - 1]] = least =
        std::min(least, p_values[order[rank - 1]] * static_cast<double>(tests) / static_cast<double>(rank));
  }
  return rates;
}

}  // namespace headrace::mining
