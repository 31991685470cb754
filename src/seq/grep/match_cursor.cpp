#include "seq/grep/match_cursor.hpp"

#include <algorithm>
#include <limits>

namespace headrace::seq::grepping {
namespace {

/// Only a line that is longer than a batch is loaded in several pieces.
constexpr std::int64_t widest_window = std::int64_t{1} << 23;
constexpr std::int64_t most_occurrences = std::int64_t{1} << 15;

}  // namespace

MatchCursor::MatchCursor(const Matcher& matcher, Context& worker)
    : matcher_(&matcher),
      scanner_(matcher.engine() == nullptr ? nullptr : matcher.engine()->make_scanner(worker)),
      window_(widest_window) {}

void MatchCursor::start(std::string_view text, Span lines) {
  text_ = text;
  lines_ = lines;
  loaded_ = {lines.begin, lines.begin};
  scanned_ = lines.begin;
  found_.clear();
  next_ = 0;
}

bool MatchCursor::scan_on(std::int64_t position) {
  const std::int64_t first = std::max(position, scanned_);
  if (!scanner_ || first >= lines_.end) {
    return false;
  }
  if (first >= loaded_.end) {
    loaded_ = {std::max(first + 1 - matcher_->engine()->reach(), lines_.begin),
               std::min(first + widest_window, lines_.end)};
    scanner_->load(loaded_.of(text_));
  }
  next_ = 0;
  while (true) {
    scanned_ = std::min(first + window_, loaded_.end);
    // One place has at most one occurrence for each pattern.
    const std::int64_t most = window_ > 1 ? most_occurrences : std::numeric_limits<std::int32_t>::max();
    if (scanner_->scan(first - loaded_.begin, scanned_ - loaded_.begin, most, found_)) {
      break;
    }
    window_ = std::max<std::int64_t>((scanned_ - first) / 4, 1);
  }
  if (scanned_ - first == window_ && std::ssize(found_) < most_occurrences / 4) {
    window_ = std::min(2 * window_, widest_window);
  }
  return true;
}

}  // namespace headrace::seq::grepping
