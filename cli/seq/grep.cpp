#include "headrace/seq/grep.hpp"

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "headrace/io/input.hpp"
#include "seq/commands.hpp"
#include "seq/grep_flags.hpp"
#include "seq/scoring_flags.hpp"

namespace headrace::cli {
namespace {

seq::GrepCallbacks callbacks_for(io::Output* output, Invocation& invocation) {
  seq::GrepCallbacks callbacks{
      .complain = [&invocation](std::string_view message) { invocation.error(message); }};
  if (output != nullptr) {
    callbacks.print = [output, &invocation](std::string_view text) {
      invocation.begin_write();
      output->write(text);
      output->flush();
      invocation.begin_compute();
    };
  }
  return callbacks;
}

ExitStatus status_of(const seq::GrepResult& result, seq::GrepReport report) {
  const bool selected = result.selected_lines > 0;
  if (result.failed_files > 0 && !(selected && report == seq::GrepReport::nothing)) {
    return ExitStatus::bad_input;
  }
  return selected ? ExitStatus::done : ExitStatus::no_result;
}

class Grep : public Command {
 public:
  Usage usage() override { return grep_usage(flags_); }

  ExitStatus run(Invocation& invocation) override {
    settle(flags_);
    std::vector<std::filesystem::path> inputs = flags_.files;
    inputs.insert(inputs.end(), flags_.pattern_files.begin(), flags_.pattern_files.end());
    const seq::GrepCallbacks callbacks = callbacks_for(invocation.open_result(inputs), invocation);
    for (const std::filesystem::path& path : flags_.pattern_files) {
      seq::read_grep_patterns(io::Input(path, invocation.cancellation()), flags_.patterns,
                              adviser_for(invocation));
    }
    invocation.figures().add("patterns", flags_.patterns.size());

    const seq::GrepResult result = seq::grep(invocation.begin_compute(), std::move(flags_.patterns),
                                             flags_.files, flags_.options, callbacks);

    invocation.record(result.stream);
    invocation.figures().add("selected_lines", result.selected_lines);
    invocation.figures().add("selected_files", result.selected_files);
    invocation.figures().add("failed_files", result.failed_files);
    return status_of(result, flags_.options.report);
  }

 private:
  GrepFlags flags_;
};

}  // namespace

std::unique_ptr<Command> make_seq_grep() {
  return std::make_unique<Grep>();
}

}  // namespace headrace::cli
