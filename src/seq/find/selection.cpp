#include "seq/find/selection.hpp"

#include <algorithm>

namespace headrace::seq::finding {

void keep_minima(std::vector<match::Occurrence>& occurrences) {
  struct Verdict {
    std::int32_t shadow = 0;  // For how many more ends a lower distance before this run counts.
    bool outdone = false;     // By the next end.
  };
  std::vector<Verdict> verdicts(occurrences.size());
  // The same probe's occurrence at the end before is in order too, so one cursor finds them all.
  std::size_t cursor = 0;
  for (std::size_t index = 0; index < occurrences.size(); ++index) {
    const match::Occurrence& here = occurrences[index];
    const match::Occurrence sought{.end = here.end - 1, .pattern = here.pattern};
    while (occurrences[cursor] < sought) {
      ++cursor;
    }
    const match::Occurrence& before = occurrences[cursor];
    if (before.end != sought.end || before.pattern != sought.pattern) {
      continue;
    }
    verdicts[cursor].outdone = here.distance <= before.distance;
    if (before.distance < here.distance) {
      verdicts[index].shadow = longest_shoulder;
    } else if (before.distance == here.distance) {
      verdicts[index].shadow = std::max(verdicts[cursor].shadow - 1, 0);
    }
  }
  std::size_t kept = 0;
  for (std::size_t index = 0; index < occurrences.size(); ++index) {
    if (occurrences[index].distance == 0 || (verdicts[index].shadow == 0 && !verdicts[index].outdone)) {
      occurrences[kept++] = occurrences[index];
    }
  }
  occurrences.resize(kept);
}

void LeastDistances::note(const Match& match) {
  std::int32_t& least = least_[match.pattern];
  if (least == none) {
    noted_.push_back(match.pattern);
  }
  least = std::min(least, match.distance);
}

void LeastDistances::forget() {
  for (const std::int32_t pattern : noted_) {
    least_[pattern] = none;
  }
  noted_.clear();
}

void LeastDistances::keep_best(std::vector<Match>& matches) {
  std::size_t kept = 0;
  for (std::size_t begin = 0, end = 0; begin < matches.size(); forget()) {
    for (; end < matches.size() && matches[end].record == matches[begin].record; ++end) {
      note(matches[end]);
    }
    for (; begin < end; ++begin) {
      if (is_least(matches[begin])) {
        matches[kept++] = matches[begin];
      }
    }
  }
  matches.resize(kept);
}

}  // namespace headrace::seq::finding
