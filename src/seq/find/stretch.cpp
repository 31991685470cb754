// Ukkonen (1985), "Algorithms for approximate string matching", from the match's end backward: for one error
// after another, how many of the pattern's letters each diagonal gets through. Diagonal d has used d more
// letters of the text than of the pattern. This takes time for the square of the distance, and not of the
// length.
#include "seq/find/stretch.hpp"

#include <algorithm>
#include <cassert>
#include <cstddef>

#include "seq/match/letter_match.hpp"

namespace headrace::seq::finding {

std::int64_t StretchFinder::longest(std::string_view pattern, std::string_view text, int distance) {
  constexpr std::int64_t nowhere = -2;
  const std::int64_t length = std::ssize(pattern);
  reached_.assign(std::size_t{2} * distance + 3, nowhere);
  std::int64_t* const reached = reached_.data() + distance + 1;
  reached[0] = -1;
  for (int errors = 0; errors <= distance; ++errors) {
    std::int64_t on_the_left = nowhere;
    for (int diagonal = -errors; diagonal <= std::min<std::int64_t>(errors, std::ssize(text)); ++diagonal) {
      const std::int64_t limit = std::min(length, std::ssize(text) - diagonal);
      std::int64_t letters =
          std::min(std::max({on_the_left, reached[diagonal] + 1, reached[diagonal + 1] + 1}), limit);
      while (letters < limit &&
             letter_matches(rule_, pattern.rbegin()[letters], text.rbegin()[letters + diagonal])) {
        ++letters;
      }
      on_the_left = reached[diagonal];
      reached[diagonal] = letters;
    }
  }
  int diagonal = distance;
  while (reached[diagonal] < length) {
    assert(diagonal > -distance);
    --diagonal;
  }
  return length + diagonal;
}

}  // namespace headrace::seq::finding
