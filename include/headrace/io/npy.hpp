// NumPy's .npy files.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/io/byte_reader.hpp"
#include "headrace/io/number_type.hpp"

namespace headrace::io {

inline constexpr std::string_view npy_signature = "\x93NUMPY";

struct NpyHeader {
  NumberType type;
  std::endian order;
  bool by_columns;  ///< In Fortran's order.
  std::vector<std::int64_t> shape;
};

/// Leaves the reader at the first element. Throws InputError unless the elements are integers or reals.
/// Booleans are given as `uint8`.
NpyHeader read_npy_header(ByteReader& bytes);

/// The bytes that go before the first element.
std::string format_npy_header(const NpyHeader& header);

}  // namespace headrace::io
