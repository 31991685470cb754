#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "headrace/seq/find.hpp"
#include "seq/temporary_file.hpp"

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
  std::size_t most_in_memory_;
  std::vector<Match> latest_;
  std::optional<TemporaryFile> file_;
  std::size_t blocks_in_file_ = 0;
};

}  // namespace headrace::seq::finding
