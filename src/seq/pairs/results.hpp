// How a batch of alignments is stored.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "headrace/seq/align_pairs.hpp"
#include "seq/pairs/engine.hpp"

namespace headrace::seq {

namespace pairs {

inline double cells_of(const SequencePair& pair) {
  return static_cast<double>(std::ssize(pair.query)) * static_cast<double>(std::ssize(pair.target));
}

}  // namespace pairs

struct AlignmentBatch::Arrays {
  struct Entry {
    /// On the strand that was aligned. If it is declined, `first_run` is an index into `singles`.
    pairs::Found found;
    std::uint32_t cells = 0;
    std::uint16_t query_length = 0;
    bool reverse = false;

    bool is_single() const { return found.score == pairs::Found::declined; }
  };

  /// Makes an entry for each pair, all of them declined, and keeps the memory.
  void start(std::span<const SequencePair> all);
  /// Takes what `align` gave for a pair that the batch kernels left.
  void set_single(std::int64_t index, Alignment alignment);
  std::int64_t bytes() const;

  std::vector<Entry> entries;
  std::vector<std::uint32_t> runs;
  std::vector<Alignment> singles;
  int scale = 1;
  bool has_path = false;
  Device device;
  std::int64_t cells = 0;
  double matrix_cells = 0;
};

}  // namespace headrace::seq
