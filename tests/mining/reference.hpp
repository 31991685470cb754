// Serial references that are simple enough to trust by reading, and the tests' tables.
#pragma once

#include <gmock/gmock.h>

#include <map>

#include "headrace/mining/corr.hpp"
#include "headrace/mining/itemsets.hpp"
#include "headrace/mining/kmeans.hpp"
#include "headrace/mining/knn.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace headrace::mining {

/// Whole numbers from 0 to below `levels`, so that there are ties, or for 0 normal deviates about a few
/// centres.
Table random_table(std::int64_t rows, std::int64_t columns, int levels, unsigned seed = 1);
inline std::vector<double>& values_of(Table& table) {
  return std::get<std::vector<double>>(table.values);
}

/// The rows of least loss for each query, with ties to the lower.
Ranking reference_ranking(std::int64_t queries, std::int64_t rows, std::int64_t count,
                          const std::function<double(std::int64_t query, std::int64_t row)>& loss);
Ranking reference_knn(const Matrix& base, const Matrix& queries, const KnnOptions& options);
/// From the first rows. No cluster may become empty.
KmeansResult reference_kmeans(const Matrix& rows, int clusters);
/// Pearson's, over the columns that both have.
double reference_r(const Matrix& rows, std::int64_t one, std::int64_t other);
/// Of up to 16 items.
std::map<std::vector<Item>, std::int64_t> reference_itemsets(const Baskets& baskets,
                                                             const ItemsetOptions& options);

}  // namespace headrace::mining
