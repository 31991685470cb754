// Where a match starts.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "seq/match/engine.hpp"

namespace headrace::seq::finding {

class StretchFinder {
 public:
  explicit StretchFinder(match::LetterRule rule) : rule_(rule) {}

  /// The length of the longest end of `text` whose edit distance from the pattern is `distance`, the least
  /// that any end has.
  std::int64_t longest(std::string_view pattern, std::string_view text, int distance);

 private:
  match::LetterRule rule_;
  std::vector<std::int64_t> reached_;
};

}  // namespace headrace::seq::finding
