// All queries read their lists together, in segments that grow fourfold. After each, a query's last row so
// far tells how deep it need go at most. It is done if it is that deep already, and scans if reading on would
// cost more.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "headrace/core/sort.hpp"
#include "headrace/kernel/dispatch.hpp"
#include "mining/screen/shortlists.hpp"
#include "mining/topk/kernels.hpp"

namespace headrace::mining {
namespace {

/// Of a row that is read through a list, over one that is scanned.
constexpr std::int64_t reading_cost = 16;

std::vector<double> checked_weights(Context& context, const Matrix& weights, std::int64_t columns) {
  if (weights.columns != columns) {
    throw InputError(
        fmt::format("a query has {} weights, and the table {} columns", weights.columns, columns));
  }
  std::vector<std::int64_t> rows(weights.rows);
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<double> values = rows_at(context, weights, rows);
  for (const std::int64_t row : rows) {
    const std::span<const double> own(&values[row * columns], columns);
    if (!std::ranges::all_of(own, [](double weight) { return std::abs(weight) <= 1e70; }) ||
        std::ranges::count(own, 0) == columns) {
      throw InputError(fmt::format("the weights of query {} must be finite, and not all 0", row));
    }
  }
  return values;
}

}  // namespace

class TopkIndex::State {
 public:
  State(Context& context, const Matrix& table, std::int64_t queries) : context_(&context), queries_(queries) {
    check_shape(table, "the table");
    const double values = static_cast<double>(table.rows) * static_cast<double>(table.columns);
    executor_ = &choose(context, table.memory,
                        {values * std::min(static_cast<double>(queries) * 2e-10, 1e-7), values * 1e-9});
    const Sheet sheet(context, *executor_, table, 0, table.rows, {"the table"});
    values_ = {*executor_, table.rows * table.columns};
    kernel::dispatch(*executor_,
                     [&](auto& device) { widen(device, sheet.operand().matrix, values_.data()); });
    lists_ = {static_cast<int>(table.rows), static_cast<int>(table.columns), values_.data()};
  }

  TopkResult query(const Matrix& weights, const TopkOptions& options) {
    if (options.count < 1 || options.count > lists_.rows) {
      throw InputError(
          fmt::format("K is {}, and must be from 1 to the table's {} rows", options.count, lists_.rows));
    }
    const std::vector<double> all = checked_weights(*context_, weights, lists_.columns);
    // Sorting costs as much as some hundred scans.
    const bool reads = options.algorithm == TopkAlgorithm::automatic
                           ? order_.size() > 0 || std::max(queries_, weights.rows) >= 300
                           : options.algorithm == TopkAlgorithm::threshold;
    if (reads && order_.size() == 0) {
      sort_columns();
    }
    const std::int64_t usual_finds = 16 * options.count + 64 + lists_.columns;
    Finds finds(*executor_, std::min<std::int64_t>(weights.rows, 16384) * usual_finds);
    const std::int64_t batch = std::max<std::int64_t>(finds.capacity() / usual_finds, 1);
    TopkResult result{{executor_->device(), options.count}};
    for (std::int64_t first = 0; first < weights.rows; first += batch) {
      context_->checkpoint("ranking", static_cast<double>(first) / static_cast<double>(weights.rows));
      answer(view_of(all).subview(first * lists_.columns,
                                  std::min(batch, weights.rows - first) * lists_.columns),
             options, reads, finds, result);
    }
    std::ranges::for_each(result.values, [](double& value) { value = 0 - value; });
    result.checked = finds.total();
    return result;
  }

 private:
  void sort_columns() {
    Buffer<std::int32_t> order(*executor_, values_.size());
    places_ = {*executor_, values_.size()};
    Buffer<double> keys(*executor_, lists_.rows);
    lists_.order = order.data();
    lists_.places = places_.data();
    for (int column = 0; column < lists_.columns; ++column) {
      context_->checkpoint("sorting", static_cast<double>(column) / lists_.columns);
      const View<std::int32_t> rows = order.view().subview(column * keys.size(), keys.size());
      kernel::dispatch(*executor_, [&](auto& device) {
        list_column(device, lists_, column, keys.data(), rows.data());
        sort_pairs<double, std::int32_t>(device, keys.view(), rows, keys.view(), rows,
                                         {.order = Order::descending});
        note_places(device, lists_, column, places_.data());
      });
    }
    order_ = std::move(order);
  }

  void answer(View<const double> own_weights, const TopkOptions& options, bool reads, Finds& finds,
              TopkResult& result) {
    Executor& executor = *executor_;
    const auto count = static_cast<int>(own_weights.size() / lists_.columns);
    const Buffer<double> weights(executor, own_weights);
    Shortlists best(executor, count, options.count);
    Buffer<std::int32_t> depths(executor, count);
    Buffer<std::int32_t> needed(executor, count);
    Buffer<std::int32_t> active(executor, count);
    depths.fill_bytes(0);
    TopkJob job{.lists = lists_,
                .queries = {options.score, weights.data(), {}, depths.data(), best.heaps()},
                .losses = finds.values(),
                .needed = needed.data()};
    const auto step = [&](TopkJob::Step kind) {
      job.step = kind;
      kernel::dispatch(executor, [&](auto& device) { take(device, job); });
    };
    const auto sweep = [&](TopkJob::Step kind, const std::vector<std::int32_t>& queries, int begin, int end,
                           std::int64_t width) {
      active.upload(view_of(queries));
      job.queries.active = active.view().subview(0, std::ssize(queries));
      finds.sweep(
          begin, end, width,
          [&](int first, int last, View<Candidate> room, std::int64_t* found) {
            std::tie(job.begin, job.end, job.found, job.count) = std::tie(first, last, room, found);
            step(kind);
          },
          [&](View<Candidate> found, int /*end*/) { best.offer(finds, found); });
    };

    std::vector<std::int32_t> reading(count);
    std::iota(reading.begin(), reading.end(), 0);
    std::vector<std::int32_t> scanning = reads ? std::vector<std::int32_t>() : std::exchange(reading, {});
    const std::int64_t break_even = options.algorithm == TopkAlgorithm::threshold
                                        ? INT64_MAX / 2
                                        : lists_.rows / (reading_cost * lists_.columns);
    std::vector<std::int64_t> reached(count, lists_.rows);
    std::int64_t farthest = lists_.rows;
    for (std::int64_t depth = 0; !reading.empty();) {
      const std::int64_t next = std::min(std::max(4 * depth, options.count), farthest);
      sweep(TopkJob::Step::read, reading, static_cast<int>(depth), static_cast<int>(next), next);
      step(TopkJob::Step::judge);
      depth = next;
      const std::vector<std::int32_t> needs = needed.download();
      farthest = 0;
      const std::vector<std::int32_t> asked = std::exchange(reading, {});
      for (std::size_t place = 0; place < asked.size(); ++place) {
        // The need is only a bound, which falls as the rows get better. So a little is risked on reading
        // further.
        if (needs[place] <= depth) {
          reached[asked[place]] = depth;
        } else if (needs[place] - depth < break_even || 4 * depth < break_even / 16) {
          reading.push_back(asked[place]);
          farthest = std::max<std::int64_t>(farthest, needs[place]);
        } else {
          scanning.push_back(asked[place]);
        }
      }
    }
    if (!scanning.empty()) {
      sweep(TopkJob::Step::scan, scanning, 0, lists_.rows, reads ? 1 << 18 : 2 * options.count + 32);
    }
    best.append_to(result);
    result.depths.insert(result.depths.end(), reached.begin(), reached.end());
  }

  Context* context_;
  Executor* executor_ = nullptr;
  std::int64_t queries_;
  Buffer<double> values_;
  Buffer<std::int32_t> order_;
  Buffer<std::int32_t> places_;
  SortedLists lists_{};
};

TopkIndex::TopkIndex(Context& context, const Matrix& table, std::int64_t queries)
    : state_(std::make_unique<State>(context, table, queries)) {}
TopkIndex::TopkIndex(TopkIndex&&) noexcept = default;
TopkIndex& TopkIndex::operator=(TopkIndex&&) noexcept = default;
TopkIndex::~TopkIndex() = default;

TopkResult TopkIndex::query(const Matrix& weights, const TopkOptions& options) {
  return state_->query(weights, options);
}

}  // namespace headrace::mining
