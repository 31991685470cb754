#pragma once

#include <filesystem>
#include <future>
#include <list>
#include <string>
#include <string_view>
#include <vector>

#include "frame/common_flags.hpp"
#include "frame/console.hpp"
#include "frame/figures.hpp"
#include "frame/interrupts.hpp"
#include "frame/stage_clock.hpp"
#include "headrace/core/context.hpp"
#include "headrace/core/stream_report.hpp"
#include "headrace/io/output.hpp"

namespace headrace::cli {

/// Without progress.
ContextOptions context_options(const CommonOptions& options, const Cancellation& cancellation,
                               Communicator* ranks);

/// One run of a command, and all that the frame does for it. A command opens its outputs, reads its input,
/// then calls `begin_compute` and `begin_write`, in turn and as often as it needs.
class Invocation {
 public:
  /// If the options name a GPU it is started at once on another thread, while the command reads.
  /// `ranks` are those that assist, if any do.
  Invocation(CommonOptions options, std::string command_line, Console& console, Interrupts& interrupts,
             Communicator* ranks = nullptr);
  Invocation(const Invocation&) = delete;
  Invocation& operator=(const Invocation&) = delete;
  ~Invocation();

  const CommonOptions& options() const { return options_; }
  /// For a result's header. It leaves out the common flags, so the bytes do not depend on device or threads.
  const std::string& command_line() const { return command_line_; }
  const Cancellation& cancellation() const { return interrupts_->cancellation(); }

  /// Opens `--output` or standard output, unless that would overwrite one of the inputs.
  /// Null under `--json` without `--output`, when the result is not wanted.
  io::Output* open_result(const std::vector<std::filesystem::path>& inputs);
  /// Opens a further output, such as a plot.
  io::Output& open_output(const std::filesystem::path& path,
                          const std::vector<std::filesystem::path>& inputs);

  /// For reading and writing with several threads.
  CpuExecutor& cpu() { return context_.cpu(); }

  /// Waits for the GPU that was named, and throws if it cannot be used. No output may be touched from here
  /// until `begin_write`.
  Context& begin_compute();
  void begin_write();
  double compute_seconds() const { return clock_.seconds(Stage::compute); }

  /// For an error after which the run goes on.
  void error(std::string_view message) { console_->error(message); }
  void warn(std::string_view message) { console_->warn(message); }
  void warn(const std::vector<std::string>& messages);
  /// A figure that standard output has no place for, and that `--json` gives otherwise.
  void note(std::string_view message);
  /// Lines on standard output as a long job goes along, unless it is to be quiet or to give JSON.
  void narrate(std::string_view lines);
  /// The top level of the JSON object. The frame adds `device`, `ranks` and `seconds`.
  Figures& figures() { return figures_; }
  /// Where the job ran, if that may not be the CPU.
  void set_device(Device device) { device_ = device; }
  /// The same for a job that streamed its input, whose reading overlapped the other stages.
  void record(const StreamReport& report);

  /// For the frame: gives the outputs their names, and prints the JSON.
  void finish();

 private:
  ContextOptions options_with_progress(Communicator* ranks) const;
  Figures seconds() const;

  CommonOptions options_;
  std::string command_line_;
  Console* console_;
  Interrupts* interrupts_;
  StageClock clock_;
  Context context_;
  std::future<void> gpu_started_;  // After the context, so that the thread ends before the context does.
  std::list<io::Output> outputs_;
  io::Output* screen_ = nullptr;  // The result, if it shares a terminal with the progress bar.
  Figures figures_;
  Device device_ = Device::cpu();
  double streamed_read_seconds_ = 0;
};

/// Writes a short text to standard output, with the errors of any other output.
void print(std::string_view text, const Cancellation& cancellation = {});

}  // namespace headrace::cli
