// Which ends are matches.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "headrace/seq/find.hpp"
#include "seq/match/engine.hpp"

namespace headrace::seq::finding {

/// A lower distance more than so many ends before an end has no say in whether that is a minimum. Without a
/// limit, a chunk could depend on any amount of text before it.
inline constexpr std::int32_t longest_shoulder = 64;

/// Of occurrences in order, keeps those with no errors, and the last of each run of equal distances between
/// higher ones.
void keep_minima(std::vector<match::Occurrence>& occurrences);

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
