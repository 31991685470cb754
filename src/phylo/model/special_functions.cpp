#include "phylo/model/special_functions.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace headrace::phylo {
namespace {

/// The gamma distribution of one shape and a scale of 1. Its points are logarithms, because the quantiles of
/// a small shape are far below the least double.
class GammaDistribution {
 public:
  explicit GammaDistribution(double shape) : shape_(shape), log_norm_(log_gamma(shape)) {}

  /// Of the logarithm.
  double density(double log_point) const {
    return std::exp(shape_ * log_point - std::exp(log_point) - log_norm_);
  }

  /// The mass below a point, as a multiple of the density there. The series has no negative term, and the
  /// quantiles that are asked for lie near enough to the mean for it to be short.
  double mass_over_density(double log_point) const {
    const double point = std::exp(log_point);
    double term = 1 / shape_;
    double sum = term;
    for (int index = 1; term > 1e-17 * sum; ++index) {
      term *= point / (shape_ + index);
      sum += term;
    }
    return sum;
  }

  /// Newton's method on the log of the mass. That is concave, so from below the steps never overshoot.
  double log_quantile(double mass, double below) const {
    double log_point = std::max(below, (std::log(mass * shape_) + log_norm_) / shape_);
    for (int round = 0; round < 100; ++round) {
      const double ratio = mass_over_density(log_point);
      const double step =
          (std::log(mass / ratio) - shape_ * log_point + std::exp(log_point) + log_norm_) * ratio;
      log_point += step;
      if (std::abs(step) * std::min(shape_, 1.0) < 1e-9) {
        break;
      }
    }
    return log_point;
  }

 private:
  double shape_;
  double log_norm_;
};

void rotate(double& first, double& second, double cosine, double sine) {
  const double old = first;
  first = cosine * old - sine * second;
  second = sine * old + cosine * second;
}

}  // namespace

double log_gamma(double value) {
  int sign = 0;
  return ::lgamma_r(value, &sign);
}

double log_mean_exp(std::span<const double> logs) {
  const double largest = *std::ranges::max_element(logs);
  double sum = 0;
  for (const double value : logs) {
    sum += std::exp(value - largest);
  }
  return largest + std::log(sum / static_cast<double>(logs.size()));
}

void gamma_rates(double shape, std::span<double> rates) {
  const auto slices = static_cast<double>(rates.size());
  const GammaDistribution gamma(shape);
  double log_edge = -HUGE_VAL;
  double mean_so_far = 0;
  for (std::size_t slice = 0; slice + 1 < rates.size(); ++slice) {
    log_edge = gamma.log_quantile(static_cast<double>(slice + 1) / slices, log_edge);
    // The share of the mean that lies below a point is the mass there of the next higher shape.
    const GammaDistribution higher(shape + 1);
    const double mean_below = higher.density(log_edge) * higher.mass_over_density(log_edge);
    rates[slice] = (mean_below - mean_so_far) * slices;
    mean_so_far = mean_below;
  }
  rates.back() = (1 - mean_so_far) * slices;
}

void eigen_decompose(std::span<double> matrix, std::span<double> values, std::span<double> vectors) {
  const std::size_t size = values.size();
  const auto at = [&](std::size_t row, std::size_t column) -> double& { return matrix[row * size + column]; };
  std::ranges::fill(vectors, 0.0);
  for (std::size_t row = 0; row < size; ++row) {
    vectors[row * size + row] = 1;
  }
  bool turned = true;
  for (int sweep = 0; turned && sweep < 50; ++sweep) {
    turned = false;
    for (std::size_t first = 0; first < size; ++first) {
      for (std::size_t second = first + 1; second < size; ++second) {
        const double off = at(first, second);
        if (std::abs(off) <= 1e-17 * (std::abs(at(first, first)) + std::abs(at(second, second)))) {
          continue;
        }
        turned = true;
        const double cotangent = (at(second, second) - at(first, first)) / (2 * off);
        const double tangent =
            std::copysign(1.0, cotangent) / (std::abs(cotangent) + std::sqrt(cotangent * cotangent + 1));
        const double cosine = 1 / std::sqrt(tangent * tangent + 1);
        for (std::size_t other = 0; other < size; ++other) {
          rotate(at(first, other), at(second, other), cosine, tangent * cosine);
          rotate(vectors[first * size + other], vectors[second * size + other], cosine, tangent * cosine);
        }
        for (std::size_t other = 0; other < size; ++other) {
          rotate(at(other, first), at(other, second), cosine, tangent * cosine);
        }
        at(first, second) = at(second, first) = 0;
      }
    }
  }
  for (std::size_t row = 0; row < size; ++row) {
    values[row] = at(row, row);
  }
}

}  // namespace headrace::phylo
