#include <fmt/core.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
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

seq::Selection select(std::span<const seq::Record> records, const std::optional<std::string>& region,
                      std::string_view flag) {
  try {
    return region ? seq::Selection(records, {seq::find_region(*region, records)}) : seq::Selection(records);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", flag, error.what()));
  }
}

void check_strand(const seq::Selection& queries, const seq::Selection& targets,
                  const seq::AlignOptions& options, Invocation& invocation) {
  const bool protein = options.scoring->matrix.alphabet() == seq::Alphabet::protein;
  const bool both = options.strand == seq::Strand::both;
  if (protein && both) {
    throw UsageError("--strand both is for nucleotides, and these are proteins");
  }
  if (protein || both || invocation.options().quiet) {
    return;
  }
  if (const std::optional<seq::RecordPair> pair = find_pair_on_other_strand(queries, targets)) {
    invocation.warn(
        fmt::format("the reverse complement of {} shares far more k-mers with {}: try --strand both",
                    queries.records()[pair->query].name, targets.records()[pair->target].name));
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

    // A file that is named twice is read once, which a pipe needs.
    const bool one_file = flags_.query == flags_.target;
    const std::vector<seq::Record> query_records = read_records(flags_.query, invocation);
    const std::vector<seq::Record> target_records =
        one_file ? std::vector<seq::Record>() : read_records(flags_.target, invocation);
    const seq::Selection queries = select(query_records, flags_.query_region, "--query-region");
    const seq::Selection targets =
        select(one_file ? query_records : target_records, flags_.target_region, "--target-region");

    seq::AlignOptions options = align_options(flags_);
    options.scoring = choose_scoring(flags_.scoring, queries, targets, invocation);
    check_strand(queries, targets, options, invocation);
    warn_if_nothing_can_score(options, invocation);

    AlignOutputs outputs(files, queries, targets, options, invocation);
    align_records(invocation.begin_compute(), queries, targets, options, [&](auto batch) {
      invocation.begin_write();
      outputs.add(batch);
      invocation.begin_compute();
    });
    invocation.begin_write();
    outputs.finish();
    return ExitStatus::done;
  }

 private:
  AlignFlags flags_;
};

}  // namespace

std::unique_ptr<Command> make_seq_align() {
  return std::make_unique<Align>();
}

}  // namespace headrace::cli
