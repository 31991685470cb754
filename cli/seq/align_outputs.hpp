#pragma once

#include <memory>
#include <optional>
#include <span>

#include "frame/invocation.hpp"
#include "headrace/io/figure.hpp"
#include "headrace/seq/align_records.hpp"
#include "headrace/seq/plot.hpp"
#include "headrace/seq/writer.hpp"
#include "seq/align_figures.hpp"
#include "seq/align_flags.hpp"

namespace headrace::cli {

/// The files of `seq align`, which are opened before the input is read.
struct AlignFiles {
  io::Output* result = nullptr;
  seq::AlignmentFormat format = seq::AlignmentFormat::paf;
  io::Output* picture = nullptr;
  io::ImageFormat picture_format = io::ImageFormat::svg;
};

AlignFiles open_files(const AlignFlags& flags, Invocation& invocation);

/// Sends alignments to whichever of the result, the plot and the JSON are wanted. Its arguments must outlive
/// it.
class AlignOutputs {
 public:
  /// The options must have a scoring.
  AlignOutputs(const AlignFiles& files, const seq::Selection& queries, const seq::Selection& targets,
               const seq::AlignOptions& options, Invocation& invocation);

  void add(std::span<const seq::RecordAlignment> batch);
  void finish();

 private:
  AlignFiles files_;
  std::span<const seq::Record> queries_;
  std::span<const seq::Record> targets_;
  Invocation* invocation_;
  std::unique_ptr<seq::AlignmentWriter> writer_;
  std::optional<seq::AlignmentPlot> plot_;
  std::optional<AlignFigures> figures_;
};

}  // namespace headrace::cli
