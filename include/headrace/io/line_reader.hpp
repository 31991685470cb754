#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/io/input.hpp"

namespace headrace::io {

/// The lines of a text in UTF-8, whatever its byte-order mark and whether they end in LF, CRLF or CR.
/// A view that it returns has no line ending, and is valid until the next call that reads or peeks.
class LineReader {
 public:
  explicit LineReader(Input input);

  /// The next line, or the rest of one begun by `next_part`. Nothing at the end of the text.
  std::optional<std::string_view> next();

  struct Part {
    std::string_view text;
    bool ends_line = false;
  };

  /// As much of the current line as is at hand, so that a line of gigabytes needs no buffer of that size.
  /// Parts break between characters, and only lines of more than 64 KiB are broken.
  Part next_part();

  /// The first byte of what would be read next, which is `\n` for an empty line. Nothing at the end of the
  /// text.
  std::optional<char> peek() {
    return begin_ < end_ || refill() ? std::optional(buffer_[begin_]) : std::nullopt;
  }

  /// For a caller that parses many lines at once: what `next_part` has just returned, or an end of it, with
  /// its `\n` and all that is at hand after that.
  std::string_view at_hand_from(std::string_view line) const {
    const std::string_view all(buffer_.data(), end_);
    return all.substr(line.data() - buffer_.data());
  }
  /// Passes over whole lines that are at hand.
  void skip(std::size_t bytes, std::int64_t lines) {
    begin_ += bytes;
    line_number_ += lines;
  }

  /// Of the line last read, from 1.
  std::int64_t line_number() const { return line_number_; }
  const Input& input() const { return input_; }

  /// Throws an InputError of the form `file:line: cause`.
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  bool refill();
  std::size_t unify_line_endings(std::size_t first, std::size_t last);
  Part take(std::size_t length, bool ends_line);

  Input input_;
  std::vector<char> buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::string long_line_;
  std::int64_t line_number_ = 0;
  bool within_line_ = false;
  bool after_carriage_return_ = false;
  bool exhausted_ = false;
};

/// A piece of someone's file, made fit for a message: quoted, shortened, and with unprintable bytes as
/// `\xNN`.
std::string quote(std::string_view text);

}  // namespace headrace::io
