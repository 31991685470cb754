#include "frame/invocation.hpp"

#include <unistd.h>

#include <utility>

#include "headrace/core/communicator.hpp"

namespace headrace::cli {

ContextOptions context_options(const CommonOptions& options, const Cancellation& cancellation,
                               Communicator* ranks) {
  return {.device = options.device,
          .threads = options.threads,
          .max_memory = options.max_memory,
          .cancellation = cancellation,
          .ranks = ranks,
          .gpu_in_turn = options.gpu_in_turn};
}

Invocation::Invocation(CommonOptions options, std::string command_line, Console& console,
                       Interrupts& interrupts, Communicator* ranks)
    : options_(std::move(options)),
      command_line_(std::move(command_line)),
      console_(&console),
      interrupts_(&interrupts),
      context_(options_with_progress(ranks)) {
  if (options_.json && options_.output == "-") {
    throw UsageError("--json takes standard output, so --output must name a file");
  }
  if (options_.device.needs_gpu()) {
    gpu_started_ = std::async(std::launch::async, [this] { context_.gpu(); });
  }
}

Invocation::~Invocation() {
  interrupts_->set_clean_up({});
}

ContextOptions Invocation::options_with_progress(Communicator* ranks) const {
  ContextOptions options = context_options(options_, cancellation(), ranks);
  if (console_->shows_progress()) {
    options.on_progress = [console = console_](const Progress& progress) { console->show(progress); };
  }
  return options;
}

io::Output* Invocation::open_result(const std::vector<std::filesystem::path>& inputs) {
  if (options_.json && !options_.output) {
    return nullptr;
  }
  const std::filesystem::path path = options_.output.value_or("-");
  io::Output& output = open_output(path, inputs);
  if (path == "-" && isatty(STDOUT_FILENO) != 0) {
    screen_ = &output;
  }
  return &output;
}

io::Output& Invocation::open_output(const std::filesystem::path& path,
                                    const std::vector<std::filesystem::path>& inputs) {
  return outputs_.emplace_back(path, io::OutputOptions{.inputs = inputs, .cancellation = cancellation()});
}

Context& Invocation::begin_compute() {
  if (screen_ != nullptr) {
    screen_->flush();  // Or the bar would be drawn over half a line.
  }
  // Reading and writing always heed a request to stop, but a driver may not. The outputs lie idle while it
  // runs, so another thread can safely discard them.
  interrupts_->set_clean_up([this] {
    outputs_.clear();
    console_->error(Cancelled().what());
  });
  if (gpu_started_.valid()) {
    clock_.enter(Stage::startup);
    gpu_started_.get();
  }
  clock_.enter(Stage::compute);
  return context_;
}

void Invocation::begin_write() {
  interrupts_->set_clean_up({});
  clock_.enter(Stage::write);
  console_->clear();
}

void Invocation::record(const StreamReport& report) {
  device_ = report.device;
  streamed_read_seconds_ += report.read_seconds;
}

void Invocation::warn(const std::vector<std::string>& messages) {
  for (const std::string& message : messages) {
    warn(message);
  }
}

void Invocation::note(std::string_view message) {
  if (!options_.json) {
    console_->note(message);
  }
}

void Invocation::narrate(std::string_view lines) {
  if (!options_.json && !options_.quiet) {
    console_->clear();
    print(lines);
  }
}

void Invocation::finish() {
  begin_write();
  // A full disk shows here, before any file has taken its name.
  for (io::Output& output : outputs_) {
    output.flush();
  }
  cancellation().throw_if_requested();
  for (io::Output& output : outputs_) {
    output.commit();
  }
  if (options_.json) {
    figures_.add("device", to_string(device_));
    const Communicator* const ranks = context_.options().ranks;
    figures_.add("ranks", ranks != nullptr ? ranks->place().size : 1);
    figures_.add("seconds", seconds());
    print(to_json(figures_), cancellation());
  }
}

Figures Invocation::seconds() const {
  Figures seconds;
  seconds.add("read", clock_.seconds(Stage::read) + streamed_read_seconds_);
  seconds.add("startup", clock_.seconds(Stage::startup));
  seconds.add("compute", clock_.seconds(Stage::compute));
  seconds.add("write", clock_.seconds(Stage::write));
  seconds.add("total", clock_.total());
  return seconds;
}

void print(std::string_view text, const Cancellation& cancellation) {
  io::Output output("-", {.cancellation = cancellation});
  output.write(text);
  output.commit();
}

}  // namespace headrace::cli
