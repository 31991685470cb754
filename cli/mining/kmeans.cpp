#include "headrace/mining/kmeans.hpp"

#include <fmt/format.h>

#include "headrace/io/file_names.hpp"
#include "headrace/io/line_reader.hpp"
#include "headrace/io/quoting.hpp"
#include "mining/commands.hpp"
#include "mining/rankings.hpp"
#include "mining/table_flags.hpp"

namespace headrace::cli {
namespace {

using mining::Scaling;
using mining::Table;

/// Centres in the table's own units. After them may come the rows `mean` and `deviation` of a standardised
/// run.
struct CentresFile {
  Table centres;
  std::optional<Scaling> scaling;

  CentresFile(Invocation& invocation, const std::filesystem::path& path)
      : centres(mining::read_table(path, {}, invocation.cancellation())) {
    const std::vector<std::string>& names = centres.row_names;
    if (names.size() > 2 && names[names.size() - 2] == "mean" && names.back() == "deviation") {
      centres.rows -= 2;
      scaling.emplace();
      for (std::int64_t column = 0; column < centres.columns; ++column) {
        scaling->means.push_back(centres.matrix().at(centres.rows, column));
        scaling->deviations.push_back(centres.matrix().at(centres.rows + 1, column));
      }
    }
  }

  std::vector<double> values_for(const Table& table, const std::optional<Scaling>& used) {
    if (centres.columns != table.columns) {
      throw InputError(
          fmt::format("the centres have {} columns, and the table has {}", centres.columns, table.columns));
    }
    if (used) {
      standardize(centres, *used);
    }
    return std::visit(
        [&](const auto& all) {
          return std::vector<double>(all.begin(), all.begin() + centres.rows * centres.columns);
        },
        centres.values);
  }
};

void write_centres(io::Output& output, const Table& table, std::vector<double> centres,
                   const std::optional<Scaling>& scaling) {
  const std::int64_t columns = table.columns;
  for (std::size_t place = 0; scaling && place < centres.size(); ++place) {
    centres[place] = centres[place] * scaling->deviations[place % columns] + scaling->means[place % columns];
  }
  const std::int64_t count = std::ssize(centres) / columns;
  if (io::extension_of(output.name()) == ".npy") {
    return write_npy(output, io::NumberType::float64, {count, columns}, std::as_bytes(std::span(centres)));
  }
  const std::string_view mark = io::extension_of(output.name()) == ".tsv" ? "\t" : ",";
  const auto write_row = [&](std::string_view name, const auto& values) {
    output.write(fmt::format("{}{}{}\n", name, mark, fmt::join(values, mark)));
  };
  std::vector<std::string> names(columns);
  for (std::int64_t column = 0; column < columns; ++column) {
    names[column] = table.column_names.empty() ? fmt::format("x{}", column + 1)
                                               : io::quoted_for(mark, table.column_names[column]);
  }
  write_row("id", names);
  for (std::int64_t centre = 0; centre < count; ++centre) {
    write_row(std::to_string(centre), std::span(centres).subspan(centre * columns, columns));
  }
  if (scaling) {
    write_row("mean", scaling->means);
    write_row("deviation", scaling->deviations);
  }
}

void write_labels(Invocation& invocation, io::Output& output, const Table& table,
                  const std::vector<std::int32_t>& labels) {
  std::vector<std::int32_t> all(labels.size() + table.dropped.size(), -1);
  for (std::int64_t row = 0; row < table.rows; ++row) {
    all[table.number_of(row)] = labels[row];
  }
  if (io::extension_of(output.name()) == ".npy") {
    return write_npy(output, io::NumberType::int32, {std::ssize(all)}, std::as_bytes(std::span(all)));
  }
  write_text(invocation, &output, std::ssize(all), [&](std::string& text, std::int64_t row) {
    fmt::format_to(std::back_inserter(text), "{}\n", all[row]);
  });
}

class KmeansCommand : public Command {
 public:
  Usage usage() override {
    return {
        .description =
            "Clusters the rows by Lloyd's algorithm, with the distances of double precision, and writes a "
            "line with each one's cluster, from 0. A row that was dropped has -1.",
        .arguments = {TableFlags::argument(file_, "TABLE")},
        .groups =
            {{.title = "Clustering",
              .flags = {count_flag(options_.clusters, "How many clusters",
                                   "that of the centres' file; else it is needed"),
                        {.name = "--init",
                         .value = "NAME|FILE",
                         .help = "kmeans++, random, first for the first K rows, or a table of centres",
                         .by_default = "kmeans++",
                         .set = {[this](std::string_view text) { store(init_)(text); },
                                 {"kmeans++", "random", "first"}}},
                        {.name = "--restarts",
                         .alias = "--n_init",
                         .value = "N",
                         .help = "Draw a start so often, and keep the best",
                         .by_default = "1",
                         .set = store(options_.restarts, parse_positive)},
                        {.name = "--max-iter",
                         .value = "N",
                         .help = "The most iterations",
                         .by_default = "300",
                         .set = store(options_.max_iterations, parse_positive)},
                        {.name = "--tol",
                         .value = "SHARE",
                         .help = "End once the centres' squared moves sum to this share of the mean variance",
                         .by_default = "0, so until no row changes",
                         .set = store(options_.tolerance, parse_number)},
                        weights_.flag("--weights",
                                      "The rows' weights: a column, or a file with a line for each"),
                        seed_flag(seed_),
                        {.name = "--centres",
                         .alias = "--centers",
                         .value = "FILE",
                         .help = "Save the centres, as CSV or .npy",
                         .by_default = "none",
                         .set = store(saved_)},
                        {.name = "--predict",
                         .value = "FILE",
                         .help = "Only give each row the nearest of these saved centres",
                         .by_default = "none",
                         .set = store(predict_)},
                        plot_flag(plot_, "the clusters on the two principal components")}},
             table_.group()},
        .examples = {
            "headrace mining kmeans examples/mining/fruit.csv -k 3 --columns 3-5 --init first --json"}};
  }

  ExitStatus run(Invocation& invocation) override {
    const std::filesystem::path given = choose_start();
    const Paths inputs = checked_inputs({file_, given, weights_.file()});
    io::Output* const output = invocation.open_result(inputs);
    io::Output* const saved = saved_.empty() ? nullptr : &invocation.open_output(saved_, inputs);
    const PlotFile plot(invocation, plot_, inputs);
    const Table table = read(invocation, given);
    if (is_drawn(options_.start)) {
      options_.seed = seed_for(invocation, seed_);
    }
    const mining::KmeansResult result = kmeans(invocation.begin_compute(), table.matrix(), options_);

    invocation.begin_write();
    invocation.set_device(result.device);
    if (output != nullptr) {
      write_labels(invocation, *output, table, result.labels);
    }
    if (saved != nullptr) {
      write_centres(*saved, table, result.centres, table_.scaling);
    }
    if (plot.is_wanted()) {
      plot.write(draw_clusters(table.matrix(), result));
    }
    report(invocation, table, result);
    return ExitStatus::done;
  }

 private:
  /// Returns the file of centres, if there is one.
  std::filesystem::path choose_start() {
    if (!predict_.empty() && !init_.empty()) {
      throw UsageError("--predict and --init exclude each other");
    }
    if (table_.standardizes && io::extension_of(saved_) == ".npy") {
      throw UsageError("a .npy file cannot hold the scaling of --standardize; save the centres as .csv");
    }
    const std::string name = lower_case(init_);
    options_.start = name == "first"    ? mining::Start::first_rows
                     : name == "random" ? mining::Start::random_rows
                     : predict_.empty() && (name.empty() || name == "kmeans++" || name == "k-means++")
                         ? mining::Start::plus_plus
                         : mining::Start::given;
    if (options_.start != mining::Start::given && options_.clusters == 0) {
      throw UsageError("-k is needed");
    }
    options_.max_iterations = predict_.empty() ? options_.max_iterations : 0;
    return options_.start == mining::Start::given ? init_ + predict_ : "";
  }

  Table read(Invocation& invocation, const std::filesystem::path& given) {
    std::optional<CentresFile> start;
    if (!given.empty()) {
      table_.scaling = start.emplace(invocation, given).scaling;
    }
    weights_.prepare(table_.options);
    Table table = table_.read(invocation, file_);
    if (start) {
      compare_columns(invocation, table, start->centres, "the centres");
      options_.centres = start->values_for(table, table_.scaling);
      options_.clusters = options_.clusters == 0 ? start->centres.rows : options_.clusters;
    }
    for (const std::string& word : weights_.of(invocation, table)) {
      const std::optional<double> weight = io::to_number(word);
      if (!weight) {
        throw InputError(fmt::format("the weight of row {} is {}, which is no number",
                                     table.number_of(std::ssize(options_.weights)), io::quote(word)));
      }
      options_.weights.push_back(*weight);
    }
    return table;
  }

  void report(Invocation& invocation, const Table& table, const mining::KmeansResult& result) const {
    Figures& figures = invocation.figures();
    figures.add("rows", table.rows);
    figures.add("columns", table.columns);
    figures.add("dropped", table.dropped);
    figures.add("inertia", result.inertia);
    figures.add("iterations", result.iterations);
    figures.add("converged", result.converged);
    figures.add("sizes", result.sizes);
    invocation.note(fmt::format("inertia {:.12g} after {} iterations", result.inertia, result.iterations));
    if (predict_.empty() && !result.converged) {
      invocation.warn("rows still change their clusters; try a larger --max-iter");
    }
    if (const auto empty = std::ranges::count(result.sizes, 0); empty > 0 && predict_.empty()) {
      invocation.warn(
          fmt::format("there are too few different rows, so {} of the clusters are empty", empty));
    }
  }

  std::filesystem::path file_;
  std::filesystem::path saved_;
  std::string init_;
  std::string predict_;
  std::optional<std::filesystem::path> plot_;
  std::optional<std::uint64_t> seed_;
  TableFlags table_;
  RowWords weights_;
  mining::KmeansOptions options_{.clusters = 0};
};

}  // namespace

std::unique_ptr<Command> make_mining_kmeans() {
  return std::make_unique<KmeansCommand>();
}

}  // namespace headrace::cli
