// The lines of a text, and their fields.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/io/input.hpp"
#include "headrace/io/line_blocks.hpp"

namespace headrace::linalg {

/// Whether a line, or the rest of one, is neither blank nor a comment after `#` or `%`.
bool has_data(std::string_view line);

/// The first lines of a text, from which its format is told.
struct TextStart {
  struct Row {
    std::int64_t line = 0;
    std::string text{};
  };

  std::vector<std::string> lines{};  ///< As they are.
  std::vector<Row> rows{};           ///< Those with data.
  bool is_whole = false;             ///< The text has no more.
};

/// Leaves all of the text to be read. Throws InputError if it is not text.
TextStart look_ahead(io::Input& input);

/// The fields of a line, without their quotes and without empty ones at the end. A blank as the delimiter
/// stands for any run of blanks and tabs. A field in braces takes the rest of the line.
void split_fields(std::string_view line, char delimiter, std::vector<std::string_view>& fields);

/// The semicolon, tab, comma or blank that best cuts the rows into `labels` names and then a number.
char choose_delimiter(const TextStart& start, std::size_t labels);

/// Offers each line to `quick(text, text_end)`, which returns the line's `\n` if it took the line. Any other
/// that has data goes to `careful(line, line_number)`.
template <class Quick, class Careful>
void for_each_line(const io::LineBlock& block, const Quick& quick, const Careful& careful) {
  const char* text = block.text.data();
  const char* const text_end = text + block.text.size();
  for (std::int64_t number = block.first_line; text < text_end; ++number) {
    if (const char* const line_end = quick(text, text_end); line_end != nullptr && *line_end == '\n') {
      text = line_end + 1;
      continue;
    }
    const std::string_view rest(text, text_end - text);
    const std::string_view line = rest.substr(0, rest.find('\n'));
    if (has_data(line)) {
      careful(line, number);
    }
    text += line.size() + 1;
  }
}

/// For a caller that has no quick way.
inline constexpr auto no_quick_way = [](const char* /*text*/, const char* /*text_end*/) -> const char* {
  return nullptr;
};

}  // namespace headrace::linalg
