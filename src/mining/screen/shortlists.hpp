#pragma once

#include "headrace/mining/knn.hpp"
#include "mining/screen/finds.hpp"
#include "mining/screen/heaps.hpp"

namespace headrace::mining {

/// Heaps with their memory.
class Shortlists {
 public:
  Shortlists(Executor& executor, int queries, std::int64_t size);

  const Heaps& heaps() const { return heaps_; }
  /// Their losses are the finds' values.
  void offer(Finds& finds, View<const Candidate> found, std::int64_t first_column = 0,
             std::int64_t first_self = no_self);
  /// Adds the rows and their losses, from the best on.
  void append_to(Ranking& ranking);

 private:
  Executor* executor_;
  Buffer<Entry> entries_;
  Buffer<std::int32_t> heads_;
  Heaps heaps_;
};

}  // namespace headrace::mining
