// The best rows of a table by a monotone score. A tie goes to the lower row.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "headrace/mining/knn.hpp"

namespace headrace::mining {

/// Of each value times its column's weight. The least and the greatest leave out the columns whose weight is
/// 0.
enum class Score : std::uint8_t { sum, least, greatest };

/// `automatic` begins with Fagin's threshold algorithm, and scans for the queries that would read too far.
enum class TopkAlgorithm : std::uint8_t { automatic, threshold, scan };

struct TopkOptions {
  std::int64_t count = 10;
  Score score = Score::sum;
  TopkAlgorithm algorithm = TopkAlgorithm::automatic;
};

struct TopkResult : Ranking {
  /// For each query, how far it read each sorted list. It is the number of rows if it scanned.
  std::vector<std::int64_t> depths{};
};

/// A table on a device, whose columns are sorted when a query first needs that. It must not outlive its
/// context.
class TopkIndex {
 public:
  /// `queries` is a guess at how many there will be, by which a device is chosen.
  TopkIndex(Context& context, const Matrix& table, std::int64_t queries = 1000);
  TopkIndex(TopkIndex&&) noexcept;
  TopkIndex& operator=(TopkIndex&&) noexcept;
  ~TopkIndex();

  /// The weights are on the host, with a row for each query. They may be negative.
  TopkResult query(const Matrix& weights, const TopkOptions& options = {});

 private:
  class State;
  std::unique_ptr<State> state_;
};

inline TopkResult topk(Context& context, const Matrix& table, const Matrix& weights,
                       const TopkOptions& options = {}) {
  return TopkIndex(context, table, weights.rows).query(weights, options);
}

}  // namespace headrace::mining
