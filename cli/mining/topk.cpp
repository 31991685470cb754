#include "headrace/mining/topk.hpp"

#include <fmt/core.h>

#include <numeric>

#include "headrace/io/line_reader.hpp"
#include "mining/commands.hpp"
#include "mining/rankings.hpp"
#include "mining/table_flags.hpp"

namespace headrace::cli {
namespace {

using mining::Score;
using mining::Table;
using mining::TopkAlgorithm;

constexpr Choices<Score, 3> scores{{{"sum", Score::sum}, {"min", Score::least}, {"max", Score::greatest}}};
constexpr Choices<TopkAlgorithm, 3> algorithms{{{"auto", TopkAlgorithm::automatic},
                                                {"threshold", TopkAlgorithm::threshold},
                                                {"scan", TopkAlgorithm::scan}}};

class TopkCommand : public Command {
 public:
  Usage usage() override {
    return {
        .description =
            "Finds the rows with the greatest scores, for one set of weights or for many. It prints 'query "
            "rank row score', with rows numbered from 0 and ranks from 1. A tie goes to the lower row. An "
            "output named .ivecs or .npy gets the rows alone.",
        .arguments = {TableFlags::argument(file_, "TABLE")},
        .groups =
            {{.title = "The score",
              .flags =
                  {count_flag(options_.count, "How many rows", "10"),
                   {.name = "--weights",
                    .value = "W,...|FILE",
                    .help =
                        "One for each column, or pairs such as price=-2, or a table with a query in each row",
                    .by_default = "1 for each column",
                    .set = store(weights_)},
                   {.name = "--score",
                    .value = "NAME",
                    .help = "The sum, min or max of the weighted values",
                    .by_default = "sum",
                    .set = store(options_.score, one_of(scores))},
                   {.name = "--algorithm",
                    .value = "NAME",
                    .help = "auto, threshold on sorted columns, or scan. The answer is the same",
                    .by_default = "auto",
                    .set = store(options_.algorithm, one_of(algorithms))}}},
             table_.group()},
        .examples = {
            "headrace mining topk examples/mining/fruit.csv --columns 3-5 --weights 0.1,1,-4 --json"}};
  }

  ExitStatus run(Invocation& invocation) override {
    const bool is_file = !weights_.empty() && weights_.find('=') == std::string::npos &&
                         !io::to_number(io::trim(split_list(weights_)[0]));
    io::Output* const output = invocation.open_result(checked_inputs({file_, is_file ? weights_ : ""}));
    Table weights = is_file ? TableFlags::read(invocation, weights_, {}) : listed_weights();
    if (!weights.column_names.empty() && !table_.options.transpose) {
      if (!table_.options.columns.empty() && !is_file) {
        throw UsageError("weights with names choose the columns, so --columns is not for them");
      }
      table_.options.columns = table_.options.columns.empty() ? weights.column_names : table_.options.columns;
    }
    const Table table = table_.read(invocation, file_);
    compare_columns(invocation, table, weights, "the weights");
    if (weights_.empty()) {
      weights = {1, table.columns, std::vector<double>(table.columns, 1)};
    }
    const mining::TopkResult found =
        topk(invocation.begin_compute(), table.matrix(), weights.matrix(), options_);

    invocation.begin_write();
    invocation.set_device(found.device);
    write_ranking(invocation, output, found, table, nullptr);
    const double read = std::accumulate(found.depths.begin(), found.depths.end(), 0.0) /
                        static_cast<double>(weights.rows) / static_cast<double>(table.rows);
    const auto scanned = std::ranges::count(found.depths, table.rows);
    Figures& figures = invocation.figures();
    figures.add("queries", weights.rows);
    figures.add("scanned", scanned);
    figures.add("share_read", read);
    std::vector<std::int64_t> best(found.count);
    std::transform(found.rows.begin(), found.rows.begin() + found.count, best.begin(),
                   [&](std::int64_t row) { return table.number_of(row); });
    figures.add("rows", std::move(best));
    figures.add("scores", std::vector(found.values.begin(), found.values.begin() + found.count));
    invocation.note(fmt::format("it read {:.3g}% of each column on average, and scanned for {} of {} queries",
                                100 * read, scanned, weights.rows));
    return ExitStatus::done;
  }

 private:
  Table listed_weights() const {
    Table table{.rows = 1};
    std::vector<double> values;
    for (const std::string_view word :
         weights_.empty() ? std::vector<std::string_view>() : split_list(weights_)) {
      const std::size_t sign = word.rfind('=');
      const std::optional<double> value = io::to_number(io::trim(word.substr(sign + 1)));
      if (!value || (sign == std::string_view::npos) != (weights_.find('=') == std::string::npos)) {
        throw UsageError(
            fmt::format("--weights has {}: give numbers, or pairs such as price=-2", io::quote(word)));
      }
      values.push_back(*value);
      table.column_names.insert(table.column_names.end(), sign == std::string_view::npos ? 0 : 1,
                                std::string(word.substr(0, sign)));
    }
    if (!table.column_names.empty() && table_.options.transpose) {
      throw UsageError("with --transpose the weights go by their order, and have no names");
    }
    table.columns = std::ssize(values);
    table.values = std::move(values);
    return table;
  }

  std::filesystem::path file_;
  std::string weights_;
  TableFlags table_;
  mining::TopkOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_mining_topk() {
  return std::make_unique<TopkCommand>();
}

}  // namespace headrace::cli
