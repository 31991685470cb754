// Finding and counting the ends of lines.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace headrace::seq::grepping {

/// The bytes [begin, end) of a text.
struct Span {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  std::int64_t size() const { return end - begin; }
  std::string_view of(std::string_view text) const { return {text.data() + begin, text.data() + end}; }
};

/// Just past the first `\n` within the span, or else its end.
inline std::int64_t past_first_newline(std::string_view text, Span span) {
  const void* const found = std::memchr(text.data() + span.begin, '\n', span.size());
  return found == nullptr ? span.end : static_cast<const char*>(found) - text.data() + 1;
}

/// Just past the last `\n` within the span, or else its beginning.
inline std::int64_t past_last_newline(std::string_view text, Span span) {
  const void* const found = memrchr(text.data() + span.begin, '\n', span.size());
  return found == nullptr ? span.begin : static_cast<const char*>(found) - text.data() + 1;
}

inline std::int64_t count_newlines(std::string_view text) {
  // Sums that fit a byte let the compiler count a vector of bytes at a time.
  constexpr std::size_t piece_bytes = 240;
  std::int64_t count = 0;
  for (std::size_t first = 0; first < text.size(); first += piece_bytes) {
    std::uint8_t in_piece = 0;
    for (const char byte : text.substr(first, piece_bytes)) {
      in_piece += byte == '\n' ? 1 : 0;
    }
    count += in_piece;
  }
  return count;
}

}  // namespace headrace::seq::grepping
