#pragma once

#include <cstddef>
#include <cstdio>
#include <functional>
#include <memory>
#include <vector>

#include "headrace/seq/find.hpp"

namespace headrace::seq::finding {

/// A queue of matches in bounded memory: the older ones wait in a temporary file. Throws ResourceError if
/// that cannot be had.
class MatchSpool {
 public:
  explicit MatchSpool(std::size_t most_in_memory) : most_in_memory_(most_in_memory) {}

  bool empty() const { return latest_.empty(); }
  void add(const Match& match);
  /// Hands over all matches, in order and some at a time, and is then empty.
  void drain(const std::function<void(std::vector<Match>&)>& take);

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  std::size_t most_in_memory_;
  std::vector<Match> latest_;
  std::unique_ptr<std::FILE, Close> file_;
  std::size_t blocks_in_file_ = 0;
};

}  // namespace headrace::seq::finding
