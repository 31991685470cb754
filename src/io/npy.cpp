#include "io/npy.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "headrace/io/line_reader.hpp"
#include "headrace/io/text.hpp"

namespace headrace::io {
namespace {

/// The header is a dictionary in Python's syntax. This is its text from one key's value on.
std::string_view value_of(std::string_view header, const std::string& key, const ByteReader& bytes) {
  const std::size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) {
    bytes.fail("the .npy header has no " + key);
  }
  return trim(header.substr(colon + 1));
}

std::vector<std::int64_t> read_shape(std::string_view text, const ByteReader& bytes) {
  std::string sizes(text.substr(0, text.find(')')));
  std::ranges::replace_if(sizes, [](char each) { return each == '(' || each == ',' || each == 'L'; }, ' ');
  std::vector<std::int64_t> shape;
  for (std::string_view rest = sizes; !trim(rest).empty();) {
    shape.push_back(to_number<std::int64_t>(take_word(rest)).value_or(-1));
    if (shape.back() < 0) {
      bytes.fail("the .npy header has a bad shape: " + quote(text));
    }
  }
  return shape;
}

}  // namespace

NpyHeader read_npy_header(ByteReader& bytes) {
  constexpr std::string_view part = "the .npy header";
  const bool is_short = bytes.take(npy_signature.size() + 2, part)[npy_signature.size()] == 1;
  const std::size_t length =
      is_short ? load<std::uint16_t>(bytes.take(2, part)) : load<std::uint32_t>(bytes.take(4, part));
  const std::string header(bytes.take(length, part), length);

  // In the order of NumberType.
  constexpr std::array<std::string_view, 10> codes{"i1", "u1", "i2", "u2", "i4",
                                                   "u4", "i8", "u8", "f4", "f8"};
  const std::string_view dtype = value_of(header, "descr", bytes);
  const auto* const code =
      dtype.size() > 4 && dtype[0] == dtype[4] ? std::ranges::find(codes, dtype.substr(2, 2)) : codes.end();
  if (code == codes.end()) {
    bytes.fail("the array must hold integers, float32 or float64, and its dtype is " +
               quote(dtype.substr(0, dtype.find(", 'fortran_order"))));
  }
  return {.type = static_cast<NumberType>(code - codes.begin()),
          .order = dtype[1] == '>' ? std::endian::big : std::endian::little,
          .by_columns = value_of(header, "fortran_order", bytes).starts_with("True"),
          .shape = read_shape(value_of(header, "shape", bytes), bytes)};
}

}  // namespace headrace::io
