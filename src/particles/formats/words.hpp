#pragma once

#include <fmt/core.h>

#include <cmath>
#include <string_view>
#include <vector>

#include "headrace/io/line_reader.hpp"
#include "headrace/io/text.hpp"
#include "headrace/particles/vector.hpp"

namespace headrace::particles {

/// A text as lines of words.
class WordLines {
 public:
  explicit WordLines(io::LineReader& lines) : lines_(&lines) {}

  /// Moves to the next line that has a word before any `#`.
  bool next() {
    while (const std::optional<std::string_view> line = lines_->next()) {
      const std::size_t mark = std::min(line->find('#'), line->size());
      comment_ = io::trim(line->substr(std::min(mark + 1, line->size())));
      text_ = io::trim(line->substr(0, mark));
      words_.clear();
      for (std::string_view rest = text_; !rest.empty();) {
        words_.push_back(io::take_word(rest));
      }
      if (!words_.empty()) {
        return true;
      }
    }
    words_.clear();
    return false;
  }

  /// `part` completes "the file is cut off in ...".
  void require_next(std::string_view part) {
    if (!next()) {
      fail(fmt::format("the file is cut off in {}", part));
    }
  }

  std::size_t size() const { return words_.size(); }
  std::string_view operator[](std::size_t place) const { return words_[place]; }
  std::string_view text() const { return text_; }
  std::string_view comment() const { return comment_; }

  void require_words(std::size_t count, std::string_view what) const {
    if (size() != count) {
      fail(fmt::format("{} has {} fields, and needs {}: {}", what, size(), count, io::quote(text_)));
    }
  }

  double number(std::size_t place) const {
    const std::optional<double> value = io::to_number(words_[place]);
    if (!value || !std::isfinite(*value)) {
      fail(fmt::format("{} is not a finite number", io::quote(words_[place])));
    }
    return *value;
  }

  std::int64_t whole(std::size_t place, std::int64_t least, std::int64_t most) const {
    const auto value = io::to_number<std::int64_t>(words_[place]);
    if (!value || *value < least || *value > most) {
      fail(fmt::format("{} is not a whole number from {} to {}", io::quote(words_[place]), least, most));
    }
    return *value;
  }

  Vector vector(std::size_t first) const { return {number(first), number(first + 1), number(first + 2)}; }

  [[noreturn]] void fail(std::string_view cause) const { lines_->fail(cause); }

 private:
  io::LineReader* lines_;
  std::string_view text_;
  std::string_view comment_;
  std::vector<std::string_view> words_;
};

}  // namespace headrace::particles
