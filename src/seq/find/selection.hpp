// Which ends are matches.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "headrace/seq/find.hpp"
#include "seq/find/probes.hpp"

namespace headrace::seq::finding {

/// Of occurrences in order, keeps those with no errors, and the last of each run of equal distances between
/// higher ones. What lies more than the probe's length before an end counts as higher.
void keep_minima(std::vector<match::Occurrence>& occurrences, const Probes& probes);

/// The least distance of each pattern in one record.
class LeastDistances {
 public:
  explicit LeastDistances(std::size_t patterns) : least_(patterns, none) {}

  void note(const Match& match);
  bool is_least(const Match& match) const { return match.distance == least_[match.pattern]; }
  /// For the next record.
  void forget();

  /// Of matches in order of their records, keeps the best of each record.
  void keep_best(std::vector<Match>& matches);

 private:
  static constexpr std::int32_t none = INT32_MAX;

  std::vector<std::int32_t> least_;
  std::vector<std::int32_t> noted_;
};

}  // namespace headrace::seq::finding
