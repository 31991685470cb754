// An assignment problem whose costs are -log|a|, solved by shortest augmenting paths.
#include "linalg/order/matching.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <queue>
#include <utility>

namespace headrace::linalg {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr Index nobody = -1;

class Assignment {
 public:
  /// A zero has an infinite cost.
  Assignment(const Pattern& pattern, std::vector<double> costs)
      : pattern_(pattern),
        costs_(std::move(costs)),
        row_prices_(pattern.rows, infinity),
        column_prices_(pattern.rows, infinity),
        row_of_(pattern.rows, nobody),
        column_of_(pattern.rows, nobody),
        distances_(pattern.rows, infinity),
        reached_from_(pattern.rows, nobody) {}

  /// Sets prices under which no reduced cost is negative. False if a row or a column has only zeros.
  bool set_prices() {
    for (Offset entry = 0; entry < pattern_.entries(); ++entry) {
      double& price = column_prices_[pattern_.indices[entry]];
      price = std::min(price, costs_[entry]);
    }
    if (std::ranges::count(column_prices_, infinity) > 0) {
      return false;
    }
    for (Index row = 0; row < pattern_.rows; ++row) {
      for (Offset entry = pattern_.offsets[row]; entry < pattern_.offsets[row + 1]; ++entry) {
        row_prices_[row] =
            std::min(row_prices_[row], costs_[entry] - column_prices_[pattern_.indices[entry]]);
      }
    }
    return std::ranges::count(row_prices_, infinity) == 0;
  }

  /// Takes the entries that cost nothing, those of the diagonal first.
  void match_greedily() {
    for (const bool anywhere : {false, true}) {
      for (Index row = 0; row < pattern_.rows; ++row) {
        for (Offset entry = pattern_.offsets[row]; entry < pattern_.offsets[row + 1] && !is_matched(row);
             ++entry) {
          const Index column = pattern_.indices[entry];
          if ((anywhere || column == row) && row_of_[column] == nobody && reduced_cost(row, entry) == 0) {
            row_of_[column] = row;
            column_of_[row] = column;
          }
        }
      }
    }
  }

  bool is_matched(Index row) const { return column_of_[row] != nobody; }

  /// Matches one more row, by Dijkstra's search for the nearest free column. False if none can be reached.
  bool augment(Index start) {
    Queue queue;
    std::vector<Index> settled;
    Index free_column = nobody;
    relax(start, 0, queue, free_column);
    while (!queue.empty() && (free_column == nobody || queue.top().first < distances_[free_column])) {
      const auto [distance, column] = queue.top();
      queue.pop();
      if (distance == distances_[column]) {
        settled.push_back(column);
        relax(row_of_[column], distance, queue, free_column);
      }
    }
    if (free_column == nobody) {
      return false;
    }
    const double length = distances_[free_column];
    row_prices_[start] += length;
    for (const Index column : settled) {
      row_prices_[row_of_[column]] += length - distances_[column];
      column_prices_[column] -= length - distances_[column];
    }
    for (Index column = free_column; column != nobody;) {
      row_of_[column] = reached_from_[column];
      column = std::exchange(column_of_[reached_from_[column]], column);
    }
    for (const Index column : std::exchange(touched_, {})) {
      distances_[column] = infinity;
    }
    return true;
  }

  Matching result() const {
    Matching matching{row_of_, row_prices_};
    std::ranges::transform(row_prices_, column_prices_, matching.log_scales.begin(),
                           [](double row, double column) { return (row + column) / 2; });
    return matching;
  }

 private:
  using Reach = std::pair<double, Index>;
  using Queue = std::priority_queue<Reach, std::vector<Reach>, std::greater<>>;

  double reduced_cost(Index row, Offset entry) const {
    return std::max(0.0, costs_[entry] - column_prices_[pattern_.indices[entry]] - row_prices_[row]);
  }

  void relax(Index row, double so_far, Queue& queue, Index& free_column) {
    for (Offset entry = pattern_.offsets[row]; entry < pattern_.offsets[row + 1]; ++entry) {
      const Index column = pattern_.indices[entry];
      const double distance = so_far + reduced_cost(row, entry);
      if (distance >= distances_[column]) {
        continue;
      }
      touched_.push_back(column);
      distances_[column] = distance;
      reached_from_[column] = row;
      if (row_of_[column] != nobody) {
        queue.emplace(distance, column);
      } else if (free_column == nobody || distance < distances_[free_column]) {
        free_column = column;
      }
    }
  }

  Pattern pattern_;
  std::vector<double> costs_;
  std::vector<double> row_prices_;
  std::vector<double> column_prices_;
  std::vector<Index> row_of_;
  std::vector<Index> column_of_;
  std::vector<double> distances_;
  std::vector<Index> reached_from_;
  std::vector<Index> touched_;
};

}  // namespace

template <Real T>
std::optional<Matching> match_rows(const SparseView<T>& square, const Cancellation& cancellation) {
  std::vector<double> costs(square.values.size());
  std::ranges::transform(square.values, costs.begin(),
                         [](double value) { return -std::log(std::abs(value)); });
  Assignment assignment(square.pattern, std::move(costs));
  if (!assignment.set_prices()) {
    return std::nullopt;
  }
  assignment.match_greedily();
  for (Index row = 0; row < square.pattern.rows; ++row) {
    cancellation.throw_if_requested();
    if (!assignment.is_matched(row) && !assignment.augment(row)) {
      return std::nullopt;
    }
  }
  return assignment.result();
}

template std::optional<Matching> match_rows(const SparseView<float>&, const Cancellation&);
template std::optional<Matching> match_rows(const SparseView<double>&, const Cancellation&);

}  // namespace headrace::linalg
