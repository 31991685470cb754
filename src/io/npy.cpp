#include "headrace/io/npy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>

#include "headrace/io/line_reader.hpp"
#include "headrace/io/text.hpp"

namespace headrace::io {
namespace {

// In the order of NumberType.
constexpr std::array<std::string_view, 10> codes{"i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"};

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

  const std::string_view dtype = value_of(header, "descr", bytes);
  const std::string_view given = dtype.size() > 4 && dtype[0] == dtype[4] ? dtype.substr(2, 2) : "";
  const auto* const code = std::ranges::find(codes, given == "b1" ? "u1" : given);
  if (code == codes.end()) {
    const bool is_complex = dtype.size() > 2 && dtype[2] == 'c';
    bytes.fail("the array must hold integers, float32 or float64, and its dtype is " +
               (dtype.starts_with('\'') ? quote(dtype.substr(1, dtype.find('\'', 1) - 1))
                                        : quote(dtype.substr(0, dtype.find(", 'fortran_order")))) +
               (is_complex ? ", which is complex" : ""));
  }
  return {.type = static_cast<NumberType>(code - codes.begin()),
          .order = dtype[1] == '>' ? std::endian::big : std::endian::little,
          .by_columns = value_of(header, "fortran_order", bytes).starts_with("True"),
          .shape = read_shape(value_of(header, "shape", bytes), bytes)};
}

std::string format_npy_header(const NpyHeader& header) {
  std::string shape;
  for (const std::int64_t size : header.shape) {
    shape += (shape.empty() ? "" : ", ") + std::to_string(size);
  }
  std::string text =
      fmt::format("{{'descr': '{}{}', 'fortran_order': {}, 'shape': ({}{}), }}",
                  header.order == std::endian::big ? '>' : '<', codes[static_cast<std::size_t>(header.type)],
                  header.by_columns ? "True" : "False", shape, header.shape.size() == 1 ? "," : "");
  // The elements begin at a multiple of 64 bytes, so that a mapped file is aligned.
  constexpr std::size_t alignment = 64;
  constexpr std::size_t before_text = npy_signature.size() + 4;
  text.append(alignment - 1 - (before_text + text.size()) % alignment, ' ');
  text += '\n';
  const std::string version_and_length{1, 0, static_cast<char>(text.size() % 256),
                                       static_cast<char>(text.size() / 256)};
  return std::string(npy_signature) + version_and_length + text;
}

}  // namespace headrace::io
