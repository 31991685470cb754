#include "mining/table_flags.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "headrace/core/seed.hpp"
#include "headrace/io/line_reader.hpp"

namespace headrace::cli {
namespace {

using mining::Missing;

constexpr Choices<bool, 2> answers{{{"yes", true}, {"no", false}}};
constexpr Choices<Missing, 3> treatments{
    {{"error", Missing::refuse}, {"drop", Missing::drop}, {"pairwise", Missing::keep}}};

}  // namespace

Argument TableFlags::argument(std::filesystem::path& path, std::string name, Arity arity) {
  return {std::move(name), "CSV, TSV, .npy, .fvecs, .bvecs or .ivecs, compressed or not; - is standard input",
          store(path), arity};
}

FlagGroup TableFlags::group(bool takes_pairwise) {
  return {
      .title = "The table",
      .flags = {
          columns_flag(options.columns, "Names, numbers from 1, or ranges such as 3-32",
                       "all but the rows' names"),
          header_flag(options.has_header),
          {.name = "--row-names",
           .value = "YES|NO",
           .help = "Whether the first column names the rows",
           .by_default = "if it is text, or is called id, gene or the like",
           .set = store(options.has_row_names, one_of(answers))},
          {.name = "--missing",
           .value = "NAME",
           .help = takes_pairwise ? "error, drop for the file's rows that lack a value, or pairwise"
                                  : "error, or drop for the file's rows that lack a value",
           .by_default = "error",
           .set = store(options.missing,
                        ChoiceReader<Missing>{std::span(treatments).first(takes_pairwise ? 3 : 2)})},
          {.name = "--transpose", .help = "Take the columns for the rows", .set = enable(options.transpose)},
          {.name = "--standardize",
           .alias = "--standardise",
           .help = "Give each column the mean 0 and the deviation 1",
           .set = enable(standardizes)}}};
}

mining::Table TableFlags::read(Invocation& invocation, const std::filesystem::path& path,
                               const mining::TableOptions& options) {
  mining::Table table = mining::read_table(path, options, invocation.cancellation());
  invocation.warn(table.notes);
  return table;
}

mining::Table TableFlags::read(Invocation& invocation, const std::filesystem::path& path) {
  mining::Table table = read(invocation, path, options);
  if (standardizes && !scaling) {
    scaling = scaling_of(table);
  }
  if (scaling) {
    standardize(table, *scaling);
  }
  return table;
}

Flag RowWords::flag(std::string name, std::string help) {
  return {.name = std::move(name),
          .value = "COLUMN|FILE",
          .help = std::move(help),
          .by_default = "none",
          .set = store(source_)};
}

std::filesystem::path RowWords::file() const {
  std::error_code not_a_file;
  const bool is_file = source_ == "-" || (std::filesystem::exists(source_, not_a_file) &&
                                          !std::filesystem::is_directory(source_, not_a_file));
  return is_file ? source_ : "";
}

void RowWords::prepare(mining::TableOptions& options) const {
  options.label_column = file().empty() ? source_ : "";
}

std::vector<std::string> RowWords::of(Invocation& invocation, const mining::Table& table) const {
  if (file().empty()) {
    return table.labels;
  }
  io::Input input(file(), invocation.cancellation());
  input.decode_text();
  io::LineReader lines(std::move(input));
  std::vector<std::string> all;
  while (const std::optional<std::string_view> line = lines.next()) {
    if (!io::trim(*line).empty()) {
      all.emplace_back(io::trim(*line));
    }
  }
  const std::int64_t rows = table.rows + std::ssize(table.dropped);
  if (std::ssize(all) != rows) {
    throw InputError(fmt::format("{} has {} lines, and the table {} rows", source_, all.size(), rows));
  }
  std::vector<std::string> kept(table.rows);
  for (std::int64_t row = 0; row < table.rows; ++row) {
    kept[row] = std::move(all[table.number_of(row)]);
  }
  return kept;
}

void compare_columns(Invocation& invocation, const mining::Table& table, const mining::Table& other,
                     std::string_view others) {
  const std::vector<std::string>& names = table.column_names;
  if (names.size() != other.column_names.size() || names == other.column_names) {
    return;
  }
  if (std::ranges::is_permutation(names, other.column_names)) {
    throw InputError(
        fmt::format("{} have the table's columns in another order; name them with --columns", others));
  }
  if (other.column_names[0] != "x1") {
    invocation.warn(
        fmt::format("{} have other names for their columns, which are matched by their order", others));
  }
}

Flag columns_flag(std::vector<std::string>& columns, std::string help, std::string by_default) {
  const auto add = [&columns](std::string_view text) {
    for (const std::string_view word : split_list(text)) {
      columns.emplace_back(word);
    }
  };
  return {.name = "--columns",
          .value = "COLUMN,...",
          .help = std::move(help),
          .by_default = std::move(by_default),
          .repeats = true,
          .set = add};
}

Flag header_flag(std::optional<bool>& has_header) {
  return {.name = "--header",
          .value = "YES|NO",
          .help = "Whether the first line names the columns",
          .by_default = "if it looks so",
          .set = store(has_header, one_of(answers))};
}

Flag count_flag(std::int64_t& count, std::string help, std::string by_default) {
  return {.name = "--k",
          .letter = 'k',
          .value = "K",
          .help = std::move(help),
          .by_default = std::move(by_default),
          .set = store(count, parse_positive)};
}

Flag seed_flag(std::optional<std::uint64_t>& seed) {
  return {.name = "--seed",
          .value = "N",
          .help = "The same seed gives the same result, on any device",
          .by_default = "drawn, and printed",
          .set = store(seed, parse_seed)};
}

std::uint64_t seed_for(Invocation& invocation, std::optional<std::uint64_t> given) {
  const std::uint64_t seed = seed_or_new(given);
  invocation.figures().add("seed", seed);
  if (!given) {
    invocation.note(fmt::format("the seed is {}", seed));
  }
  return seed;
}

}  // namespace headrace::cli
