// The base is shuffled, and screened in stretches that grow fourfold. After each, the exact distance of a
// query's last neighbour so far is its threshold for the next. So a stretch has about three times as many
// candidates as are wanted.
#include "headrace/mining/knn.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "headrace/kernel/dispatch.hpp"
#include "mining/screen/shortlists.hpp"

namespace headrace::mining {
namespace {

void check(const Matrix& base, const Matrix& queries, const KnnOptions& options) {
  check_shape(base, "the base");
  if (queries.rows != 0) {
    check_shape(queries, "the table of queries");
  }
  if (queries.columns != base.columns) {
    throw InputError(
        fmt::format("the queries have {} columns, and the base has {}", queries.columns, base.columns));
  }
  const std::int64_t most = base.rows - (options.exclude_self ? 1 : 0);
  if (options.neighbours < 1 || options.neighbours > most) {
    throw InputError(fmt::format("K is {}, and must be from 1 to the {} rows of the base{}",
                                 options.neighbours, most,
                                 options.exclude_self ? " beside the query itself" : ""));
  }
}

}  // namespace

Ranking knn(Context& context, const Matrix& base, const Matrix& queries, const KnnOptions& options) {
  check(base, queries, options);
  const double pairs = static_cast<double>(base.rows) * static_cast<double>(queries.rows + 200);
  const auto columns = static_cast<double>(base.columns);
  Executor& executor =
      choose(context, std::max(base.memory, queries.memory),
             {pairs * (columns + 8) * 1.5e-11,
              pairs * (columns + 32) * 1e-14 + static_cast<double>(base.rows) * columns * 3e-10});
  const auto measure = static_cast<Measure>(options.metric);
  const std::int64_t wanted = options.neighbours;
  const Space space(context, executor, base, measure);
  const std::int64_t usual_finds = 16 * wanted + 256;
  Finds finds(executor, std::min<std::int64_t>(queries.rows, executor.on_gpu() ? 65536 : 4096) * usual_finds);
  Slabs slabs(context, executor, space, base, {"the base"}, true);
  const std::int64_t batch = std::max<std::int64_t>(
      std::min(finds.capacity() / usual_finds,
               executor.available_memory() / 8 / (bytes_for_row(executor, queries) + 16 * wanted)),
      1);

  Ranking result{executor.device(), wanted};
  result.rows.reserve(queries.rows * wanted);
  result.values.reserve(queries.rows * wanted);
  for (std::int64_t first = 0; first < queries.rows; first += batch) {
    const Sheet sheet(context, executor, queries, first, std::min(batch, queries.rows - first),
                      {"the queries"});
    const Packed packed(executor, space, sheet.operand(), {.are_queries = true});
    Shortlists best(executor, sheet.size(), wanted);
    Buffer<float> thresholds(executor, sheet.size());
    const auto tighten = [&] {
      kernel::dispatch(executor, [&](auto& device) {
        set_thresholds(device, best.heaps(), packed.coarse(), thresholds.data());
      });
    };
    tighten();
    for (std::int64_t number = 0; number < slabs.count(); ++number) {
      const Slabs::Slab& slab = slabs[number];
      finds.screen({measure, sheet.operand(), &packed.coarse(), nullptr, &slab, thresholds.data()}, 0,
                   2 * wanted + 12, [&](View<Candidate> found, int end) {
                     best.offer(finds, found, slab.sheet.first(), options.exclude_self ? first : no_self);
                     tighten();
                     const double share =
                         static_cast<double>(slab.sheet.first() + end) / static_cast<double>(base.rows);
                     context.checkpoint("searching", (static_cast<double>(first) + share * sheet.size()) /
                                                         static_cast<double>(queries.rows));
                   });
    }
    best.append_to(result);
  }
  for (double& value : result.values) {
    value = measure == Measure::l2 ? std::sqrt(value) : measure == Measure::inner_product ? 0 - value : value;
  }
  result.checked = finds.total();
  return result;
}

std::vector<std::int32_t> vote(const Ranking& neighbours, std::span<const std::int32_t> classes) {
  if (std::ranges::any_of(neighbours.rows, [&](std::int64_t row) { return row >= std::ssize(classes); })) {
    throw InputError("each row of the base needs a class");
  }
  std::vector<std::int32_t> chosen;
  std::vector<std::int32_t> ballots(neighbours.count);
  for (auto first = neighbours.rows.begin(); first != neighbours.rows.end(); first += neighbours.count) {
    std::transform(first, first + neighbours.count, ballots.begin(),
                   [&](std::int64_t row) { return classes[row]; });
    std::ranges::sort(ballots);
    chosen.push_back(*std::ranges::max_element(
        ballots, {}, [&](std::int32_t each) { return std::ranges::equal_range(ballots, each).size(); }));
  }
  return chosen;
}

}  // namespace headrace::mining
