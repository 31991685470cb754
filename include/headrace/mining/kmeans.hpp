// Lloyd's algorithm. Distances are those of double precision, and a tie goes to the lower centre.
#pragma once

#include <cstdint>
#include <vector>

#include "headrace/core/context.hpp"
#include "headrace/io/figure.hpp"
#include "headrace/mining/table.hpp"

namespace headrace::mining {

/// `plus_plus` is greedy k-means++, on a sample if there are more than 65,536 rows and 64 for each centre.
/// `random_rows` takes different rows of that sample, by their weights.
enum class Start : std::uint8_t { plus_plus, first_rows, given, random_rows };

constexpr bool is_drawn(Start start) {
  return start == Start::plus_plus || start == Start::random_rows;
}

struct KmeansOptions {
  std::int64_t clusters = 8;
  Start start = Start::plus_plus;
  std::vector<double> centres{};  ///< Those that are given.
  std::vector<double> weights{};  ///< Of the rows. There may be none.
  int restarts = 1;               ///< Of a start that is drawn. The least inertia wins.
  int max_iterations = 300;       ///< At 0 the rows are only assigned.
  /// It also ends when the centres' squared moves add up to this share of the columns' mean variance.
  double tolerance = 0;
  std::uint64_t seed = 0;
};

struct KmeansResult {
  Device device = Device::cpu();
  std::vector<double> centres{};
  std::vector<std::int32_t> labels{};
  std::vector<std::int64_t> sizes{};  ///< One is 0 only if there are too few different rows.
  double inertia = 0;
  int iterations = 0;  ///< With the last, which changes nothing.
  bool converged = false;
};

/// An empty cluster takes the row that is farthest from its centre, as in scikit-learn.
KmeansResult kmeans(Context& context, const Matrix& rows, const KmeansOptions& options);

/// The rows, which are on the host, on their two principal components.
io::Figure draw_clusters(const Matrix& rows, const KmeansResult& result);

}  // namespace headrace::mining
