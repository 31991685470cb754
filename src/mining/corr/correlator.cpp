#include "mining/corr/correlator.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "headrace/kernel/dispatch.hpp"
#include "mining/screen/moves.hpp"

namespace headrace::mining {
namespace {

/// |g| has a column's bias on the wrong side for half the pairs.
float margin_for(Executor& executor, const Coarse& columns) {
  Buffer<std::int32_t> bits(executor, 1);
  bits.fill_bytes(0);
  kernel::dispatch(executor, [&](auto& device) { find_slack(device, columns, bits.data()); });
  return 1.001F * std::bit_cast<float>(bits.download()[0]);
}

/// Thrown through the sweep.
struct Enough : std::exception {};

}  // namespace

Correlator::Correlator(Context& context, Executor& executor, const Matrix& table, bool allows_nan)
    : space_(context, executor, table, Measure::correlation),
      slabs_(context, executor, space_, table, {"the table", true, allows_nan}, false),
      allows_nan_(allows_nan) {
  slabs_[0];
}

void Correlator::search(Context& context, Executor& executor, Search& search,
                        const std::function<bool(std::vector<Pair>&)>& take) {
  const Sheet sheet(context, executor, search.rows, 0, search.rows.rows, {"the table", true, allows_nan_});
  const Packed packed(executor, space_, sheet.operand(), {});
  Finds finds(executor, std::min<std::int64_t>(
                            search.rows.rows * slabs_.rows_each(),
                            std::max<std::int64_t>(search.rows.rows, executor.on_gpu() ? 1 << 24 : 1 << 18)));
  if (finds.capacity() < search.rows.rows) {
    throw MemoryError("there is too little memory for the candidates of a tile");
  }
  Buffer<float> thresholds(executor, sheet.size());
  for (std::int64_t number = search.first_column / slabs_.rows_each(); number < slabs_.count(); ++number) {
    const Slabs::Slab& slab = slabs_[number];
    const float margin = search.absolute ? margin_for(executor, slab.packed.coarse()) : 0;
    const auto tighten = [&] {
      kernel::dispatch(executor, [&](auto& device) {
        set_thresholds(device, packed.coarse(), search.least, margin, thresholds.data());
      });
    };
    const auto deliver = [&](View<Candidate> found, int /*end*/) {
      HostArray<Candidate> places(context, found, sheet.operand().matrix.memory);
      HostArray<double> values(context, {finds.values(), found.size()}, sheet.operand().matrix.memory);
      const View<Candidate> rows = places.fetched();
      const View<double> correlations = values.fetched();
      std::vector<Pair> pairs;
      pairs.reserve(found.size());
      for (std::int64_t place = 0; place < found.size(); ++place) {
        pairs.push_back({rows[place].row, static_cast<std::int32_t>(rows[place].column + slab.sheet.first()),
                         correlations[place]});
      }
      if (!take(pairs)) {
        throw Enough();
      }
      tighten();
    };
    tighten();
    try {
      finds.screen({Measure::correlation, sheet.operand(), &packed.coarse(), nullptr, &slab,
                    thresholds.data(), search.absolute, true},
                   static_cast<int>(std::max<std::int64_t>(search.first_column - slab.sheet.first(), 0)),
                   search.begins_narrow ? 256 : INT32_MAX, deliver);
    } catch (const Enough&) {
      return;
    }
  }
}

void rank(std::span<double> values) {
  std::vector<std::pair<double, std::size_t>> sorted;
  for (std::size_t place = 0; place < values.size(); ++place) {
    if (!std::isnan(values[place])) {
      sorted.emplace_back(values[place], place);
    }
  }
  std::ranges::sort(sorted, {}, [](const auto& each) { return each.first; });
  for (std::size_t first = 0, end = 0; first < sorted.size(); first = end) {
    while (end < sorted.size() && sorted[end].first == sorted[first].first) {
      ++end;
    }
    for (std::size_t place = first; place < end; ++place) {
      values[sorted[place].second] = static_cast<double>(first + end + 1) / 2;
    }
  }
}

double pairwise_r(const Matrix& table, const Pair& pair, Method method) {
  std::array<std::vector<double>, 2> both;
  for (std::int64_t column = 0; column < table.columns; ++column) {
    if (!std::isnan(table.at(pair.first, column) + table.at(pair.second, column))) {
      both[0].push_back(table.at(pair.first, column));
      both[1].push_back(table.at(pair.second, column));
    }
  }
  for (std::vector<double>& values : both) {
    if (values.empty() || std::ranges::min(values) == std::ranges::max(values)) {
      return NAN;
    }
    if (method == Method::spearman) {
      rank(values);
    }
    const double mean =
        std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
    std::ranges::for_each(values, [&](double& value) { value -= mean; });
  }
  const auto dot = [&](int one, int other) {
    return std::inner_product(both[one].begin(), both[one].end(), both[other].begin(), 0.0);
  };
  return std::clamp(dot(0, 1) / std::sqrt(dot(0, 0) * dot(1, 1)), -1.0, 1.0);
}

}  // namespace headrace::mining
