// The bodies of text files, parsed on all threads.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "headrace/io/line_reader.hpp"
#include "linalg/formats/contents.hpp"

namespace headrace::linalg {

enum class ValueKind : std::uint8_t { real, integer, unsigned_integer, pattern };

/// The rest of a text, as lines of `row column value` that count from 1.
MatrixFile read_entries(CpuExecutor& cpu, io::LineReader& lines, const SparseShape& shape, ValueKind kind);

struct NumberRows {
  std::int64_t width = 1;
  std::optional<std::int64_t> count{};  ///< Of the numbers, if a header announces it.
  ValueKind kind = ValueKind::real;
  bool decimal_commas = false;
};

/// The rest of a text, as lines of numbers with blanks between them.
std::vector<double> read_numbers(CpuExecutor& cpu, io::LineReader& lines, const NumberRows& rows);

}  // namespace headrace::linalg
