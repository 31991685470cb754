// Delimited text, whose header and rows' names must be guessed.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "headrace/io/table_reader.hpp"
#include "headrace/io/text.hpp"
#include "mining/formats/readers.hpp"
#include "mining/formats/table_builder.hpp"

namespace headrace::mining {
namespace {

bool is_text(io::TableReader& reader, std::size_t column) {
  const std::string field = io::lower_case(reader.field(column));
  std::string with_point = field;
  std::ranges::replace(with_point, ',', '.');
  return !io::to_number(with_point) && !field.empty() && field != "na" && field != "n/a" && field != "#n/a" &&
         field != "null" && field != "none";
}

/// Whether a first column of that name has the rows' names, even if they look like numbers.
bool names_rows(std::string_view name) {
  const std::string lowered = io::lower_case(name);
  constexpr std::array<std::string_view, 14> words{"",        "id",    "name",       "gene",      "genes",
                                                   "geneid",  "index", "row",        "sample",    "probe",
                                                   "feature", "otu",   "transcript", "unnamed: 0"};
  return std::ranges::count(words, lowered) > 0 || lowered.ends_with("_id") || lowered.ends_with(" id") ||
         lowered.ends_with(".id") || name.ends_with("ID") || name.ends_with("Id");
}

/// The first of the whole numbers by which the row counts up from a column on, if it does.
std::optional<std::int64_t> counts_up_from(io::TableReader& reader, std::size_t first) {
  const auto start =
      reader.columns() > first + 1 ? io::to_number<std::int32_t>(reader.field(first)) : std::nullopt;
  for (std::size_t column = first; start && column < reader.columns(); ++column) {
    if (io::to_number<std::int64_t>(reader.field(column)) !=
        std::int64_t{*start} + static_cast<std::int64_t>(column - first)) {
      return std::nullopt;
    }
  }
  return start;
}

/// The first of the whole numbers from the second column on, if they rise and are at least three.
std::optional<std::int64_t> first_of_rising(io::TableReader& reader) {
  std::optional<std::int64_t> last;
  for (std::size_t column = 1; column < reader.columns(); ++column) {
    const auto number = io::to_number<std::int64_t>(reader.field(column));
    if (!number || number <= last) {
      return std::nullopt;
    }
    last = number;
  }
  return reader.columns() > 3 ? io::to_number<std::int64_t>(reader.field(1)) : std::nullopt;
}

/// Names that are numbers, as years or pandas's are, look like a row.
bool is_header(io::TableReader& reader, bool has_decimals, std::vector<std::string>& notes) {
  const std::optional<std::int64_t> counted = counts_up_from(reader, 1);
  const std::optional<std::int64_t> second = counted ? counted : first_of_rising(reader);
  if (reader.field(0).empty() || names_rows(reader.field(0))) {
    return !reader.field(0).empty() || second;
  }
  const bool is_numbered = counts_up_from(reader, 0) == 0;
  const bool is_one = is_numbered ? has_decimals && reader.columns() > 2
                                  : is_text(reader, 0) && second > 1800 && second < 2200;
  if (is_one || is_numbered || (second && is_text(reader, 0))) {
    notes.push_back(
        fmt::format("{}: the numbers of the first line rise, and it is taken for {}; if that is wrong, say "
                    "whether there is a header",
                    reader.name(), is_one ? "a header" : "a row"));
  }
  return is_one;
}

/// Names that are numbers, or truth values, are a column of values with text in it.
void check_names(const io::TableReader& reader, const Table& table, const std::vector<std::string>& names,
                 std::vector<std::string>& notes) {
  const auto values = std::ranges::count_if(table.row_names, [](const std::string& name) {
    return io::to_number(name) || io::lower_case(name) == "true" || io::lower_case(name) == "false";
  });
  const bool are_values = 2 * values > std::ssize(table.row_names);
  const bool is_called_so = !names.empty() && names_rows(names[0]);
  if (are_values && !is_called_so) {
    throw InputError(
        fmt::format("{}: {} in the first row and column is not a number; mend it, or say that this column "
                    "has the rows' names",
                    reader.name(), io::quote(table.row_names[0])));
  }
  if (!names.empty() && (are_values ? !names[0].empty() : !is_called_so)) {
    notes.push_back(fmt::format("{}: the first column, {}, is taken for the rows' names", reader.name(),
                                io::quote(names[0])));
  }
}

void read_rows(io::TableReader& reader, TableBuilder& builder, std::optional<std::size_t> empty_column) {
  Table& table = builder.table();
  std::vector<double> values(builder.chosen().size());
  std::int64_t empty_rows = 0;
  do {
    for (; empty_rows < reader.empty_rows(); ++empty_rows) {
      builder.drop();
    }
    if (empty_column && !reader.field(*empty_column).empty()) {
      reader.fail("the last column has no name, and a value in this row but not in the first");
    }
    std::ranges::transform(builder.chosen(), values.begin(),
                           [&](std::size_t column) { return reader.number(column).value_or(NAN); });
    if (const std::string fault = builder.fault_in(values); !fault.empty()) {
      reader.fail(fault);
    }
    if (builder.add(values)) {
      table.row_names.insert(table.row_names.end(), builder.has_row_names() ? 1 : 0, reader.text(0));
      table.labels.insert(table.labels.end(), builder.label_column() ? 1 : 0,
                          reader.text(builder.label_column().value_or(0)));
    }
  } while (reader.next());
}

}  // namespace

Table read_text_table(io::Input input, const TableOptions& options) {
  input.decode_text();
  const bool has_decimals = input.peek(4096).find('.') != std::string_view::npos;
  io::TableReader reader(io::LineReader(std::move(input)), true);
  const auto require_row = [&] {
    if (!reader.next()) {
      throw InputError(fmt::format("{} has no rows of numbers", reader.name()));
    }
  };
  require_row();
  std::vector<std::string> names = reader.names();
  std::vector<std::string> notes;
  if (names.empty() && reader.titles().empty() &&
      (options.has_header ? *options.has_header : is_header(reader, has_decimals, notes))) {
    names.resize(reader.columns());
    std::ranges::generate(names, [&, column = std::size_t{0}]() mutable { return reader.text(column++); });
    require_row();
  } else if (options.has_header == false && (!names.empty() || !reader.titles().empty())) {
    reader.fail(fmt::format("there is to be no header, but before this line is text: {}",
                            io::quote(names.empty() ? reader.titles()[0] : names[0])));
  }
  std::ranges::move(reader.notes_on_titles(), std::back_inserter(notes));
  const std::size_t last = reader.columns() - 1;
  const bool ends_in_delimiter = last > 0 && !names.empty() && names[last].empty() &&
                                 reader.field(last).empty() && options.columns.empty();
  const bool has_row_names = options.has_row_names.value_or(
      last > 0 && (is_text(reader, 0) || (!names.empty() && names_rows(names[0]))));
  TableBuilder builder(options, reader.name(), names, ends_in_delimiter ? last : last + 1, has_row_names);
  read_rows(reader, builder, ends_in_delimiter ? std::optional(last) : std::nullopt);
  if (builder.has_row_names() && !options.has_row_names && options.columns.empty() &&
      builder.label_column() != 0) {
    check_names(reader, builder.table(), names, notes);
  }
  if (reader.commented_rows() > 0) {
    notes.push_back(fmt::format("{}: rows that begin with #, % or // are taken for comments: {}",
                                reader.name(), reader.commented_rows()));
  }
  std::ranges::copy(reader.notes(), std::back_inserter(notes));
  builder.table().notes = std::move(notes);
  return builder.finish();
}

}  // namespace headrace::mining
