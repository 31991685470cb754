#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "headrace/io/line_reader.hpp"
#include "headrace/io/text.hpp"

namespace headrace::io {

/// The words of a text, whatever its lines. A word that begins with `#` begins a comment.
class Words {
 public:
  explicit Words(LineReader& lines) : lines_(&lines) {}

  /// Empty at the end of the text.
  std::string_view next() {
    std::string_view word = take_word(rest_);
    while (word.empty() || word.front() == '#') {
      const std::optional<std::string_view> line = lines_->next();
      rest_ = line.value_or("");
      word = take_word(rest_);
      if (!line) {
        break;
      }
    }
    return word;
  }

  /// A word's value. `what` completes "expected ...".
  template <class Number = double>
  Number value_of(std::string_view word, std::string_view what) const {
    const std::optional<Number> value = to_number<Number>(word);
    if (!value) {
      lines_->fail(word.empty() ? "the file or the line is cut off before " + std::string(what)
                                : "expected " + std::string(what) + ", and found " + quote(word));
    }
    return *value;
  }

  double number(std::string_view what) { return value_of(next(), what); }
  std::uint64_t count(std::string_view what) { return value_of<std::uint64_t>(next(), what); }
  double number_in_line(std::string_view what) { return value_of(take_word(rest_), what); }

  /// Drops what is left of the current line, and returns it.
  std::string_view rest_of_line() { return std::exchange(rest_, {}); }

 private:
  LineReader* lines_;
  std::string_view rest_;
};

}  // namespace headrace::io
