#include "seq/align_outputs.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <string>
#include <vector>

namespace headrace::cli {
namespace {

std::string describe_mode(const seq::AlignOptions& options) {
  const std::string mode(name_of(options.mode));
  const std::optional<std::string> free_ends = names_of(options.free_ends);
  return free_ends ? mode + ", free ends " + *free_ends : mode;
}

}  // namespace

AlignFiles open_files(const AlignFlags& flags, Invocation& invocation) {
  std::vector<std::filesystem::path> inputs{flags.query, flags.target};
  if (const std::optional<std::string>& matrix = flags.scoring.choices.matrix) {
    inputs.emplace_back(*matrix);
  }
  AlignFiles files{.result = invocation.open_result(inputs),
                   .format = choose_format(flags, invocation.options()),
                   .pairing = flags.zip ? seq::Pairing::zipped : seq::Pairing::all_against_all};
  if (flags.plot) {
    files.picture_format = io::image_format_of(*flags.plot);
    files.picture = &invocation.open_output(*flags.plot, inputs);
  }
  return files;
}

AlignOutputs::AlignOutputs(const AlignFiles& files, const seq::AlignOptions& options, Invocation& invocation,
                           std::span<const seq::Record> queries, std::span<const seq::Record> targets)
    : files_(files), invocation_(&invocation) {
  const seq::Scoring& scoring = options.scoring.value();
  if (files.result != nullptr) {
    writer_ = make_bulk_writer(files.format, files.pairing, *files.result,
                               {.queries = queries,
                                .targets = targets,
                                .scoring = scoring,
                                .mode = describe_mode(options),
                                .command_line = invocation.command_line()});
  }
  if (files.picture != nullptr) {
    plot_.emplace(scoring.matrix.alphabet());
  }
  if (invocation.options().json) {
    figures_.emplace(options);
  }
}

seq::PairSink AlignOutputs::sink(const Cancellation& reading) {
  seq::PairSink sink{
      .consume = [this](const seq::AlignedPairs& pairs, std::string_view text) { add(pairs, text); },
      .keep_qualities = files_.format == seq::AlignmentFormat::sam,
      .stop_reading = [reading] { reading.request(); }};
  if (writer_) {
    sink.format = [this](const seq::AlignedPairs& pairs, std::string& text) { writer_->format(pairs, text); };
  }
  return sink;
}

void AlignOutputs::add(const seq::AlignedPairs& pairs, std::string_view text) {
  invocation_->begin_write();
  if (writer_) {
    writer_->write(pairs, text);
  }
  if (plot_) {
    seq::AlignedPair pair;
    for (std::int64_t index = 0; index < pairs.size(); ++index) {
      pairs.read(index, pair);
      plot_->add(pair.query, pair.target, pair.alignment);
    }
  }
  if (figures_) {
    figures_->add(pairs);
  }
  invocation_->begin_compute();
}

void AlignOutputs::finish(const StreamReport& report) {
  invocation_->begin_write();
  invocation_->record(report);
  if (writer_) {
    invocation_->warn(writer_->finish());
  }
  if (plot_) {
    files_.picture->write(io::render(plot_->draw(), files_.picture_format));
  }
  if (figures_) {
    invocation_->figures() = figures_->finish(invocation_->compute_seconds());
    if (!figures_->lists_all() && !writer_) {
      invocation_->warn(
          fmt::format("the JSON lists no more than {} alignments: give --output to get them all",
                      AlignFigures::most_listed));
    }
  }
}

}  // namespace headrace::cli
