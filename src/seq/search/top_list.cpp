#include "seq/search/top_list.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace headrace::seq::scan {
namespace {

bool is_better(const Candidate& first, const Candidate& second) {
  if (first.score != second.score) {
    return first.score > second.score;
  }
  const auto rank = [](const Candidate& each) {
    return std::tuple(each.origin.record, each.frame, each.origin.placement.rank());
  };
  return rank(first) < rank(second);
}

std::int64_t record_of(const Candidate& candidate) {
  return candidate.origin.record;
}

}  // namespace

bool TopList::admits(const Candidate& candidate) const {
  return !full_ || is_better(candidate, candidates_[size_ - 1]);
}

void TopList::add(Candidate candidate) {
  candidates_.push_back(std::move(candidate));
  // Trimming now and then costs a logarithm for each candidate, however long the list is.
  const std::int64_t count = std::ssize(candidates_);
  if (count > trimmed_ + trimmed_ / 2 + 4) {
    trim();
  }
}

std::vector<Candidate> TopList::take() {
  trim();
  trimmed_ = 0;
  full_ = false;
  return std::exchange(candidates_, {});
}

void TopList::trim() {
  std::ranges::sort(candidates_, [](const Candidate& first, const Candidate& second) {
    return record_of(first) != record_of(second) ? record_of(first) < record_of(second)
                                                 : is_better(first, second);
  });
  candidates_.erase(std::ranges::unique(candidates_, {}, record_of).begin(), candidates_.end());
  std::ranges::sort(candidates_, is_better);
  trimmed_ = std::min(std::ssize(candidates_), size_);
  candidates_.resize(trimmed_);
  full_ = trimmed_ == size_;
}

}  // namespace headrace::seq::scan
