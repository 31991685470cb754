#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <string>

#include "headrace/core/error.hpp"
#include "headrace/core/integers.hpp"
#include "headrace/io/file_names.hpp"
#include "headrace/io/npy.hpp"
#include "headrace/io/pieces.hpp"
#include "headrace/linalg/files.hpp"

namespace headrace::linalg {
namespace {

void append_text(std::string& text, double value, bool single) {
  std::array<char, 32> digits{};
  char* const first = digits.data();
  char* const last = first + digits.size();
  text.append(first, (single ? std::to_chars(first, last, static_cast<float>(value))
                             : std::to_chars(first, last, value))
                         .ptr);
}

template <class T>
void append_bytes(std::string& bytes, T value) {
  bytes.append(std::bit_cast<std::array<char, sizeof(T)>>(value).data(), sizeof(T));
}

/// The element at this place when the matrices are listed row by row.
double in_row_order(const DenseMatrix& matrix, std::int64_t place) {
  const std::int64_t line = place / matrix.columns;
  const std::int64_t layer = line / matrix.rows;
  return matrix.values[(layer * matrix.columns + place % matrix.columns) * matrix.rows + line % matrix.rows];
}

/// `append(bytes, place)` makes the bytes of one element.
template <class Append>
void write_elements(CpuExecutor& cpu, io::Output& output, std::int64_t count, const Append& append) {
  constexpr std::int64_t piece_length = 1 << 14;
  const auto make = [&](std::int64_t piece) {
    std::string bytes;
    for (std::int64_t place = piece * piece_length; place < std::min(count, (piece + 1) * piece_length);
         ++place) {
      append(bytes, place);
    }
    return bytes;
  };
  io::for_pieces_in_order(cpu, ceil_div(count, piece_length), make,
                          [&](const std::string& bytes) { output.write(bytes); });
}

void write_npy(CpuExecutor& cpu, io::Output& output, const DenseMatrix& matrix, bool single) {
  io::NpyHeader header{.type = single ? io::NumberType::float32 : io::NumberType::float64,
                       .order = std::endian::native,
                       .by_columns = false,
                       .shape = {matrix.rows}};
  if (matrix.stacked || matrix.count != 1) {
    header.shape = {matrix.count, matrix.rows, matrix.columns};
  } else if (matrix.columns != 1) {
    header.shape = {matrix.rows, matrix.columns};
    header.by_columns = true;
  }
  output.write(io::format_npy_header(header));
  write_elements(cpu, output, std::ssize(matrix.values), [&](std::string& bytes, std::int64_t place) {
    const double value = header.shape.size() == 3 ? in_row_order(matrix, place) : matrix.values[place];
    if (single) {
      append_bytes(bytes, static_cast<float>(value));
    } else {
      append_bytes(bytes, value);
    }
  });
}

void write_matrix_market(CpuExecutor& cpu, io::Output& output, const DenseMatrix& matrix, bool single) {
  if (matrix.count != 1) {
    throw InputError(
        fmt::format("{}: a Matrix Market file holds one matrix, and there are {}: write .npy or text",
                    output.name(), matrix.count));
  }
  output.write(fmt::format("%%MatrixMarket matrix array real general\n{} {}\n", matrix.rows, matrix.columns));
  write_elements(cpu, output, std::ssize(matrix.values), [&](std::string& text, std::int64_t place) {
    append_text(text, matrix.values[place], single);
    text += '\n';
  });
}

void write_text(CpuExecutor& cpu, io::Output& output, const DenseMatrix& matrix, bool single) {
  write_elements(cpu, output, std::ssize(matrix.values), [&](std::string& text, std::int64_t place) {
    if (place > 0 && place % (matrix.rows * matrix.columns) == 0) {
      text += '\n';
    }
    append_text(text, in_row_order(matrix, place), single);
    text += (place + 1) % matrix.columns == 0 ? '\n' : ' ';
  });
}

}  // namespace

DenseFormat dense_format_of(const std::filesystem::path& path) {
  const std::string extension = io::extension_of(path);
  if (extension == ".mtx") {
    return DenseFormat::matrix_market;
  }
  return extension == ".npy" ? DenseFormat::npy : DenseFormat::text;
}

void write_dense(CpuExecutor& cpu, io::Output& output, const DenseMatrix& matrix, DenseFormat format,
                 bool single) {
  if (std::min({matrix.count, matrix.rows, matrix.columns}) < 0 ||
      1.0 * matrix.count * matrix.rows * matrix.columns != static_cast<double>(matrix.values.size())) {
    throw InputError(fmt::format("{} values do not make {} x {} x {}", matrix.values.size(), matrix.count,
                                 matrix.rows, matrix.columns));
  }
  switch (format) {
    case DenseFormat::text:
      return write_text(cpu, output, matrix, single);
    case DenseFormat::matrix_market:
      return write_matrix_market(cpu, output, matrix, single);
    case DenseFormat::npy:
      return write_npy(cpu, output, matrix, single);
  }
}

}  // namespace headrace::linalg
