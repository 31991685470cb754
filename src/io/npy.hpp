// NumPy's .npy files.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>
#include <vector>

#include "headrace/io/number_type.hpp"
#include "io/byte_reader.hpp"

namespace headrace::io {

inline constexpr std::string_view npy_signature = "\x93NUMPY";

struct NpyHeader {
  NumberType type;
  std::endian order;
  bool by_columns;  ///< In Fortran's order.
  std::vector<std::int64_t> shape;
};

/// Leaves the reader at the first element. Throws InputError unless the elements are integers or reals.
NpyHeader read_npy_header(ByteReader& bytes);

}  // namespace headrace::io
