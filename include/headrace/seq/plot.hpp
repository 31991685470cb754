#pragma once

#include <cstdint>
#include <vector>

#include "headrace/io/figure.hpp"
#include "headrace/seq/align.hpp"
#include "headrace/seq/record_view.hpp"

namespace headrace::seq {

/// A picture of alignments: each one's path through query and target, with its identity along the target
/// below. Of many alignments, the twelve with the best scores are drawn. Its size does not grow with the
/// sequences.
///
///     output.write(io::render(plot.draw(), io::image_format_of(path)));
class AlignmentPlot {
 public:
  explicit AlignmentPlot(Alphabet alphabet);
  AlignmentPlot(AlignmentPlot&&) noexcept;
  AlignmentPlot& operator=(AlignmentPlot&&) noexcept;
  ~AlignmentPlot();

  /// Takes an alignment with a path, in the coordinates of the whole records. Keeps no reference.
  void add(const RecordView& query, const RecordView& target, const Alignment& alignment);
  void add(const Record& query, const Record& target, const Alignment& alignment) {
    add(RecordView(query), RecordView(target), alignment);
  }

  io::Figure draw() const;

  struct Trace;

 private:
  Alphabet alphabet_;
  std::vector<Trace> best_;
  std::int64_t added_ = 0;
};

}  // namespace headrace::seq
