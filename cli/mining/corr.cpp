#include "headrace/mining/corr.hpp"

#include <fmt/compile.h>

#include "headrace/io/file_names.hpp"
#include "headrace/io/quoting.hpp"
#include "mining/commands.hpp"
#include "mining/rankings.hpp"
#include "mining/table_flags.hpp"

namespace headrace::cli {
namespace {

using mining::Method;
using mining::Pair;
using mining::Table;

constexpr Choices<Method, 2> methods{{{"pearson", Method::pearson}, {"spearman", Method::spearman}}};

void write_matrix(Invocation& invocation, io::Output& output, const std::vector<std::string>& names,
                  const std::vector<double>& matrix) {
  const std::int64_t size = std::ssize(names);
  const std::string extension = io::extension_of(output.name());
  if (extension == ".npy") {
    return write_npy(output, io::NumberType::float64, {size, size}, std::as_bytes(std::span(matrix)));
  }
  const std::string delimiter = extension == ".csv" ? "," : "\t";
  for (const std::string& name : names) {
    output.write(delimiter + io::quoted_for(delimiter, name));
  }
  write_text(invocation, &output, size * size, [&](std::string& text, std::int64_t place) {
    if (place % size == 0) {
      text.append("\n").append(io::quoted_for(delimiter, names[place / size]));
    }
    text.append(delimiter).append(std::isnan(matrix[place]) ? "NA" : fmt::format("{}", matrix[place]));
  });
  output.write("\n");
}

class CorrCommand : public Command {
 public:
  Usage usage() override {
    return {
        .description =
            "Correlates each row with each other row, or with --transpose the columns. It prints 'first "
            "second r p' for the pairs that reach --min-r, or for the strongest. Rows go by their names, or "
            "by their numbers from 0. Without either flag it prints all pairs.",
        .arguments = {TableFlags::argument(file_, "TABLE")},
        .groups =
            {{.title = "The pairs",
              .flags = {{.name = "--method",
                         .value = "NAME",
                         .help = "pearson or spearman",
                         .by_default = "pearson",
                         .set = store(options_.method, one_of(methods))},
                        {.name = "--min-r",
                         .value = "R",
                         .help = "Only the pairs with r >= R",
                         .by_default = "all",
                         .set = store(options_.min_r, parse_number)},
                        {.name = "--top",
                         .value = "N",
                         .help = "Only so many, from the strongest on",
                         .by_default = "all, in the order of their rows",
                         .set = store(options_.top, parse_positive)},
                        {.name = "--absolute", .help = "Both go by |r|", .set = enable(options_.absolute)},
                        {.name = "--fdr",
                         .help = "Add q, Benjamini and Hochberg's rate among all pairs. The result is then "
                                 "held in memory",
                         .set = enable(adds_rates_)},
                        {.name = "--matrix",
                         .help = "Write the whole matrix instead, as TSV, .csv or .npy",
                         .set = enable(writes_matrix_)},
                        plot_flag(plot_, "the whole matrix as a heat map")}},
             table_.group(true)},
        .examples = {"headrace mining corr examples/mining/genes.tsv --method spearman --min-r 0.9 --json",
                     "headrace mining corr examples/mining/fruit.csv --columns 3-5 --transpose --matrix"}};
  }

  ExitStatus run(Invocation& invocation) override {
    if (writes_matrix_ && (options_.top > 0 || options_.min_r != -1 || options_.absolute || adds_rates_)) {
      throw UsageError("--matrix has all pairs, so it takes no --min-r, --top, --absolute or --fdr");
    }
    output_ = invocation.open_result({file_});
    const PlotFile plot(invocation, plot_, {file_});
    options_.pairwise = table_.options.missing == mining::Missing::keep;
    const Table table = table_.read(invocation, file_);
    names_.resize(table.rows);
    for (std::int64_t row = 0; row < table.rows; ++row) {
      names_[row] = io::quoted_for("\t", table.name_of(row));
    }
    invocation.note(
        table_.options.transpose
            ? fmt::format("correlating {} columns over {} rows", table.rows, table.columns)
            : fmt::format("correlating {} rows over {} columns; --transpose correlates the columns",
                          table.rows, table.columns));
    mining::CorrReport report;
    if (writes_matrix_ || plot.is_wanted()) {
      const std::vector<double> matrix =
          correlation_matrix(invocation.begin_compute(), table.matrix(), options_, &report);
      invocation.begin_write();
      if (writes_matrix_ && output_ != nullptr) {
        write_matrix(invocation, *output_, names_, matrix);
      }
      if (plot.is_wanted()) {
        plot.write(mining::draw_heat_map(matrix, names_));
      }
    }
    summarise(invocation, table, writes_matrix_ ? report : find_pairs(invocation, table.matrix()));
    return ExitStatus::done;
  }

 private:
  double p_of(const mining::Matrix& rows, const Pair& pair) const {
    return mining::p_value(pair.r, options_.pairwise ? shared_columns(rows, pair) : rows.columns);
  }

  mining::CorrReport find_pairs(Invocation& invocation, const mining::Matrix& rows) const {
    std::vector<Pair> held;
    std::vector<double> rates;
    const auto write = [&](std::span<const Pair> pairs) {
      write_text(invocation, output_, std::ssize(pairs), [&](std::string& text, std::int64_t line) {
        const Pair& pair = pairs[line];
        fmt::format_to(std::back_inserter(text), FMT_COMPILE("{}\t{}\t{}\t{:.10g}"), names_[pair.first],
                       names_[pair.second], pair.r, p_of(rows, pair));
        text += rates.empty() ? "\n" : fmt::format("\t{:.10g}\n", rates[line]);
      });
    };
    Context& context = invocation.begin_compute();
    const bool streams = output_ != nullptr && !adds_rates_;
    if (streams) {
      invocation.begin_write();
    }
    mining::CorrReport report = corr(context, rows, options_, [&](std::span<const Pair> pairs) {
      if (streams) {
        write(pairs);
      } else if (output_ != nullptr) {
        held.insert(held.end(), pairs.begin(), pairs.end());
      }
    });
    invocation.begin_write();
    rates.resize(held.size());
    std::ranges::transform(held, rates.begin(), [&](const Pair& pair) { return p_of(rows, pair); });
    rates = mining::false_discovery_rates(rates, report.tested);
    write(held);
    return report;
  }

  void summarise(Invocation& invocation, const Table& table, const mining::CorrReport& report) const {
    invocation.set_device(report.device);
    std::vector<std::string> constant(report.constant_rows.size());
    std::ranges::transform(report.constant_rows, constant.begin(),
                           [&](std::int32_t row) { return names_[row]; });
    if (!constant.empty()) {
      invocation.warn(
          fmt::format("{} of them are constant, and have no correlation: {}{}", constant.size(),
                      fmt::join(std::span(constant).first(std::min<std::size_t>(constant.size(), 5)), ", "),
                      constant.size() > 5 ? ", ..." : ""));
    }
    Figures& figures = invocation.figures();
    figures.add("rows", table.rows);
    figures.add("columns", table.columns);
    figures.add("pairs", report.pairs);
    figures.add("tested", report.tested);
    figures.add("constant_rows", std::move(constant));
  }

  std::filesystem::path file_;
  std::optional<std::filesystem::path> plot_;
  TableFlags table_;
  mining::CorrOptions options_;
  bool adds_rates_ = false;
  bool writes_matrix_ = false;
  io::Output* output_ = nullptr;
  std::vector<std::string> names_;
};

}  // namespace

std::unique_ptr<Command> make_mining_corr() {
  return std::make_unique<CorrCommand>();
}

}  // namespace headrace::cli
