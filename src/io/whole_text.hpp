#pragma once

#include <string>

#include "headrace/io/line_reader.hpp"

namespace headrace::io {

/// In UTF-8 and with LF, for a parser that takes a whole text.
inline std::string whole_text(Input input) {
  LineReader lines(std::move(input));
  std::string text;
  while (const std::optional<std::string_view> line = lines.next()) {
    text.append(*line).push_back('\n');
  }
  return text;
}

}  // namespace headrace::io
