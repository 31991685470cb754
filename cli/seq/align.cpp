#include <fmt/core.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "headrace/seq/align_records.hpp"
#include "headrace/seq/reader.hpp"
#include "seq/align_flags.hpp"
#include "seq/align_outputs.hpp"
#include "seq/commands.hpp"

namespace headrace::cli {
namespace {

std::vector<seq::Record> read_records(const std::filesystem::path& path, Invocation& invocation) {
  seq::SequenceFile file = seq::read_sequences(path, invocation.cancellation());
  invocation.warn(file.notes);
  return std::move(file.records);
}

/// A file that is read while it is aligned.
struct StreamedFile {
  StreamedFile(const std::filesystem::path& path, const Cancellation& reading)
      : reader(io::Input(path, reading)), records(reader) {
    if (records.empty()) {
      throw InputError(fmt::format("{}: there are no sequences in it", records.name()));
    }
  }

  seq::SequenceReader reader;
  seq::PeekedSource records;
};

seq::Selection select(std::span<const seq::Record> records, const std::optional<std::string>& region,
                      std::string_view flag) {
  try {
    return region ? seq::Selection(records, {seq::find_region(*region, records)}) : seq::Selection(records);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", flag, error.what()));
  }
}

class Align : public Command {
 public:
  Usage usage() override { return align_usage(flags_); }

  ExitStatus run(Invocation& invocation) override {
    check(flags_, invocation.options());
    const AlignFiles files = open_files(flags_, invocation);
    if (flags_.zip) {
      align_zipped(files, invocation);
    } else if (streams_queries(files)) {
      align_streamed_queries(files, invocation);
    } else {
      align_whole_files(files, invocation);
    }
    return ExitStatus::done;
  }

 private:
  /// A small file is read whole, so that the alphabet and the warnings rest on all of it.
  bool streams_queries(const AlignFiles& files) const {
    constexpr std::uintmax_t small_file = 1 << 20;
    std::error_code not_a_file;
    const bool small =
        flags_.query != "-" && std::filesystem::file_size(flags_.query, not_a_file) <= small_file;
    return !small && !flags_.query_region && flags_.query != flags_.target &&
           !needs_all_records(files.format, seq::Pairing::all_against_all);
  }

  seq::AlignOptions options_for(const seq::LetterCensus& queries, const seq::LetterCensus& targets,
                                Invocation& invocation) const {
    seq::AlignOptions options = align_options(flags_);
    options.scoring = choose_scoring(flags_.scoring, queries, targets, adviser_for(invocation));
    warn_if_nothing_can_score(options, adviser_for(invocation));
    return options;
  }

  void align_whole_files(const AlignFiles& files, Invocation& invocation) const {
    // A file that is named twice is read once, which a pipe needs.
    const bool one_file = flags_.query == flags_.target;
    const std::vector<seq::Record> query_records = read_records(flags_.query, invocation);
    const std::vector<seq::Record> target_records =
        one_file ? std::vector<seq::Record>() : read_records(flags_.target, invocation);
    const seq::Selection queries = select(query_records, flags_.query_region, "--query-region");
    const seq::Selection targets =
        select(one_file ? query_records : target_records, flags_.target_region, "--target-region");
    const seq::AlignOptions options = options_for(queries.census(), targets.census(), invocation);
    warn_of_other_strand(queries, targets, options, adviser_for(invocation));

    AlignOutputs outputs(files, options, invocation, queries.records(), targets.records());
    outputs.finish(align_records(invocation.begin_compute(), queries, targets, options, outputs.sink()));
  }

  void align_streamed_queries(const AlignFiles& files, Invocation& invocation) const {
    const Cancellation reading = invocation.cancellation().child();
    StreamedFile queries(flags_.query, reading);
    const std::vector<seq::Record> target_records = read_records(flags_.target, invocation);
    const seq::Selection targets = select(target_records, flags_.target_region, "--target-region");
    const seq::AlignOptions options = options_for(queries.records.census(), targets.census(), invocation);
    warn_of_other_strand(seq::Selection(queries.records.first_records()), targets, options,
                         adviser_for(invocation));

    AlignOutputs outputs(files, options, invocation);
    outputs.finish(
        align_records(invocation.begin_compute(), queries.records, targets, options, outputs.sink(reading)));
    invocation.warn(queries.reader.notes());
  }

  void align_zipped(const AlignFiles& files, Invocation& invocation) const {
    const Cancellation reading = invocation.cancellation().child();
    StreamedFile queries(flags_.query, reading);
    StreamedFile targets(flags_.target, reading);
    const seq::AlignOptions options =
        options_for(queries.records.census(), targets.records.census(), invocation);
    warn_of_other_strand_in_step(queries.records.first_records(), targets.records.first_records(), options,
                                 adviser_for(invocation));

    AlignOutputs outputs(files, options, invocation);
    outputs.finish(seq::align_zipped(invocation.begin_compute(), queries.records, targets.records, options,
                                     outputs.sink(reading)));
    invocation.warn(queries.reader.notes());
    invocation.warn(targets.reader.notes());
  }

  AlignFlags flags_;
};

}  // namespace

std::unique_ptr<Command> make_seq_align() {
  return std::make_unique<Align>();
}

}  // namespace headrace::cli
