#include "headrace/seq/find.hpp"

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <iterator>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "headrace/seq/patterns.hpp"
#include "headrace/seq/sequence_files.hpp"
#include "seq/commands.hpp"
#include "seq/find_flags.hpp"

namespace headrace::cli {
namespace {

std::vector<seq::Record> read_patterns(const FindFlags& flags, Invocation& invocation) {
  std::vector<seq::Record> patterns;
  for (const std::filesystem::path& path : flags.pattern_files) {
    seq::SequenceFile file = seq::read_patterns(path, invocation.cancellation());
    invocation.warn(file.notes);
    if (patterns.empty()) {
      patterns = std::move(file.records);
    } else {
      std::ranges::move(file.records, std::back_inserter(patterns));
    }
  }
  for (const std::string& letters : flags.patterns) {
    patterns.push_back({.name = letters, .letters = letters});
  }
  return patterns;
}

void warn_of_kinds_of_record(const seq::SequenceFiles& files, Invocation& invocation) {
  const std::string extension = output_extension(invocation.options());
  if (files.has_fasta() && files.has_fastq()) {
    invocation.warn("records keep their format, so FASTA and FASTQ may be mixed in the output");
  } else if (files.has_fastq() ? extension == ".fa" || extension == ".fna" || extension == ".fasta"
                               : extension == ".fq" || extension == ".fastq") {
    invocation.warn(std::string("records keep their format, so despite its name the output is ") +
                    (files.has_fastq() ? "FASTQ" : "FASTA"));
  }
}

void add_figures(const seq::FindSummary& summary, std::size_t patterns, Figures& figures) {
  figures.add("patterns", patterns);
  figures.add("alphabet", to_string(summary.alphabet));
  figures.add("records", summary.records);
  figures.add("letters", summary.letters);
  figures.add("hits", summary.matches);
  figures.add("matching_records", summary.matching_records);
}

class Find : public Command {
 public:
  Usage usage() override { return find_usage(flags_); }

  ExitStatus run(Invocation& invocation) override {
    check(flags_);
    std::vector<std::filesystem::path> inputs = flags_.files;
    inputs.insert(inputs.end(), flags_.pattern_files.begin(), flags_.pattern_files.end());
    io::Output* const output = invocation.open_result(inputs);

    const Cancellation reading = invocation.cancellation().child();
    flags_.options.stop_reading = [reading] { reading.request(); };
    seq::SequenceFiles files(flags_.files, reading);
    const std::vector<seq::Record> patterns = read_patterns(flags_, invocation);

    const seq::FindSummary summary =
        seq::find(invocation.begin_compute(), patterns, files, flags_.options,
                  output_format(flags_, invocation.options()), [&](std::string_view text) {
                    if (output != nullptr) {
                      invocation.begin_write();
                      output->write(text);
                      invocation.begin_compute();
                    }
                  });
    invocation.begin_write();
    invocation.warn(files.notes());
    if (output_format(flags_, invocation.options()) == seq::FindFormat::records) {
      warn_of_kinds_of_record(files, invocation);
    }
    invocation.record(summary.stream);
    add_figures(summary, patterns.size(), invocation.figures());
    return summary.matches > 0 ? ExitStatus::done : ExitStatus::no_result;
  }

 private:
  FindFlags flags_;
};

}  // namespace

std::unique_ptr<Command> make_seq_find() {
  return std::make_unique<Find>();
}

}  // namespace headrace::cli
