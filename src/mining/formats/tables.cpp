#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "headrace/io/byte_reader.hpp"
#include "headrace/io/file_names.hpp"
#include "headrace/io/npy.hpp"
#include "headrace/io/table_reader.hpp"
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
         lowered.ends_with(".id");
}

/// Names that are numbers, as years or pandas's are, look like a row but for an empty or a known first field.
bool is_header(io::TableReader& reader) {
  const std::string_view first = reader.field(0);
  bool counts_up = reader.columns() > 2;
  for (std::size_t column = 1; column < reader.columns(); ++column) {
    counts_up = counts_up && io::to_number<std::size_t>(reader.field(column)) == column - 1;
  }
  return first.empty() ? counts_up : names_rows(first);
}

/// A first row that is damaged must not pass for one.
std::string note_on_title(const io::TableReader& reader, const std::string& title) {
  std::string words = title;
  std::ranges::replace_if(
      words, [](char letter) { return letter == ',' || letter == ';' || letter == '|'; }, ' ');
  std::size_t numbers = 0;
  for (std::string_view rest = io::trim(words); !rest.empty();) {
    numbers += io::to_number(io::take_word(rest)) ? 1 : 0;
  }
  if (numbers >= 2 && numbers + 2 >= reader.columns()) {
    throw InputError(fmt::format("{}: the line {} does not have the {} fields of the rows", reader.name(),
                                 io::quote(title), reader.columns()));
  }
  return fmt::format("{}: the line {} is taken for a title", reader.name(), io::quote(title));
}

Table read_text(io::Input input, const TableOptions& options) {
  io::TableReader reader(io::LineReader(std::move(input)), true);
  if (!reader.next()) {
    throw InputError(fmt::format("{} has no rows of numbers", reader.name()));
  }
  std::vector<std::string> names = reader.names();
  bool has_row = true;
  if (names.empty() && options.has_header.value_or(is_header(reader)) && reader.titles().empty()) {
    for (std::size_t column = 0; column < reader.columns(); ++column) {
      names.push_back(reader.text(column));
    }
    has_row = reader.next();
  } else if (options.has_header == false && (!names.empty() || !reader.titles().empty())) {
    reader.fail(fmt::format("there is to be no header, but before this line is text: {}",
                            io::quote(names.empty() ? reader.titles()[0] : names[0])));
  }
  const bool has_row_names = options.has_row_names.value_or(
      reader.columns() > 1 && has_row && (is_text(reader, 0) || (!names.empty() && names_rows(names[0]))));
  const std::size_t last = reader.columns() - 1;
  const bool lines_end_in_delimiter =
      has_row && last > 0 && !names.empty() && names[last].empty() && reader.field(last).empty();
  TableBuilder builder(options, reader.name(), names, lines_end_in_delimiter ? last : last + 1,
                       has_row_names);
  Table& table = builder.table();
  for (const std::string& title : reader.titles()) {
    table.notes.push_back(note_on_title(reader, title));
  }
  if (builder.has_row_names() && !options.has_row_names && options.columns.empty() &&
      builder.label_column() != 0 && !is_text(reader, 0)) {
    table.notes.push_back(fmt::format("{}: the first column, {}, is taken for the rows' names", reader.name(),
                                      io::quote(names[0])));
  }
  std::vector<double> values(builder.chosen().size());
  for (; has_row; has_row = reader.next()) {
    if (lines_end_in_delimiter && options.columns.empty() && !reader.field(last).empty()) {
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
  }
  std::ranges::copy(reader.notes(), std::back_inserter(table.notes));
  return builder.finish();
}

/// They grow as they are read, so a false size in a header costs nothing.
void take_numbers(io::ByteReader& bytes, io::NumberType type, std::endian order, std::int64_t count,
                  std::vector<double>& values) {
  values.clear();
  io::with_type(type, [&]<class T>(T /*zero*/) {
    while (std::ssize(values) < count) {
      const std::size_t first = values.size();
      values.resize(std::min<std::int64_t>(count, first + 8192));
      const char* const start = bytes.take((values.size() - first) * sizeof(T), "the rows");
      for (std::size_t place = first; place < values.size(); ++place) {
        values[place] = static_cast<double>(io::load<T>(start + (place - first) * sizeof(T), order));
      }
    }
  });
}

/// `next` fills a row, or returns false.
Table read_rows(io::ByteReader& bytes, const TableOptions& options,
                const std::function<bool(std::vector<double>&)>& next) {
  std::vector<double> row;
  if (!next(row)) {
    bytes.fail("it has no rows");
  }
  TableBuilder builder(options, bytes.input().name(), {}, row.size(), false);
  std::vector<double> values(builder.chosen().size());
  std::int64_t number = 0;
  do {
    std::ranges::transform(builder.chosen(), values.begin(), [&](std::size_t column) { return row[column]; });
    if (const std::string fault = builder.fault_in(values); !fault.empty()) {
      bytes.fail(fmt::format("in row {}, {}", number, fault));
    }
    if (builder.add(values) && builder.label_column()) {
      builder.table().labels.push_back(fmt::format("{}", row[*builder.label_column()]));
    }
    ++number;
  } while (next(row));
  return builder.finish();
}

Table read_npy(io::Input input, const TableOptions& options) {
  io::ByteReader bytes(std::move(input));
  const io::NpyHeader header = io::read_npy_header(bytes);
  if (header.shape.empty() || header.shape.size() > 2 || std::ranges::min(header.shape) < 1 ||
      std::ranges::max(header.shape) > INT32_MAX) {
    bytes.fail("the array must have one axis or two, each of 1 to 2^31 - 1");
  }
  const std::int64_t rows = header.shape[0];
  const std::int64_t columns = header.shape.size() == 2 ? header.shape[1] : 1;
  std::vector<double> by_columns;
  take_numbers(bytes, header.type, header.order, header.by_columns ? rows * columns : 0, by_columns);
  std::int64_t done = 0;
  return read_rows(bytes, options, [&](std::vector<double>& row) {
    if (done == rows) {
      return bytes.at_end() ? false : (bytes.fail("there is more after the array"), true);
    }
    take_numbers(bytes, header.type, header.order, header.by_columns ? 0 : columns, row);
    for (std::int64_t column = 0; header.by_columns && column < columns; ++column) {
      row.push_back(by_columns[column * rows + done]);
    }
    return ++done > 0;
  });
}

Table read_vecs(io::Input input, io::NumberType type, const TableOptions& options) {
  io::ByteReader bytes(std::move(input));
  return read_rows(bytes, options, [&](std::vector<double>& row) {
    if (bytes.at_end()) {
      return false;
    }
    const auto count = io::load<std::int32_t>(bytes.take(4, "the rows"));
    if (count < 1 || (!row.empty() && count != std::ssize(row))) {
      bytes.fail(fmt::format("the vector at byte {} has the length {}", bytes.position() - 4, count));
    }
    take_numbers(bytes, type, std::endian::little, count, row);
    return true;
  });
}

}  // namespace

Table read_table(io::Input input, std::string_view extension, const TableOptions& options) {
  if (input.peek(io::npy_signature.size()) == io::npy_signature) {
    return read_npy(std::move(input), options);
  }
  if (extension == ".fvecs" || extension == ".bvecs" || extension == ".ivecs") {
    return read_vecs(std::move(input),
                     extension[1] == 'f'   ? io::NumberType::float32
                     : extension[1] == 'b' ? io::NumberType::uint8
                                           : io::NumberType::int32,
                     options);
  }
  return read_text(std::move(input), options);
}

Table read_table(const std::filesystem::path& path, const TableOptions& options,
                 const Cancellation& cancellation) {
  return read_table(io::Input(path, cancellation), io::extension_of(path), options);
}

}  // namespace headrace::mining
