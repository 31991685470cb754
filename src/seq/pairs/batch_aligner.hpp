// The method for short pairs, on one worker.
//
// A first round searches a narrow band. Its score belongs to a real alignment, and so tells which band must
// hold the best one. Pairs whose first band was that wide are done, and a second round finishes the rest.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "seq/pairs/results.hpp"
#include "seq/pairs/scheme.hpp"

namespace headrace::seq::pairs {

class BatchAligner {
 public:
  /// Both must outlive it. The context is fixed to one device, whose memory it shares with `sharers`.
  BatchAligner(Context& context, const Scheme& scheme, int sharers);

  /// Leaves a pair declined if it has more than `most_cells`, has a letter that cannot be scored, or does not
  /// suit the device's kernel.
  void align(std::span<const SequencePair> pairs, double most_cells, AlignmentBatch::Arrays& results);

 private:
  /// A pair that is not yet done. The codes of its reverse strand follow those of the forward one.
  struct Pending {
    Task task;
    std::int32_t pair = 0;
  };

  void encode_all(std::span<const SequencePair> pairs, double most_cells);
  bool encode_pair(const SequencePair& pair, const Task& task, std::uint8_t* codes) const;
  Band first_band(int rows, int columns) const;
  void sort_by_size();
  void run_round(AlignmentBatch::Arrays& results);

  Context& context_;
  const Scheme& scheme_;
  int sharers_;
  std::unique_ptr<Engine> engine_;
  std::vector<Pending> pending_;
  std::vector<Pending> sorted_;
  std::vector<std::int32_t> class_starts_;
  std::vector<Task> tasks_;
};

}  // namespace headrace::seq::pairs
