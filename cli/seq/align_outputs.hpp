#pragma once

#include <memory>
#include <optional>
#include <span>

#include "frame/invocation.hpp"
#include "headrace/io/figure.hpp"
#include "headrace/seq/align_records.hpp"
#include "headrace/seq/bulk_writer.hpp"
#include "headrace/seq/plot.hpp"
#include "seq/align_figures.hpp"
#include "seq/align_flags.hpp"

namespace headrace::cli {

/// The files of `seq align`, which are opened before the input is read.
struct AlignFiles {
  io::Output* result = nullptr;
  seq::AlignmentFormat format = seq::AlignmentFormat::paf;
  seq::Pairing pairing = seq::Pairing::all_against_all;
  io::Output* picture = nullptr;
  io::ImageFormat picture_format = io::ImageFormat::svg;
};

AlignFiles open_files(const AlignFlags& flags, Invocation& invocation);

/// Sends alignments to whichever of the result, the plot and the JSON are wanted. Its arguments must outlive
/// it.
class AlignOutputs {
 public:
  /// The options must have a scoring. The records are for a format that needs them all.
  AlignOutputs(const AlignFiles& files, const seq::AlignOptions& options, Invocation& invocation,
               std::span<const seq::Record> queries = {}, std::span<const seq::Record> targets = {});

  /// `reading` is that of the inputs that are streamed.
  seq::PairSink sink(const Cancellation& reading = {});
  void finish(const StreamReport& report);

 private:
  void add(const seq::AlignedPairs& pairs, std::string_view text);

  AlignFiles files_;
  Invocation* invocation_;
  std::unique_ptr<seq::BulkWriter> writer_;
  std::optional<seq::AlignmentPlot> plot_;
  std::optional<AlignFigures> figures_;
};

}  // namespace headrace::cli
