#include "headrace/io/line_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "headrace/core/error.hpp"

namespace headrace::io {
namespace {

// Small enough that what a read brings is still in the cache when it is parsed.
constexpr std::size_t buffer_size = std::size_t{1} << 17;
constexpr std::size_t longest_unbroken_line = buffer_size / 2;

// The length without a last character that may lack some of its UTF-8 bytes.
std::size_t whole_characters(std::string_view text) {
  constexpr std::size_t longest_character = 4;
  for (std::size_t back = 1; back < longest_character; ++back) {
    if (static_cast<unsigned char>(text[text.size() - back]) >= 0xC0) {
      return text.size() - back;
    }
  }
  return text.size();
}

}  // namespace

LineReader::LineReader(Input input) : input_(std::move(input)), buffer_(buffer_size) {
  input_.decode_text();
}

std::optional<std::string_view> LineReader::next() {
  if (!peek()) {
    return std::nullopt;
  }
  Part part = next_part();
  if (part.ends_line) {
    return part.text;
  }
  long_line_ = part.text;
  while (!part.ends_line) {
    part = next_part();
    long_line_ += part.text;
  }
  return long_line_;
}

LineReader::Part LineReader::next_part() {
  std::size_t searched = 0;
  while (true) {
    const std::string_view unread(buffer_.data() + begin_, end_ - begin_);
    if (const std::size_t length = unread.find('\n', searched); length != std::string_view::npos) {
      return take(length, true);
    }
    if (unread.size() > longest_unbroken_line) {
      return take(whole_characters(unread), false);
    }
    searched = unread.size();
    if (!refill()) {
      return take(searched, true);
    }
  }
}

LineReader::Part LineReader::take(std::size_t length, bool ends_line) {
  const std::string_view text(buffer_.data() + begin_, length);
  begin_ = std::min(end_, begin_ + length + (ends_line ? 1 : 0));
  line_number_ += within_line_ ? 0 : 1;
  within_line_ = !ends_line;
  return {.text = text, .ends_line = ends_line};
}

// Moves what is unread to the front, and adds at least one byte unless the text has ended.
bool LineReader::refill() {
  std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= begin_;
  begin_ = 0;
  const std::size_t kept = end_;
  while (end_ == kept && !exhausted_) {
    const std::size_t count = input_.read(std::span(buffer_).subspan(kept));
    exhausted_ = count == 0;
    end_ = unify_line_endings(kept, kept + count);
  }
  return end_ > kept;
}

// Turns CR and CRLF into LF in place, and returns the new end.
std::size_t LineReader::unify_line_endings(std::size_t first, std::size_t last) {
  const std::string_view text(buffer_.data(), last);
  std::size_t written = first;
  while (first < last) {
    if (std::exchange(after_carriage_return_, false) && text[first] == '\n') {
      ++first;
    }
    const std::size_t stop = std::min(text.find('\r', first), last);
    if (written != first) {
      std::memmove(buffer_.data() + written, text.data() + first, stop - first);
    }
    written += stop - first;
    first = stop + 1;
    if (stop < last) {
      buffer_[written++] = '\n';
      after_carriage_return_ = true;
    }
  }
  return written;
}

void LineReader::fail(std::string_view cause) const {
  throw InputError(fmt::format("{}:{}: {}", input_.name(), line_number_, cause));
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string quoted = "'";
  for (const char character : text.substr(0, longest)) {
    if (character >= ' ' && character <= '~') {
      quoted += character;
    } else {
      quoted += fmt::format("\\x{:02X}", static_cast<unsigned char>(character));
    }
  }
  return quoted + (text.size() > longest ? "...'" : "'");
}

}  // namespace headrace::io
