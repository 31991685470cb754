// Results go to Python as tuples of NumPy's arrays, in the order of their classes' fields.
#include <nanobind/nanobind.h>

#include "frame/array.hpp"
#include "frame/keywords.hpp"
#include "frame/results.hpp"
#include "frame/session.hpp"
#include "headrace/mining/canopy.hpp"
#include "headrace/mining/corr.hpp"
#include "headrace/mining/itemsets.hpp"
#include "headrace/mining/kmeans.hpp"
#include "headrace/mining/topk.hpp"

namespace headrace::python {
namespace {

using mining::Matrix;

Matrix matrix_of(const Array& array) {
  return array.holds<float>()
             ? Matrix(array.view<float>().data(), array.extent(0), array.extent(1), array.memory())
             : Matrix(array.view<double>().data(), array.extent(0), array.extent(1), array.memory());
}

/// For work on each row with so many others.
double seconds_for(const Matrix& rows, double others) {
  return 1e-9 * static_cast<double>(rows.rows) * static_cast<double>(rows.columns + 8) * (others + 8);
}

template <class T>
std::vector<T> copy_of(nb::handle given) {
  if (given.is_none()) {
    return {};
  }
  const Array array(given, false);
  return {array.view<T>().begin(), array.view<T>().end()};
}

std::vector<std::string> texts_of(nb::handle list) {
  std::vector<std::string> texts;
  texts.reserve(nb::len(list));
  for (const nb::handle text : list) {
    texts.emplace_back(text_of(text));
  }
  return texts;
}

std::optional<bool> flag_if_given(const Keywords& keywords, const char* name) {
  return keywords.has(name) ? std::optional(keywords.flag(name)) : std::nullopt;
}

nb::tuple read_table(Session& session, const nb::dict& arguments) {
  using enum mining::Missing;
  const Keywords keywords(arguments);
  const mining::TableOptions options{
      texts_of(arguments["columns"]), flag_if_given(keywords, "header"), flag_if_given(keywords, "row_names"),
      keywords.choice<mining::Missing>("missing", {{"error", refuse}, {"drop", drop}, {"keep", keep}})};
  const std::string path = keywords.path("path");
  mining::Table table;
  session.run(Session::unknown_seconds, [&](Context& context) {
    table = mining::read_table(path, options, context.options().cancellation);
  });
  return nb::make_tuple(
      std::visit([&](auto& values) { return to_array(std::move(values), table.columns); }, table.values),
      to_list(table.row_names), to_list(table.column_names), to_array(table.dropped), to_list(table.notes));
}

nb::tuple kmeans(Session& session, const Array& array, const nb::dict& arguments) {
  using enum mining::Start;
  const Keywords keywords(arguments);
  const bool is_named = keywords.is_text("init");
  const mining::KmeansOptions options{keywords.count("k", 1),
                                      is_named
                                          ? keywords.choice<mining::Start>("init", {{"kmeans++", plus_plus},
                                                                                    {"k-means++", plus_plus},
                                                                                    {"random", random_rows},
                                                                                    {"first", first_rows}})
                                          : given,
                                      is_named ? std::vector<double>() : copy_of<double>(arguments["init"]),
                                      copy_of<double>(arguments["weights"]),
                                      keywords.count("restarts", 1),
                                      keywords.count("max_iter", 0),
                                      keywords.number("tol"),
                                      static_cast<std::uint64_t>(keywords.integer("seed", 0, INT64_MAX))};
  const Matrix rows = matrix_of(array);
  mining::KmeansResult result;
  session.run(seconds_for(rows, static_cast<double>(options.clusters)) * options.restarts *
                  (options.max_iterations + 1.0),
              [&](Context& context) { result = mining::kmeans(context, rows, options); });
  return nb::make_tuple(to_array(std::move(result.labels)), to_array(std::move(result.centres), rows.columns),
                        to_array(std::move(result.sizes)), result.inertia, result.iterations,
                        result.converged);
}

nb::tuple to_tuple(mining::Ranking& ranking) {
  return nb::make_tuple(to_array(std::move(ranking.values), ranking.count),
                        to_array(std::move(ranking.rows), ranking.count));
}

nb::tuple knn(Session& session, const Array& base, const Array& queries, const nb::dict& arguments) {
  using enum mining::Metric;
  const Keywords keywords(arguments);
  const mining::KnnOptions options{
      keywords.count("k", 1),
      keywords.choice<mining::Metric>(
          "metric", {{"l2", l2}, {"euclidean", l2}, {"cosine", cosine}, {"ip", inner_product}}),
      keywords.flag("exclude_self")};
  mining::Ranking found;
  session.run(seconds_for(matrix_of(base), static_cast<double>(queries.extent(0))), [&](Context& context) {
    found = mining::knn(context, matrix_of(base), matrix_of(queries), options);
  });
  return to_tuple(found);
}

nb::tuple topk(Session& session, const Array& table, const Array& weights, const nb::dict& arguments) {
  using enum mining::Score;
  using enum mining::TopkAlgorithm;
  const Keywords keywords(arguments);
  const mining::TopkOptions options{
      keywords.count("k", 1),
      keywords.choice<mining::Score>("score", {{"sum", sum}, {"min", least}, {"max", greatest}}),
      keywords.choice<mining::TopkAlgorithm>(
          "algorithm", {{"auto", automatic}, {"threshold", threshold}, {"scan", scan}})};
  mining::TopkResult found;
  session.run(seconds_for(matrix_of(table), static_cast<double>(weights.extent(0))), [&](Context& context) {
    found = mining::topk(context, matrix_of(table), matrix_of(weights), options);
  });
  return to_tuple(found);
}

mining::CorrOptions corr_options(const Keywords& keywords) {
  using enum mining::Method;
  return {.method = keywords.choice<mining::Method>("method", {{"pearson", pearson}, {"spearman", spearman}}),
          .pairwise = keywords.choice<bool>("missing", {{"error", false}, {"pairwise", true}})};
}

nb::tuple corr(Session& session, const Array& array, const nb::dict& arguments) {
  const Keywords keywords(arguments);
  mining::CorrOptions options = corr_options(keywords);
  options.min_r = keywords.number_if_given("min_r").value_or(-1);
  options.absolute = keywords.flag("absolute");
  options.top = keywords.has("top") ? keywords.count("top", 1) : 0;
  const Matrix rows = matrix_of(array);
  std::vector<std::int32_t> pairs;
  std::vector<double> r;
  std::vector<double> p;
  std::vector<double> q;
  mining::CorrReport report;
  session.run(seconds_for(rows, 100 * static_cast<double>(rows.rows)), [&](Context& context) {
    pairs = {};
    r = p = {};
    report = mining::corr(context, rows, options, [&](std::span<const mining::Pair> some) {
      for (const mining::Pair& pair : some) {
        pairs.insert(pairs.end(), {pair.first, pair.second});
        r.push_back(pair.r);
        p.push_back(mining::p_value(pair.r, options.pairwise ? shared_columns(rows, pair) : rows.columns));
      }
    });
    q = mining::false_discovery_rates(p, report.tested);
  });
  return nb::make_tuple(to_array(std::move(pairs), 2), to_array(std::move(r)), to_array(std::move(p)),
                        to_array(std::move(q)), to_array(std::move(report.constant_rows)));
}

nb::object corr_matrix(Session& session, const Array& array, const nb::dict& arguments) {
  const mining::CorrOptions options = corr_options(Keywords(arguments));
  const Matrix rows = matrix_of(array);
  std::vector<double> matrix;
  session.run(seconds_for(rows, static_cast<double>(rows.rows)),
              [&](Context& context) { matrix = correlation_matrix(context, rows, options); });
  return to_array(std::move(matrix), rows.rows);
}

nb::list canopy(Session& session, const Array& array, const nb::dict& arguments) {
  const Keywords keywords(arguments);
  const mining::CanopyOptions options{keywords.number("max_canopy_dist"),
                                      keywords.number("max_close_dist"),
                                      keywords.number("max_merge_dist"),
                                      keywords.number("min_step_dist"),
                                      keywords.count("max_num_canopy_walks", 0),
                                      keywords.count("filter_min_obs", 0),
                                      keywords.number("filter_max_dominant_obs"),
                                      keywords.count("filter_zero_medians", 0),
                                      keywords.number("filter_single_point"),
                                      keywords.number("stop_fraction"),
                                      static_cast<std::uint64_t>(keywords.integer("seed", 0, INT64_MAX))};
  mining::CanopyResult result;
  session.run(Session::unknown_seconds,
              [&](Context& context) { result = mining::canopy(context, matrix_of(array), options); });
  nb::list all;
  for (mining::Canopy& each : result.canopies) {
    all.append(nb::make_tuple(to_array(std::move(each.genes)), to_array(std::move(each.profile))));
  }
  return all;
}

nb::tuple read_baskets(Session& session, const nb::dict& arguments) {
  using enum mining::BasketFormat;
  const Keywords keywords(arguments);
  const mining::BasketOptions options{
      keywords.choice<mining::BasketFormat>(
          "format",
          {{"auto", automatic}, {"fimi", fimi}, {"baskets", baskets}, {"pairs", pairs}, {"lists", lists}}),
      texts_of(arguments["columns"]), flag_if_given(keywords, "header")};
  const std::string path = keywords.path("path");
  mining::Baskets found;
  session.run(Session::unknown_seconds,
              [&](Context& context) { found = mining::read_baskets(context.cpu(), path, options); });
  return nb::make_tuple(to_array(std::move(found.items)), to_array(std::move(found.starts)),
                        to_list(found.names), to_list(found.notes));
}

/// The items' names stay in Python.
mining::Baskets baskets_of(const nb::tuple& parts) {
  return {{copy_of<mining::Item>(parts[0]), copy_of<std::int64_t>(parts[1])},
          std::vector<std::string>(nb::len(nb::handle(parts[2])))};
}

mining::ItemsetOptions itemset_options(const Keywords& keywords, const mining::Baskets& baskets) {
  using enum mining::ItemsetAlgorithm;
  return {.min_count = keywords.has("min_count")
                           ? keywords.count("min_count", 1)
                           : std::max<std::int64_t>(
                                 mining::Share::parse(keywords.text("min_support")).of(baskets.size()), 1),
          .max_length = keywords.has("max_length") ? keywords.count("max_length", 1) : 0,
          .limit = keywords.integer("limit", 1, INT64_MAX),
          .algorithm = keywords.choice<mining::ItemsetAlgorithm>(
              "algorithm", {{"auto", automatic}, {"apriori", apriori}, {"eclat", eclat}})};
}

nb::tuple to_tuple(mining::Itemsets& sets) {
  return nb::make_tuple(to_array(std::move(sets.items)), to_array(std::move(sets.starts)),
                        to_array(std::move(sets.counts)));
}

nb::tuple itemsets(Session& session, const nb::tuple& parts, const nb::dict& arguments) {
  using enum mining::Kept;
  const Keywords keywords(arguments);
  const mining::Baskets baskets = baskets_of(parts);
  mining::ItemsetOptions options = itemset_options(keywords, baskets);
  options.kept = keywords.flag("maximal") ? maximal : keywords.flag("closed") ? closed : frequent;
  mining::Itemsets sets;
  session.run(Session::unknown_seconds,
              [&](Context& context) { sets = mining::itemsets(context, baskets, options); });
  return to_tuple(sets);
}

nb::tuple rules(Session& session, const nb::tuple& parts, const nb::dict& arguments) {
  using enum mining::RuleOrder;
  const Keywords keywords(arguments);
  const mining::Baskets baskets = baskets_of(parts);
  const mining::RuleOptions options{
      itemset_options(keywords, baskets),
      mining::Share::parse(keywords.text("min_confidence")),
      keywords.has("max_rhs") ? keywords.count("max_rhs", 0) : 0,
      copy_of<mining::Item>(arguments["lhs"]),
      copy_of<mining::Item>(arguments["rhs"]),
      keywords.choice<mining::RuleOrder>("sort",
                                         {{"lift", lift}, {"confidence", confidence}, {"support", support}}),
      keywords.has("top") ? keywords.count("top", 1) : 0};
  mining::Rules found;
  session.run(Session::unknown_seconds,
              [&](Context& context) { found = mining::rules(context, baskets, options); });
  nb::list all;
  for (const mining::Rule& rule : found.rules) {
    all.append(nb::make_tuple(rule.left, rule.right, rule.support, rule.confidence, rule.lift,
                              found.itemsets.counts[rule.whole]));
  }
  return nb::make_tuple(to_tuple(found.itemsets), all);
}

}  // namespace

void bind_mining(nb::module_& module) {
  using nb::literals::operator""_a;
  module.def("read_table", read_table, "session"_a, "keywords"_a);
  module.def("kmeans", kmeans, "session"_a, "rows"_a, "keywords"_a);
  module.def("knn", knn, "session"_a, "base"_a, "queries"_a, "keywords"_a);
  module.def("topk", topk, "session"_a, "table"_a, "weights"_a, "keywords"_a);
  module.def("corr", corr, "session"_a, "rows"_a, "keywords"_a);
  module.def("corr_matrix", corr_matrix, "session"_a, "rows"_a, "keywords"_a);
  module.def("canopy", canopy, "session"_a, "rows"_a, "keywords"_a);
  module.def("read_baskets", read_baskets, "session"_a, "keywords"_a);
  module.def("itemsets", itemsets, "session"_a, "baskets"_a, "keywords"_a);
  module.def("rules", rules, "session"_a, "baskets"_a, "keywords"_a);
}

}  // namespace headrace::python
