// Quotes within the fields of delimited text, which are doubled as in CSV.
#pragma once

#include <string>
#include <string_view>

namespace headrace::io {

/// A text as a field: in quotes if it has one of the delimiters, or a quote.
inline std::string quoted_for(std::string_view delimiters, const std::string& text) {
  if (text.find_first_of(delimiters) == std::string::npos && text.find('"') == std::string::npos) {
    return text;
  }
  std::string field = "\"";
  for (const char character : text) {
    field.append(character == '"' ? 2 : 1, character);
  }
  return field + '"';
}

/// The text of a field whose outer quotes are gone: doubled quotes are one.
inline std::string unescaped(std::string_view field) {
  std::string text(field);
  for (std::size_t pair = text.find("\"\""); pair != std::string::npos; pair = text.find("\"\"", pair + 1)) {
    text.erase(pair, 1);
  }
  return text;
}

}  // namespace headrace::io
