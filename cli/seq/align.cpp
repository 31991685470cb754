#include <fmt/core.h>

#include <algorithm>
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

/// Returns whether it warned.
bool warn_of_other_strand(const seq::Selection& queries, const seq::Selection& targets,
                          const seq::AlignOptions& options, Invocation& invocation) {
  if (options.scoring->matrix.alphabet() == seq::Alphabet::protein || options.strand == seq::Strand::both ||
      invocation.options().quiet) {
    return false;
  }
  const std::optional<seq::RecordPair> pair = find_pair_on_other_strand(queries, targets);
  if (pair) {
    invocation.warn(
        fmt::format("the reverse complement of {} shares far more k-mers with {}: try --strand both",
                    queries.records()[pair->query].name, targets.records()[pair->target].name));
  }
  return pair.has_value();
}

void warn_of_other_strand_in_step(std::span<const seq::Record> queries, std::span<const seq::Record> targets,
                                  const seq::AlignOptions& options, Invocation& invocation) {
  constexpr std::size_t enough = 100;
  for (std::size_t index = 0; index < std::min({queries.size(), targets.size(), enough}); ++index) {
    if (warn_of_other_strand(seq::Selection(queries.subspan(index, 1)),
                             seq::Selection(targets.subspan(index, 1)), options, invocation)) {
      return;
    }
  }
}

void warn_if_nothing_can_score(const seq::AlignOptions& options, Invocation& invocation) {
  const seq::SubstitutionMatrix& matrix = options.scoring.value().matrix;
  const bool may_be_empty = options.mode == seq::Mode::local || options.mode == seq::Mode::overlap;
  if (may_be_empty && matrix.is_uniform() && matrix.score('A', 'A') == 0) {
    invocation.warn(
        fmt::format("a match scores 0, so every {} alignment scores 0; for an edit distance give --mode "
                    "global or semiglobal",
                    name_of(options.mode)));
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
    options.scoring = choose_scoring(flags_.scoring, queries, targets, invocation);
    warn_if_nothing_can_score(options, invocation);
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
    warn_of_other_strand(queries, targets, options, invocation);

    AlignOutputs outputs(files, options, invocation, queries.records(), targets.records());
    outputs.finish(align_records(invocation.begin_compute(), queries, targets, options, outputs.sink()));
  }

  void align_streamed_queries(const AlignFiles& files, Invocation& invocation) const {
    const Cancellation reading = invocation.cancellation().child();
    StreamedFile queries(flags_.query, reading);
    const std::vector<seq::Record> target_records = read_records(flags_.target, invocation);
    const seq::Selection targets = select(target_records, flags_.target_region, "--target-region");
    const seq::AlignOptions options = options_for(queries.records.census(), targets.census(), invocation);
    warn_of_other_strand(seq::Selection(queries.records.first_records()), targets, options, invocation);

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
                                 invocation);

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
