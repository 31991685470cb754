#include "headrace/mining/knn.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "mining/commands.hpp"
#include "mining/rankings.hpp"
#include "mining/table_flags.hpp"

namespace headrace::cli {
namespace {

using mining::Metric;
using mining::Table;

constexpr Choices<Metric, 3> metrics{
    {{"l2", Metric::l2}, {"cosine", Metric::cosine}, {"ip", Metric::inner_product}}};

/// Numbers come first, by their values.
bool comes_before(const std::string& one, const std::string& other) {
  const auto key = [](const std::string& label) {
    const double number = io::to_number(label).value_or(NAN);
    return std::pair<double, std::string_view>(std::isnan(number) ? HUGE_VAL : number, label);
  };
  return key(one) < key(other);
}

/// A column of whole numbers may have been saved as reals.
std::vector<std::string> plain_labels(std::vector<std::string> labels) {
  for (std::string& label : labels) {
    label.resize(label.size() - (label.ends_with(".0") && io::to_number(label) ? 2 : 0));
  }
  return labels;
}

std::vector<std::string> classify(const mining::Ranking& found, const std::vector<std::string>& labels) {
  std::vector<std::string> names = labels;
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  std::ranges::sort(names, comes_before);
  std::vector<std::int32_t> classes(labels.size());
  std::ranges::transform(labels, classes.begin(), [&](const std::string& label) {
    return static_cast<std::int32_t>(std::ranges::lower_bound(names, label, comes_before) - names.begin());
  });
  const std::vector<std::int32_t> votes = vote(found, classes);
  std::vector<std::string> chosen(votes.size());
  std::ranges::transform(votes, chosen.begin(), [&](std::int32_t each) { return names[each]; });
  return chosen;
}

class KnnCommand : public Command {
 public:
  Usage usage() override {
    return {
        .description =
            "Finds the exact nearest rows of the base for each query, or without queries for each of its own "
            "rows. It prints 'query rank neighbour distance', with rows numbered from 0 and ranks from 1. A "
            "tie goes to the lower row. An output named .ivecs or .npy gets the neighbours alone.",
        .arguments = {TableFlags::argument(base_, "BASE"),
                      TableFlags::argument(queries_, "QUERIES", Arity::optional)},
        .groups = {{.title = "The search",
                    .flags = {count_flag(options_.neighbours, "How many neighbours", "10"),
                              {.name = "--metric",
                               .value = "NAME",
                               .help =
                                   "l2, cosine for 1 less the cosine, or ip for the greatest inner products",
                               .by_default = "l2",
                               .set = store(options_.metric, one_of(metrics))},
                              {.name = "--exclude-self",
                               .help = "A row of the base is not its own neighbour",
                               .set = enable(options_.exclude_self)},
                              labels_.flag(
                                  "--labels",
                                  "The base's classes, in a column or a file. Print 'query class', by vote"),
                              {.name = "--distances",
                               .value = "FILE",
                               .help = "Also write the distances, as .npy",
                               .by_default = "none",
                               .set = store(distances_)}}},
                   table_.group()},
        .examples = {
            "headrace mining knn examples/mining/fruit.csv -k 5 --labels kind --exclude-self --json"}};
  }

  ExitStatus run(Invocation& invocation) override {
    const bool has_queries = !queries_.empty() && queries_ != base_;
    if (has_queries && options_.exclude_self) {
      throw UsageError("--exclude-self is for the base's own rows; give no other queries");
    }
    const Paths inputs = checked_inputs({base_, queries_, labels_.file()});
    io::Output* const output = invocation.open_result(inputs);
    io::Output* const distances = distances_.empty() ? nullptr : &invocation.open_output(distances_, inputs);
    labels_.prepare(table_.options);
    const Table base = table_.read(invocation, base_);
    const std::vector<std::string> labels = plain_labels(labels_.of(invocation, base));
    if (const auto lacking = std::ranges::find_if(
            labels, [](const std::string& label) { return label.empty() || label == "NA"; });
        lacking != labels.end()) {
      throw InputError(
          fmt::format("row {} of the base has no label", base.number_of(lacking - labels.begin())));
    }
    const std::optional<Table> others =
        has_queries ? std::optional(read_queries(invocation, base)) : std::nullopt;
    const Table& queries = others ? *others : base;
    const mining::Ranking found = knn(invocation.begin_compute(), base.matrix(), queries.matrix(), options_);

    invocation.begin_write();
    invocation.set_device(found.device);
    invocation.figures().add("rows", base.rows);
    invocation.figures().add("queries", queries.rows);
    invocation.figures().add("k", found.count);
    invocation.figures().add("checked", found.checked);
    if (distances != nullptr) {
      write_npy(*distances, io::NumberType::float64, {queries.rows, found.count},
                std::as_bytes(std::span(found.values)));
    }
    if (labels_.is_given()) {
      write_classes(invocation, output, queries, classify(found, labels),
                    others ? plain_labels(others->labels) : labels);
    } else {
      write_ranking(invocation, output, found, base, &queries);
    }
    return ExitStatus::done;
  }

 private:
  /// They need not have the base's column of labels.
  Table read_queries(Invocation& invocation, const Table& base) {
    table_.options.needs_labels = false;
    Table queries = table_.read(invocation, queries_);
    compare_columns(invocation, base, queries, "the queries");
    return queries;
  }

  static void write_classes(Invocation& invocation, io::Output* output, const Table& queries,
                            const std::vector<std::string>& chosen, const std::vector<std::string>& known) {
    write_text(invocation, output, queries.rows, [&](std::string& text, std::int64_t row) {
      fmt::format_to(std::back_inserter(text), "{}\t{}\n", queries.number_of(row), chosen[row]);
    });
    if (!known.empty()) {
      std::int64_t right = 0;
      for (std::int64_t row = 0; row < queries.rows; ++row) {
        right += chosen[row] == known[row] ? 1 : 0;
      }
      invocation.figures().add("accuracy", static_cast<double>(right) / static_cast<double>(queries.rows));
      invocation.note(fmt::format("{} of {} have the class that was given", right, queries.rows));
    }
  }

  std::filesystem::path base_;
  std::filesystem::path queries_;
  std::filesystem::path distances_;
  TableFlags table_;
  RowWords labels_;
  mining::KnnOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_mining_knn() {
  return std::make_unique<KnnCommand>();
}

}  // namespace headrace::cli
