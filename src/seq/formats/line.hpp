#pragma once

#include <cassert>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace headrace::seq {

/// Appends to a text with one check of its capacity, and not one for each field.
class Line {
 public:
  static constexpr std::size_t longest_number = 24;

  /// No more than `most` characters may be added.
  Line(std::string& text, std::size_t most) : text_(text) {
    text.resize(text.size() + most);
    next_ = text.data() + text.size() - most;
  }
  Line(const Line&) = delete;
  Line& operator=(const Line&) = delete;
  ~Line() { text_.resize(static_cast<std::size_t>(next_ - text_.data())); }

  Line& operator<<(char character) {
    *skip(1) = character;
    return *this;
  }

  Line& operator<<(std::string_view part) {
    part.copy(skip(part.size()), part.size());
    return *this;
  }

  Line& operator<<(std::int64_t number) {
    skip(static_cast<std::size_t>(std::to_chars(next_, next_ + longest_number, number).ptr - next_));
    return *this;
  }

  /// Room for the caller to fill.
  char* skip(std::size_t size) {
    assert(next_ + size <= text_.data() + text_.size());
    next_ += size;
    return next_ - size;
  }

 private:
  std::string& text_;
  char* next_;
};

}  // namespace headrace::seq
