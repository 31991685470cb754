// E = K * area * exp(-lambda * score). The area is that of the cells where an alignment of the score has room
// to start, so it is less than the product of the lengths.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "headrace/seq/statistics.hpp"

namespace headrace::seq {
namespace {

// What is left of a sequence beside an alignment whose length is normally distributed.
struct Room {
  double chance = 0;  // That there is any.
  double mean = 0;    // Counting none as 0.

  Room(double length, double mean_length, double deviation) {
    const double spare = length - mean_length;
    const double standard = spare / deviation;
    const double bell = std::exp(-standard * standard / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
    chance = std::erfc(-standard / std::numbers::sqrt2) / 2;
    mean = spare * chance + deviation * bell;
  }
};

// The last number in [first, last] for which a falling predicate holds, or else `first`.
template <class Predicate>
std::int64_t last_where(std::int64_t first, std::int64_t last, Predicate holds) {
  while (first < last) {
    const std::int64_t middle = last - (last - first) / 2;
    if (holds(middle)) {
      first = middle;
    } else {
      last = middle - 1;
    }
  }
  return first;
}

}  // namespace

double ScoreStatistics::bit_score(std::int64_t score) const {
  return (lambda_ * static_cast<double>(score) - std::log(k_)) / std::numbers::ln2;
}

double ScoreStatistics::density(std::int64_t score) const {
  return k_ * std::exp(-lambda_ * static_cast<double>(score - score % score_step_));
}

double ScoreStatistics::corrected_area(double score, double query_length, double target_length) const {
  const auto spread = [&](const Line& line) { return std::max(line.at(score), 2 * line.slope / lambda_); };
  const double deviation = std::sqrt(spread(length_variance_));
  const Room query(query_length, mean_length_.at(score), deviation);
  const Room target(target_length, mean_length_.at(score), deviation);
  return query.mean * target.mean + spread(length_covariance_) * query.chance * target.chance;
}

// Every sequence loses the length of the best chance alignment, which in turn depends on what is left.
double ScoreStatistics::adjusted_area(const SearchSpace& space) const {
  const auto area = [&space](std::int64_t lost) {
    return static_cast<double>(space.query_length - lost) *
           static_cast<double>(space.database_letters - space.database_records * lost);
  };
  const auto least_area = static_cast<double>(std::max(space.query_length, space.database_letters)) / k_;
  const std::int64_t most = std::min(
      space.query_length, space.database_letters / std::max<std::int64_t>(space.database_records, 1));
  return area(last_where(0, most, [&](std::int64_t lost) {
    return area(lost) >= least_area &&
           static_cast<double>(lost) <= mean_length_.at(std::log(k_ * area(lost)) / lambda_);
  }));
}

double ScoreStatistics::evalue(std::int64_t score, const SearchSpace& space) const {
  if (alphabet_ == Alphabet::nucleotide) {
    return adjusted_area(space) * density(score);
  }
  const auto target_length = static_cast<double>(std::max<std::int64_t>(space.target_length, 1));
  const double area =
      corrected_area(static_cast<double>(score), static_cast<double>(space.query_length), target_length);
  return area * density(score) * (static_cast<double>(space.database_letters) / target_length);
}

double ScoreStatistics::least_evalue(std::int64_t score, std::int64_t query_length,
                                     std::int64_t database_letters) const {
  const auto letters = static_cast<double>(database_letters);
  const auto query = static_cast<double>(query_length);
  if (alphabet_ == Alphabet::nucleotide) {
    return std::min(query, 1 / k_) * letters * density(score);
  }
  // The area grows with the target, so from one of these lengths to twice that its share is at least this.
  // Beyond them the share has levelled off.
  constexpr int doublings = 16;
  double share = query;
  for (int step = 0; step < doublings; ++step) {
    const double length = std::ldexp(1.0, step);
    share = std::min(share, corrected_area(static_cast<double>(score), query, length) / (2 * length));
  }
  return share * letters * density(score);
}

std::int64_t ScoreStatistics::least_useful_score(double most, std::int64_t query_length,
                                                 std::int64_t database_letters) const {
  constexpr std::int64_t highest_floor = 1023;
  return 1 + last_where(0, highest_floor, [&](std::int64_t score) {
           return least_evalue(score, query_length, database_letters) > most;
         });
}

}  // namespace headrace::seq
