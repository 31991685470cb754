#include "linalg/matrix_flags.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "frame/values.hpp"

namespace headrace::cli {
namespace {

using linalg::DenseFormat;
using linalg::Storage;

constexpr Choices<bool, 2> precisions{{{"single", true}, {"double", false}}};
constexpr Choices<Storage, 5> storages{{{"auto", Storage::automatic},
                                        {"csr", Storage::csr},
                                        {"sell", Storage::sell},
                                        {"hmec", Storage::hmec},
                                        {"bhyb", Storage::bhyb}}};
constexpr Choices<DenseFormat, 3> formats{
    {{"text", DenseFormat::text}, {"mtx", DenseFormat::matrix_market}, {"npy", DenseFormat::npy}}};

double parse_tolerance(std::string_view text) {
  const double tolerance = parse_number(text);
  if (tolerance < 0) {
    throw InputError(fmt::format("expected a number from 0 up, but found '{}'", text));
  }
  return tolerance;
}

}  // namespace

Argument matrix_argument(std::filesystem::path& path, std::string name) {
  return {std::move(name),
          "Matrix Market, Harwell-Boeing, Rutherford-Boeing, .npz, .npy, an edge list or a METIS graph",
          store(path)};
}

Flag precision_flag(bool& single) {
  return {.name = "--precision",
          .value = "PRECISION",
          .help = "single or double",
          .by_default = "double",
          .set = store(single, one_of(precisions))};
}

Flag storage_flag(Storage& storage) {
  return {.name = "--storage",
          .value = "NAME",
          .help =
              "csr: as given, in tiles of equal work\n"
              "sell: sliced ELL with compressed indices\n"
              "hmec: rows sorted by length into ELL blocks, the longest in CSR\n"
              "bhyb: sliced ELL of blocks, the longest rows in CSR",
          .by_default = "auto: by the structure",
          .set = store(storage, one_of(storages))};
}

Flag block_flag(int& block, std::string help) {
  return {.name = "--block",
          .value = "N",
          .help = std::move(help),
          .by_default = "the file's, or found",
          .set = store(block, [](std::string_view text) { return parse_count(text, INT32_MAX); })};
}

Flag format_flag(std::optional<DenseFormat>& format) {
  return {.name = "--format",
          .value = "FORMAT",
          .help = "text, mtx or npy",
          .by_default = "as the extension of the file says, else text",
          .set = store(format, one_of(formats))};
}

Flag tolerance_flag(std::optional<double>& tolerance, std::string help, std::string by_default) {
  return {.name = "--tol",
          .value = "NUMBER",
          .help = std::move(help),
          .by_default = std::move(by_default),
          .set = store(tolerance, parse_tolerance)};
}

Flag iterations_flag(std::int64_t& iterations) {
  return {
      .name = "--max-iter",
      .value = "N",
      .help = "Give up after so many iterations",
      .by_default = std::to_string(iterations),
      .set = store(iterations, [](std::string_view text) { return parse_whole_number(text, 0, INT32_MAX); })};
}

linalg::MatrixFile read_matrix(Invocation& invocation, const std::filesystem::path& path) {
  linalg::MatrixFile file = linalg::read_matrix(invocation.cpu(), io::Input(path, invocation.cancellation()));
  invocation.warn(file.warnings);
  return file;
}

linalg::DenseMatrix read_columns(Invocation& invocation, const std::filesystem::path& path, std::int64_t rows,
                                 std::string_view name) {
  io::Input input(path, invocation.cancellation());
  const std::string file = input.name();
  linalg::DenseMatrix array = linalg::read_dense(invocation.cpu(), std::move(input));
  if (array.rows == 1 && array.columns == rows) {
    std::swap(array.rows, array.columns);
  }
  if (array.rows != rows || array.columns == 0 || array.count != 1) {
    throw InputError(fmt::format("{}: {} must have {} rows, as the matrix needs, and it is {}{} by {}", file,
                                 name, rows, array.count == 1 ? "" : fmt::format("{} by ", array.count),
                                 array.rows, array.columns));
  }
  return array;
}

void write_array(Invocation& invocation, io::Output* output, const linalg::DenseMatrix& array,
                 std::optional<DenseFormat> format, bool single) {
  if (output != nullptr) {
    write_dense(invocation.cpu(), *output, array, format.value_or(linalg::dense_format_of(output->name())),
                single);
  }
}

std::vector<float> to_single(Invocation& invocation, const std::vector<double>& values) {
  using Limits = std::numeric_limits<float>;
  double largest = 0;
  std::int64_t too_small = 0;
  for (const double value : values) {
    largest = std::max(largest, std::abs(value));
    too_small += value != 0 && std::abs(value) < Limits::min() ? 1 : 0;
  }
  if (largest > Limits::max() || (too_small > 0 && largest < Limits::min() / Limits::epsilon())) {
    throw InputError(fmt::format("{:g} is too {} for single precision; use --precision double", largest,
                                 largest > 1 ? "large" : "small"));
  }
  if (too_small > 0) {
    invocation.warn(
        fmt::format("{} values are too small for single precision, and lose digits or become 0", too_small));
  }
  return {values.begin(), values.end()};
}

double norm_of(View<const double> vector) {
  long double squares = 0;
  for (const long double element : vector) {
    squares += element * element;
  }
  return static_cast<double>(std::sqrt(squares));
}

}  // namespace headrace::cli
