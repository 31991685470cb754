#include <fmt/core.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "headrace/io/figure.hpp"
#include "headrace/seq/align_records.hpp"
#include "headrace/seq/plot.hpp"
#include "headrace/seq/reader.hpp"
#include "headrace/seq/writer.hpp"
#include "seq/align_figures.hpp"
#include "seq/align_flags.hpp"
#include "seq/commands.hpp"

namespace headrace::cli {
namespace {

void warn_of(const std::vector<std::string>& notes, Invocation& invocation) {
  for (const std::string& note : notes) {
    invocation.warn(note);
  }
}

std::vector<seq::Record> read_records(const std::filesystem::path& path, Invocation& invocation) {
  seq::SequenceFile file = seq::read_sequences(path, invocation.cancellation());
  warn_of(file.notes, invocation);
  return std::move(file.records);
}

seq::Selection select(std::span<const seq::Record> records, const std::optional<std::string>& region,
                      std::string_view flag) {
  try {
    return region ? seq::Selection(records, {seq::find_region(*region, records)}) : seq::Selection(records);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", flag, error.what()));
  }
}

void warn_of_other_strand(const seq::Selection& queries, const seq::Selection& targets,
                          Invocation& invocation) {
  if (const std::optional<seq::RecordPair> pair = find_pair_on_other_strand(queries, targets)) {
    invocation.warn(
        fmt::format("the reverse complement of {} shares far more k-mers with {}: try --strand both",
                    queries.records()[pair->query].name, targets.records()[pair->target].name));
  }
}

class Align : public Command {
 public:
  Usage usage() override { return align_usage(flags_); }

  ExitStatus run(Invocation& invocation) override {
    check(flags_, invocation.options());
    open_outputs(invocation);

    // A file that is named twice is read once, which a pipe needs.
    const bool one_file = flags_.query == flags_.target;
    const std::vector<seq::Record> query_records = read_records(flags_.query, invocation);
    const std::vector<seq::Record> target_records =
        one_file ? std::vector<seq::Record>() : read_records(flags_.target, invocation);
    const seq::Selection queries = select(query_records, flags_.query_region, "--query-region");
    const seq::Selection targets =
        select(one_file ? query_records : target_records, flags_.target_region, "--target-region");

    const seq::Scoring scoring = choose_scoring(flags_.scoring, queries, targets, invocation.cancellation());
    const bool nucleotides = scoring.matrix.alphabet() == seq::Alphabet::nucleotide;
    if (flags_.strand == seq::Strand::both && !nucleotides) {
      throw UsageError("--strand both is for nucleotides, and these are proteins");
    }
    if (flags_.strand == seq::Strand::forward && nucleotides && !invocation.options().quiet) {
      warn_of_other_strand(queries, targets, invocation);
    }
    align_and_write(queries, targets, scoring, invocation);
    return ExitStatus::done;
  }

 private:
  void open_outputs(Invocation& invocation) {
    std::vector<std::filesystem::path> inputs{flags_.query, flags_.target};
    if (const std::optional<std::string>& matrix = flags_.scoring.choices.matrix) {
      inputs.emplace_back(*matrix);
    }
    result_ = invocation.open_result(inputs);
    if (flags_.plot) {
      picture_format_ = io::image_format_of(*flags_.plot);
      picture_ = &invocation.open_output(*flags_.plot, inputs);
    }
  }

  void align_and_write(const seq::Selection& queries, const seq::Selection& targets,
                       const seq::Scoring& scoring, Invocation& invocation) const {
    seq::AlignOptions options = align_options(flags_);
    options.scoring = scoring;
    std::unique_ptr<seq::AlignmentWriter> writer;
    if (result_ != nullptr) {
      writer = make_writer(choose_format(flags_, invocation.options()), *result_,
                           {.queries = queries.records(),
                            .targets = targets.records(),
                            .scoring = scoring,
                            .mode = std::string(name_of(options.mode)),
                            .command_line = invocation.command_line()});
    }
    seq::AlignmentPlot plot(scoring.matrix.alphabet());
    AlignFigures figures(queries, targets, options);

    align_records(invocation.begin_compute(), queries, targets, options, [&](auto batch) {
      invocation.begin_write();
      for (const seq::RecordAlignment& result : batch) {
        const auto [query, target] = result.records;
        if (writer) {
          writer->write(query, target, result.alignment);
        }
        if (picture_ != nullptr) {
          plot.add(queries.records()[query], targets.records()[target], result.alignment);
        }
        if (invocation.options().json) {
          figures.add(result);
        }
      }
      invocation.begin_compute();
    });

    invocation.begin_write();
    if (writer) {
      warn_of(writer->finish(), invocation);
    }
    if (picture_ != nullptr) {
      picture_->write(io::render(plot.draw(), picture_format_));
    }
    if (invocation.options().json) {
      invocation.figures() = figures.finish(scoring, invocation.compute_seconds());
      invocation.set_device(figures.device());
    }
  }

  AlignFlags flags_;
  io::Output* result_ = nullptr;
  io::Output* picture_ = nullptr;
  io::ImageFormat picture_format_ = io::ImageFormat::svg;
};

}  // namespace

std::unique_ptr<Command> make_seq_align() {
  return std::make_unique<Align>();
}

}  // namespace headrace::cli
