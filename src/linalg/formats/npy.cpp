#include "linalg/formats/npy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <utility>

#include "headrace/io/npy.hpp"
#include "linalg/formats/readers.hpp"
#include "linalg/sparse/room.hpp"

namespace headrace::linalg {
namespace {

template <class T>
void convert(const io::NpyHeader& header, const char* bytes, View<T> values) {
  io::with_type(header.type, [&](auto zero) {
    for (std::int64_t index = 0; index < values.size(); ++index) {
      // The plus makes a number of a byte.
      values[index] = static_cast<T>(+io::load<decltype(zero)>(bytes + index * sizeof(zero), header.order));
    }
  });
}

template <class T>
NpyArray<T> read_array(CpuExecutor& cpu, io::Input input) {
  if (input.peek(io::npy_signature.size()) != io::npy_signature) {
    Place{input.name()}.fail("it is not a .npy array");
  }
  io::ByteReader bytes(std::move(input));
  const Place place{.name = bytes.input().name()};
  const io::NpyHeader header = io::read_npy_header(bytes);
  if (header.shape.size() > 3) {
    place.fail(fmt::format("the array has {} dimensions, and may have at most 3", header.shape.size()));
  }
  if (std::is_integral_v<T> && io::is_real(header.type)) {
    place.fail("the array must hold integers, and holds reals");
  }
  double elements = 1;
  for (const std::int64_t size : header.shape) {
    elements *= static_cast<double>(size);
  }
  const int bytes_each = io::bytes_in(header.type);
  check_file_size(place, bytes.input(), elements * bytes_each, fmt::format("{} numbers", elements));
  require_memory(cpu, elements * sizeof(T), place.say("the array"));

  const auto count = static_cast<std::int64_t>(elements);
  NpyArray<T> array{.shape = header.shape, .by_columns = header.by_columns};
  reserve_large(array.values, count);
  constexpr std::int64_t step = 1 << 13;
  for (std::int64_t first = 0; first < count; first += step) {
    cpu.cancellation().throw_if_requested();
    const std::int64_t length = std::min(step, count - first);
    array.values.resize(first + length);
    convert(header, bytes.take(length * bytes_each, "the array"),
            view_of(array.values).subview(first, length));
  }
  if (!bytes.at_end()) {
    place.fail("there are bytes after the array");
  }
  return array;
}

void require_finite(const Place& place, const DenseMatrix& matrix) {
  const auto bad = std::ranges::find_if(matrix.values, [](double value) { return !std::isfinite(value); });
  if (bad != matrix.values.end()) {
    const std::int64_t index = bad - matrix.values.begin();
    const std::int64_t column = index / matrix.rows;
    place.fail(fmt::format("the element ({}{}, {}) is {}, which is not finite",
                           matrix.stacked ? fmt::format("{}, ", column / matrix.columns) : "",
                           index % matrix.rows, column % matrix.columns, *bad));
  }
}

}  // namespace

NpyArray<double> read_npy_reals(CpuExecutor& cpu, io::Input input) {
  return read_array<double>(cpu, std::move(input));
}

NpyArray<std::int64_t> read_npy_integers(CpuExecutor& cpu, io::Input input) {
  return read_array<std::int64_t>(cpu, std::move(input));
}

Contents read_npy(CpuExecutor& cpu, io::Input input) {
  const std::string name = input.name();
  const Place place{.name = name};
  NpyArray<double> array = read_npy_reals(cpu, std::move(input));
  if (array.shape.empty()) {
    place.fail("it holds one number without a shape, and no vector or matrix");
  }
  if (array.shape.size() == 1) {
    array.shape.push_back(1);
  }
  const bool stacked = array.shape.size() == 3;
  const Strides strides = array.strides();
  DenseMatrix matrix{.rows = array.shape[stacked ? 1 : 0],
                     .columns = array.shape.back(),
                     .count = stacked ? array.shape.front() : 1,
                     .stacked = stacked,
                     .values = std::move(array.values)};
  check_sizes(place, matrix.rows, matrix.columns);
  if (matrix.count > most_rows) {
    place.fail(fmt::format("it has {} matrices, and may have at most {}", matrix.count, most_rows));
  }
  rearrange(cpu, matrix, strides);
  require_finite(place, matrix);
  return {.file = {.format = "NumPy .npy"}, .dense = std::move(matrix), .first_number = 0};
}

}  // namespace headrace::linalg
