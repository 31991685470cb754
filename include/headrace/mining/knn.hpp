// The nearest rows by double precision. A tie goes to the lower row.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "headrace/core/context.hpp"
#include "headrace/mining/table.hpp"

namespace headrace::mining {

/// `cosine` is 1 less the cosine, which for a row of zeros is 0. Of `inner_product` the greatest are nearest.
enum class Metric : std::uint8_t { l2, cosine, inner_product };

struct KnnOptions {
  std::int64_t neighbours = 10;
  Metric metric = Metric::l2;
  bool exclude_self = false;  ///< Query `i` is not given row `i`.
};

/// For each query its best rows, from the best on.
struct Ranking {
  Device device = Device::cpu();
  std::int64_t count = 0;  ///< For each query.
  std::vector<std::int64_t> rows{};
  std::vector<double> values{};  ///< Distances are not squared.
  std::int64_t checked = 0;      ///< How many pairs were computed in full.
};

Ranking knn(Context& context, const Matrix& base, const Matrix& queries, const KnnOptions& options = {});

/// For each query the commonest class of its neighbours. A tie goes to the lower class, as in scikit-learn.
std::vector<std::int32_t> vote(const Ranking& neighbours, std::span<const std::int32_t> classes);

}  // namespace headrace::mining
