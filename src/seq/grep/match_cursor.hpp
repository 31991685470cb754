#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "headrace/core/context.hpp"
#include "seq/grep/lines.hpp"
#include "seq/grep/matcher.hpp"

namespace headrace::seq::grepping {

/// Walks through the engine's matches in a text, in the order of their ends. It scans a window at a time, and
/// narrows that where matches are dense, so that a flood takes little memory and what is skipped is not
/// scanned.
class MatchCursor {
 public:
  MatchCursor(const Matcher& matcher, Context& worker);

  /// The span is of whole lines.
  void start(std::string_view text, Span lines);

  /// The next match that ends after `position`, which must not go back. It stays the next until it is popped.
  /// Its beginning is only right for a search without errors.
  std::optional<Span> peek(std::int64_t position) {
    return peek(position, [this](Span match, std::int32_t pattern) {
      return matcher_->accepts(text_, match.end, pattern);
    });
  }

  /// The same, with another judge of the engine's occurrences.
  template <class Accepts>
  std::optional<Span> peek(std::int64_t position, const Accepts& accepts) {
    do {
      for (; next_ < found_.size(); ++next_) {
        const std::int64_t end = loaded_.begin + found_[next_].end;
        const std::int32_t pattern = found_[next_].pattern;
        if (const Span match{end - matcher_->length_of(pattern), end};
            end > position && accepts(match, pattern)) {
          return match;
        }
      }
    } while (scan_on(position));
    return std::nullopt;
  }

  void pop() { ++next_; }

 private:
  bool scan_on(std::int64_t position);

  const Matcher* matcher_;
  std::unique_ptr<match::Scanner> scanner_;
  std::int64_t window_;

  std::string_view text_;
  Span lines_;
  Span loaded_;
  std::int64_t scanned_ = 0;
  std::vector<match::Occurrence> found_;
  std::size_t next_ = 0;
};

}  // namespace headrace::seq::grepping
