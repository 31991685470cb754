#include "headrace/io/xml.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>

namespace headrace::io {
namespace {

bool is_xml_character(char32_t code) {
  return code == '\t' || code == '\n' || code == '\r' || (code >= 0x20 && code < 0xD800) ||
         (code >= 0xE000 && code < 0xFFFE) || (code >= 0x10000 && code < 0x110000);
}

// The bytes of the first character, or 0 if it is not UTF-8 or not allowed in XML.
std::size_t character_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) {
    return is_xml_character(lead) ? 1 : 0;
  }
  if (length == 1 || length > std::min<std::size_t>(text.size(), 4)) {
    return 0;
  }
  char32_t code = lead & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xC0) != 0x80) {
      return 0;
    }
    code = (code << 6) | static_cast<char32_t>(byte & 0x3F);
  }
  constexpr std::array<char32_t, 5> smallest_of_length{0, 0, 0x80, 0x800, 0x10000};
  return code >= smallest_of_length[length] && is_xml_character(code) ? length : 0;
}

std::string_view escaped(std::string_view character) {
  switch (character[0]) {
    case '&':
      return "&amp;";
    case '<':
      return "&lt;";
    case '>':
      return "&gt;";
    case '"':
      return "&quot;";
    case '\'':
      return "&apos;";
    default:
      return character;
  }
}

}  // namespace

std::string escape_xml(std::string_view text) {
  constexpr std::string_view replacement_character = "\xEF\xBF\xBD";
  std::string result;
  while (!text.empty()) {
    const std::size_t length = character_length(text);
    result += length == 0 ? replacement_character : escaped(text.substr(0, length));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

}  // namespace headrace::io
