#include "mining/reference.hpp"

#include <numeric>
#include <random>

namespace headrace::mining {
namespace {

double loss_of(Metric metric, const Matrix& one, std::int64_t row, const Matrix& other,
               std::int64_t other_row) {
  double apart = 0;
  double product = 0;
  std::array<double, 2> squares{};
  for (std::int64_t column = 0; column < one.columns; ++column) {
    const double a = one.at(row, column);
    const double b = other.at(other_row, column);
    apart += (a - b) * (a - b);
    product += a * b;
    squares = {squares[0] + a * a, squares[1] + b * b};
  }
  return metric == Metric::l2              ? apart
         : metric == Metric::inner_product ? -product
         : product == 0                    ? 1
                                           : 1 - product / std::sqrt(squares[0]) / std::sqrt(squares[1]);
}

}  // namespace

Table random_table(std::int64_t rows, std::int64_t columns, int levels, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  std::vector<double> values(rows * columns);
  for (std::int64_t place = 0; place < rows * columns; ++place) {
    values[place] =
        levels > 0 ? static_cast<double>(random() % levels)
                   : normal(random) +
                         3 * std::sin(static_cast<double>((place / columns % 7 + 1) * (place % columns + 1)));
  }
  return {rows, columns, std::move(values)};
}

Ranking reference_ranking(std::int64_t queries, std::int64_t rows, std::int64_t count,
                          const std::function<double(std::int64_t, std::int64_t)>& loss) {
  Ranking ranking{.count = count};
  std::vector<std::pair<double, std::int64_t>> all(rows);
  for (std::int64_t query = 0; query < queries; ++query) {
    for (std::int64_t row = 0; row < rows; ++row) {
      all[row] = {loss(query, row), row};
    }
    std::partial_sort(all.begin(), all.begin() + count, all.end());
    for (const auto& [value, row] : std::span(all).first(count)) {
      ranking.rows.push_back(row);
      ranking.values.push_back(value);
    }
  }
  return ranking;
}

Ranking reference_knn(const Matrix& base, const Matrix& queries, const KnnOptions& options) {
  return reference_ranking(
      queries.rows, base.rows, options.neighbours, [&](std::int64_t query, std::int64_t row) {
        return options.exclude_self && query == row ? HUGE_VAL
                                                    : loss_of(options.metric, queries, query, base, row);
      });
}

KmeansResult reference_kmeans(const Matrix& rows, int clusters) {
  KmeansResult result;
  const std::int64_t columns = rows.columns;
  result.centres.resize(clusters * columns);
  for (std::int64_t place = 0; place < clusters * columns; ++place) {
    result.centres[place] = rows.at(place / columns, place % columns);
  }
  for (result.iterations = 1;; ++result.iterations) {
    const Ranking nearest = reference_knn({result.centres.data(), clusters, columns}, rows, {1});
    if (std::ranges::equal(nearest.rows, result.labels)) {
      result.inertia = std::accumulate(nearest.values.begin(), nearest.values.end(), 0.0);
      return result;
    }
    result.labels.assign(nearest.rows.begin(), nearest.rows.end());
    result.sizes.assign(clusters, 0);
    std::ranges::fill(result.centres, 0);
    for (std::int64_t row = 0; row < rows.rows; ++row) {
      ++result.sizes[result.labels[row]];
      for (std::int64_t column = 0; column < columns; ++column) {
        result.centres[result.labels[row] * columns + column] += rows.at(row, column);
      }
    }
    for (std::int64_t place = 0; place < clusters * columns; ++place) {
      result.centres[place] /= static_cast<double>(result.sizes[place / columns]);
    }
  }
}

double reference_r(const Matrix& rows, std::int64_t one, std::int64_t other) {
  std::vector<std::array<double, 2>> both;
  both.reserve(rows.columns);
  std::array<double, 2> sums{};
  for (std::int64_t column = 0; column < rows.columns; ++column) {
    if (!std::isnan(rows.at(one, column) + rows.at(other, column))) {
      both.push_back({rows.at(one, column), rows.at(other, column)});
      sums = {sums[0] + both.back()[0], sums[1] + both.back()[1]};
    }
  }
  std::array<double, 3> moments{};
  for (const auto& [first, second] : both) {
    const double a = first - sums[0] / static_cast<double>(both.size());
    const double b = second - sums[1] / static_cast<double>(both.size());
    moments = {moments[0] + a * b, moments[1] + a * a, moments[2] + b * b};
  }
  return moments[0] / std::sqrt(moments[1] * moments[2]);
}

std::map<std::vector<Item>, std::int64_t> reference_itemsets(const Baskets& baskets,
                                                             const ItemsetOptions& options) {
  const auto items = static_cast<Item>(baskets.names.size());
  std::vector<std::int64_t> counts(1 << items);
  for (std::int64_t basket = 0; basket < baskets.size(); ++basket) {
    unsigned all = 0;
    for (const Item item : baskets[basket]) {
      all |= 1U << item;
    }
    for (unsigned some = all; some != 0; some = (some - 1) & all) {
      ++counts[some];
    }
  }
  std::map<std::vector<Item>, std::int64_t> found;
  for (unsigned set = 1; set < counts.size(); ++set) {
    std::vector<Item> members;
    std::int64_t best_superset = 0;
    for (Item item = 0; item < items; ++item) {
      if ((set >> item & 1) != 0) {
        members.push_back(item);
      } else {
        best_superset = std::max(best_superset, counts[set | 1U << item]);
      }
    }
    const bool is_kept = options.kept == Kept::frequent ||
                         best_superset < (options.kept == Kept::closed ? counts[set] : options.min_count);
    if (counts[set] >= options.min_count && is_kept &&
        (options.max_length == 0 || std::ssize(members) <= options.max_length)) {
      found[members] = counts[set];
    }
  }
  return found;
}

}  // namespace headrace::mining
