#include "seq/find/match_spool.hpp"

namespace headrace::seq::finding {

void MatchSpool::add(const Match& match) {
  if (latest_.size() == most_in_memory_) {
    if (!file_) {
      file_.emplace("a record's best matches");
    }
    file_->write(latest_.data(), latest_.size() * sizeof(Match));
    ++blocks_in_file_;
    latest_.clear();
  }
  latest_.push_back(match);
}

void MatchSpool::drain(const std::function<void(std::vector<Match>&)>& take) {
  if (file_) {
    file_->rewind();
    for (std::vector<Match> block; blocks_in_file_ > 0; --blocks_in_file_) {
      block.resize(most_in_memory_);
      file_->read(block.data(), block.size() * sizeof(Match));
      take(block);
    }
    file_.reset();
  }
  take(latest_);
  latest_.clear();
}

}  // namespace headrace::seq::finding
