#include "seq/grep/matcher.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>
#include <utility>

#include "headrace/core/integers.hpp"
#include "seq/letters.hpp"

namespace headrace::seq::grepping {
namespace {

/// A list of keys may repeat each thousands of times, and the engine would report every copy.
void remove_repeats(std::vector<std::string>& patterns) {
  constexpr std::int32_t vacant = -1;
  std::vector<std::int32_t> slots(std::bit_ceil(2 * patterns.size() + 1), vacant);
  const std::size_t mask = slots.size() - 1;
  std::size_t kept = 0;
  for (std::string& pattern : patterns) {
    std::size_t slot = std::hash<std::string>()(pattern) & mask;
    while (slots[slot] != vacant && patterns[slots[slot]] != pattern) {
      slot = (slot + 1) & mask;
    }
    if (slots[slot] == vacant) {
      slots[slot] = narrow<std::int32_t>(kept, "the number of patterns");
      patterns[kept++].swap(pattern);
    }
  }
  patterns.resize(kept);
}

/// A line that holds a pattern holds its prefixes too, and nested patterns would each be reported all along a
/// repeat. Very many are left alone, since sorting them would take longer than most searches.
void remove_extensions(std::vector<std::string>& patterns) {
  constexpr std::size_t most = 50'000;
  if (patterns.size() > most) {
    return;
  }
  std::ranges::sort(patterns);
  std::vector<std::string> kept;
  for (std::string& pattern : patterns) {
    if (kept.empty() || !pattern.starts_with(kept.back())) {
      kept.push_back(std::move(pattern));
    }
  }
  patterns = std::move(kept);
}

match::ExactMethod method_of(GrepAlgorithm algorithm) {
  switch (algorithm) {
    case GrepAlgorithm::wu_manber:
      return match::ExactMethod::wu_manber;
    case GrepAlgorithm::filter:
      return match::ExactMethod::filter;
    case GrepAlgorithm::automatic:
      break;
  }
  return match::ExactMethod::fastest;
}

bool is_word_byte(char byte) {
  const char upper = upper_case(byte);
  return (upper >= 'A' && upper <= 'Z') || (byte >= '0' && byte <= '9') || byte == '_';
}

}  // namespace

Matcher::Matcher(std::vector<std::string> patterns, const GrepOptions& options)
    : errors_(options.errors),
      ignore_case_(options.ignore_case),
      extent_(options.extent == GrepExtent::word_and_line ? GrepExtent::line : options.extent),
      patterns_(std::move(patterns)) {
  remove_repeats(patterns_);
  if (extent_ == GrepExtent::any && options.report != GrepReport::matches) {
    remove_extensions(patterns_);
  }
  const auto is_trivial = [this](const std::string& pattern) { return std::ssize(pattern) <= errors_; };
  std::ranges::copy_if(patterns_, std::back_inserter(trivial_), is_trivial);
  std::erase_if(patterns_, is_trivial);
  if (patterns_.empty() || (matches_every_line() && options.report != GrepReport::matches)) {
    return;
  }
  const match::LetterRule rule = ignore_case_ ? match::LetterRule::ignore_case : match::LetterRule::exact;
  engine_ = errors_ == 0 ? make_exact_engine(patterns_, rule, method_of(options.algorithm))
                         : make_approximate_engine(patterns_, rule, match::Metric::edit, errors_);
}

bool Matcher::matches_trivially(std::string_view text, Span line) const {
  if (extent_ == GrepExtent::any) {
    return has_trivial_patterns();
  }
  for (std::int64_t end = extent_ == GrepExtent::line ? line.end - 1 : line.begin; end < line.end; ++end) {
    if (std::ranges::any_of(trivial_,
                            [&](const std::string& pattern) { return covers_enough(text, end, pattern); })) {
      return true;
    }
  }
  return false;
}

bool Matcher::is_border(char byte) const {
  return extent_ == GrepExtent::line ? byte == '\n' : !is_word_byte(byte);
}

bool Matcher::may_start_at(std::string_view text, std::int64_t start) const {
  return start == 0 || is_border(text[start - 1]);
}

bool Matcher::covers_enough(std::string_view text, std::int64_t end, std::string_view pattern) const {
  return is_border(text[end]) && (errors_ == 0 ? may_start_at(text, end - std::ssize(pattern))
                                               : starts_well_with_errors(text, end, pattern));
}

// Grows a stretch leftward from `end`, and keeps its edit distance to each suffix of the pattern. Only the
// suffixes whose lengths differ from its own by at most the errors can matter.
bool Matcher::starts_well_with_errors(std::string_view text, std::int64_t end,
                                      std::string_view pattern) const {
  const std::int64_t length = std::ssize(pattern);
  const auto differ = [this](char one, char other) {
    return ignore_case_ ? upper_case(one) != upper_case(other) : one != other;
  };
  std::vector<std::int64_t> distances(length + 1);
  std::iota(distances.begin(), distances.end(), 0);
  for (std::int64_t taken = 0;; ++taken) {
    const std::int64_t start = end - taken;
    if (distances[length] <= errors_ && may_start_at(text, start)) {
      return true;
    }
    if (start == 0 || text[start - 1] == '\n' || taken == length + errors_) {
      return false;
    }
    const std::int64_t below_band = std::max<std::int64_t>(taken - errors_, 0);
    std::int64_t diagonal = std::exchange(distances[below_band], taken + 1);
    for (std::int64_t suffix = below_band + 1; suffix <= std::min(taken + 1 + errors_, length); ++suffix) {
      const std::int64_t paired = diagonal + (differ(pattern[length - suffix], text[start - 1]) ? 1 : 0);
      diagonal = distances[suffix];
      distances[suffix] = std::min({paired, diagonal + 1, distances[suffix - 1] + 1});
    }
  }
}

}  // namespace headrace::seq::grepping
