#include "seq/align_outputs.hpp"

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
                   .format = choose_format(flags, invocation.options())};
  if (flags.plot) {
    files.picture_format = io::image_format_of(*flags.plot);
    files.picture = &invocation.open_output(*flags.plot, inputs);
  }
  return files;
}

AlignOutputs::AlignOutputs(const AlignFiles& files, const seq::Selection& queries,
                           const seq::Selection& targets, const seq::AlignOptions& options,
                           Invocation& invocation)
    : files_(files), queries_(queries.records()), targets_(targets.records()), invocation_(&invocation) {
  const seq::Scoring& scoring = options.scoring.value();
  if (files.result != nullptr) {
    writer_ = make_writer(files.format, *files.result,
                          {.queries = queries_,
                           .targets = targets_,
                           .scoring = scoring,
                           .mode = describe_mode(options),
                           .command_line = invocation.command_line()});
  }
  if (files.picture != nullptr) {
    plot_.emplace(scoring.matrix.alphabet());
  }
  if (invocation.options().json) {
    figures_.emplace(queries, targets, options);
  }
}

void AlignOutputs::add(std::span<const seq::RecordAlignment> batch) {
  for (const seq::RecordAlignment& result : batch) {
    const auto [query, target] = result.records;
    if (writer_) {
      writer_->write(query, target, result.alignment);
    }
    if (plot_) {
      plot_->add(queries_[query], targets_[target], result.alignment);
    }
    if (figures_) {
      figures_->add(result);
    }
  }
}

void AlignOutputs::finish() {
  if (writer_) {
    invocation_->warn(writer_->finish());
  }
  if (plot_) {
    files_.picture->write(io::render(plot_->draw(), files_.picture_format));
  }
  if (figures_) {
    invocation_->figures() = figures_->finish(invocation_->compute_seconds());
    invocation_->set_device(figures_->device());
  }
}

}  // namespace headrace::cli
