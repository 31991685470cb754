#include "linalg/formats/entries.hpp"

#include <fmt/core.h>

#include <cmath>
#include <string>
#include <string_view>

#include "headrace/io/text.hpp"
#include "linalg/formats/fields.hpp"
#include "linalg/formats/numbers.hpp"
#include "linalg/formats/scan.hpp"
#include "linalg/sparse/room.hpp"

namespace headrace::linalg {
namespace {

bool is_of_kind(double value, ValueKind kind) {
  return kind == ValueKind::real ||
         (value == std::floor(value) && (value >= 0 || kind == ValueKind::integer));
}

double read_value(const Place& place, std::string_view word, ValueKind kind, bool may_have_comma = false) {
  const double value = finite_real(place, word, may_have_comma);
  if (!is_of_kind(value, kind)) {
    place.fail(fmt::format("the header announces {}integers, and {} is not one",
                           kind == ValueKind::integer ? "" : "unsigned ", io::quote(word)));
  }
  return value;
}

Index take_index(const Place& place, std::string_view& line, std::string_view what, std::int64_t size) {
  const std::int64_t index = take_count(place, line, what);
  if (index < 1 || index > size) {
    place.fail(fmt::format("{} is {}, and must be from 1 to {}", what, index, size));
  }
  return static_cast<Index>(index - 1);
}

Triplet read_entry(const Place& place, std::string_view line, const SparseShape& shape, ValueKind kind) {
  const Index row = take_index(place, line, "the row", shape.rows);
  const Index column = take_index(place, line, "the column", shape.columns);
  const double value = kind == ValueKind::pattern ? 1 : read_value(place, io::take_word(line), kind);
  if (has_data(line)) {
    place.fail(fmt::format("there is an extra field, {}, after {}", io::quote(io::trim(line)),
                           kind == ValueKind::pattern ? "the row and column of a pattern's entry"
                                                      : "the value: complex values are not read"));
  }
  if (shape.mirror == Mirror::negated && row == column && value != 0) {
    place.fail(fmt::format("a skew-symmetric matrix has zeros on its diagonal, and ({0}, {0}) is {1}",
                           row + 1, value));
  }
  return {.row = row, .column = column, .value = value};
}

void parse_entries(const io::LineBlock& block, std::string_view name, const SparseShape shape, ValueKind kind,
                   std::vector<Triplet>& entries) {
  entries.resize(block.lines);
  Triplet* next = entries.data();
  const auto quick = [&](const char* text, const char* text_end) -> const char* {
    std::int64_t row = 0;
    std::int64_t column = 0;
    double value = 1;
    text = scan_whole(skip_gaps(text), row);
    text = text == nullptr || !is_gap(*text) ? nullptr : scan_whole(skip_gaps(text + 1), column);
    if (text != nullptr && kind != ValueKind::pattern) {
      text = is_gap(*text) ? scan_real(skip_gaps(text + 1), text_end, value) : nullptr;
      text = is_of_kind(value, kind) ? text : nullptr;
    }
    text = text == nullptr ? nullptr : skip_gaps(text);
    if (text == nullptr || *text != '\n' || row < 1 || row > shape.rows || column < 1 ||
        column > shape.columns || (shape.mirror == Mirror::negated && row == column)) {
      return nullptr;
    }
    *next++ = {.row = static_cast<Index>(row - 1), .column = static_cast<Index>(column - 1), .value = value};
    return text;
  };
  for_each_line(block, quick, [&](std::string_view line, std::int64_t number) {
    *next++ = read_entry({.name = name, .line = number}, line, shape, kind);
  });
  entries.resize(next - entries.data());
}

void read_row(const Place& place, std::string_view line, const NumberRows& rows,
              std::vector<double>& values) {
  // A spreadsheet may have left empty cells after the row, and quotes around its numbers.
  line = line.substr(0, line.find_last_not_of(",; \t") + 1);
  std::int64_t count = 0;
  for (; has_data(line); ++count) {
    std::string_view word = io::take_word(line);
    if (word.size() > 2 && word.front() == '"' && word.back() == '"') {
      word = word.substr(1, word.size() - 2);
    }
    values.push_back(read_value(place, word, rows.kind, rows.decimal_commas));
  }
  if (count != rows.width) {
    place.fail(fmt::format("the line has {} number{}, and should have {}", count, count == 1 ? "" : "s",
                           rows.width));
  }
}

void parse_numbers(const io::LineBlock& block, std::string_view name, const NumberRows& rows,
                   std::vector<double>& values) {
  values.clear();
  const auto quick = [&](const char* text, const char* text_end) -> const char* {
    const std::size_t before = values.size();
    for (text = skip_gaps(text); *text != '\n'; text = skip_gaps(text)) {
      double value = 0;
      const char* const end = scan_real(text, text_end, value);
      if (end == nullptr || !io::is_blank(*end) || !is_of_kind(value, rows.kind)) {
        break;
      }
      values.push_back(value);
      text = end;
    }
    if (*text == '\n' && values.size() == before + rows.width) {
      return text;
    }
    values.resize(before);
    return nullptr;
  };
  for_each_line(block, quick, [&](std::string_view line, std::int64_t number) {
    read_row({.name = name, .line = number}, line, rows, values);
  });
}

/// `wanted` of the block's lines with data were still announced.
[[noreturn]] void fail_for_excess(const io::LineBlock& block, std::string_view name, std::int64_t wanted,
                                  std::int64_t announced) {
  Place place{.name = name};
  for_each_line(block, no_quick_way, [&](std::string_view /*line*/, std::int64_t number) {
    place.line = wanted-- == 0 ? number : place.line;
  });
  place.fail(fmt::format("there are more than the {} entries that the header announces", announced));
}

void require_all(const io::LineReader& lines, std::int64_t found, std::int64_t announced) {
  if (found < announced) {
    lines.fail(fmt::format("the file is cut off after {} of the {} entries that the header announces", found,
                           announced));
  }
}

}  // namespace

MatrixFile read_entries(CpuExecutor& cpu, io::LineReader& lines, const SparseShape& shape, ValueKind kind) {
  const std::string& name = lines.input().name();
  const Place header{.name = name, .line = lines.line_number()};
  check_sizes(header, shape.rows, shape.columns, shape.mirror);
  check_file_size(header, lines.input(), 4.0 * shape.entries, fmt::format("{} entries", shape.entries));
  std::vector<Triplet> entries = room_for_entries(cpu, header, shape);
  MatrixFile file;
  io::parse_line_blocks<std::vector<Triplet>>(
      cpu, lines,
      [&](const io::LineBlock& block, std::vector<Triplet>& parsed) {
        parse_entries(block, name, shape, kind, parsed);
      },
      [&](const io::LineBlock& block, const std::vector<Triplet>& parsed) {
        const std::int64_t wanted = shape.entries - std::ssize(entries);
        if (std::ssize(parsed) > wanted) {
          fail_for_excess(block, name, wanted, shape.entries);
        }
        entries.insert(entries.end(), parsed.begin(), parsed.end());
        if (block.lacked_line_end && !parsed.empty()) {
          file.warnings.push_back(
              Place{name}.say("the last line has no line ending, so its last number may be cut off"));
        }
      });
  require_all(lines, std::ssize(entries), shape.entries);
  file.matrix = matrix_of_entries(cpu, {.name = name}, shape, view_of(entries), 1);
  return file;
}

std::vector<double> read_numbers(CpuExecutor& cpu, io::LineReader& lines, const NumberRows& rows) {
  const std::string& name = lines.input().name();
  const std::string reading = Place{name}.say("reading the numbers");
  std::vector<double> values;
  make_room(cpu, values, rows.count.value_or(0), reading);
  io::parse_line_blocks<std::vector<double>>(
      cpu, lines,
      [&](const io::LineBlock& block, std::vector<double>& parsed) {
        parse_numbers(block, name, rows, parsed);
      },
      [&](const io::LineBlock& block, const std::vector<double>& parsed) {
        if (rows.count && std::ssize(values) + std::ssize(parsed) > *rows.count) {
          fail_for_excess(block, name, (*rows.count - std::ssize(values)) / rows.width, *rows.count);
        }
        make_room(cpu, values, std::ssize(parsed), reading);
        values.insert(values.end(), parsed.begin(), parsed.end());
      });
  require_all(lines, std::ssize(values), rows.count.value_or(0));
  return values;
}

}  // namespace headrace::linalg
