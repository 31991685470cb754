#include "frame/dispatch.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string>

#include "frame/failure.hpp"
#include "frame/help.hpp"
#include "frame/parser.hpp"
#include "headrace/core/version.hpp"

namespace headrace::cli {
namespace {

using Words = std::span<const std::string_view>;
using Commands = std::span<const CommandEntry>;

constexpr std::string_view program = "headrace";

// If the caller closed a standard stream, the first file to be opened would take its number, and a warning
// could land in a result. Each is held the wrong way round, so that using it still fails.
void hold_closed_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) {
      open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
  }
}

std::string full_name(const CommandEntry& entry) {
  return fmt::format("{} {}", program, entry.name);
}

bool is_under(const CommandEntry& entry, std::string_view path) {
  return (full_name(entry) + ' ').starts_with(std::string(path) + ' ');
}

// Moves the leading words that name a module or a command onto `path`, and returns the command if there is
// one.
const CommandEntry* find_command(Commands commands, std::string& path, Words& words) {
  while (!words.empty() && !words.front().starts_with('-') && words.front() != "help") {
    const std::string longer = fmt::format("{} {}", path, words.front());
    const auto found =
        std::ranges::find_if(commands, [&](const auto& entry) { return is_under(entry, longer); });
    if (found == commands.end()) {
      throw UsageError(fmt::format("there is no command '{}'", longer));
    }
    path = longer;
    words = words.subspan(1);
    if (full_name(*found) == path) {
      return &*found;
    }
  }
  return nullptr;
}

std::string overview(Commands commands, std::string_view path) {
  std::string text = fmt::format("Usage: {} COMMAND [FLAGS] [ARGUMENTS]\n\nCommands:\n", path);
  std::string_view example;
  for (const CommandEntry& entry : commands) {
    if (is_under(entry, path)) {
      text += help_entry(full_name(entry).substr(path.size() + 1), entry.summary);
      example = entry.example;
    }
  }
  return text +
         fmt::format("\nEach command has its own --help. --version prints the version.\n\nExample:\n  {}",
                     example);
}

void print_version() {
  print(fmt::format("{} {}\n", program, version()));
}

ExitStatus answer_without_command(Commands commands, std::string_view path, Words words, Console& console) {
  if (words.empty()) {
    console.error("a command is missing\n\n" + overview(commands, path));
    return ExitStatus::bad_input;
  }
  if (words.front() == "--help" || words.front() == "-h" || words.front() == "help") {
    print(overview(commands, path) + '\n');
  } else if (words.front() == "--version") {
    print_version();
  } else {
    throw UsageError(fmt::format("a command must come before {}", words.front()));
  }
  return ExitStatus::done;
}

// Freeing device memory and unloading CUDA only delay what the system does anyway. But a leak checker and a
// GPU profiler do their work in an orderly exit.
bool exit_must_be_orderly() {
#ifdef __SANITIZE_ADDRESS__
  return true;
#else
  return std::getenv("CUDA_INJECTION64_PATH") != nullptr;  // NOLINT(concurrency-mt-unsafe): nothing sets any
#endif
}

// Makes the setters also spell out what they are given.
void record_words(Usage& usage, std::string& line) {
  const auto record = [&line](Setter& set, const std::string& prefix) {
    set = [&line, prefix, set](std::string_view text) {
      set(text);
      line += prefix;
      line += text.find(' ') == std::string_view::npos ? std::string(text) : fmt::format("'{}'", text);
    };
  };
  for (Argument& argument : usage.arguments) {
    record(argument.set, " ");
  }
  for (FlagGroup& group : usage.groups) {
    for (Flag& flag : group.flags) {
      record(flag.set, fmt::format(" {}{}", flag.name, flag.value.empty() ? "" : " "));
    }
  }
}

ExitStatus run_command(const CommandEntry& entry, Words words, Console& console, Interrupts& interrupts) {
  const std::unique_ptr<Command> command = entry.make();
  CommonOptions options;
  Usage usage = command->usage();
  std::string command_line = full_name(entry);
  record_words(usage, command_line);
  usage.groups.push_back(common_flags(options));
  usage.examples.emplace_back(entry.example);
  switch (parse(usage, words)) {
    case Request::help:
      print(help_text(full_name(entry), usage));
      return ExitStatus::done;
    case Request::version:
      print_version();
      return ExitStatus::done;
    case Request::run:
      break;
  }
  if (options.quiet) {
    console.silence();
  }
  Invocation invocation(options, command_line, console, interrupts);
  const ExitStatus status = command->run(invocation);
  invocation.finish();
  if (!exit_must_be_orderly()) {
    std::_Exit(static_cast<int>(status));
  }
  return status;
}

}  // namespace

ExitStatus dispatch(Commands commands, Words words) {
  hold_closed_standard_streams();
  Console console(program);
  std::string path(program);
  try {
    Interrupts interrupts;
    try {
      const CommandEntry* entry = find_command(commands, path, words);
      return entry != nullptr ? run_command(*entry, words, console, interrupts)
                              : answer_without_command(commands, path, words, console);
    } catch (const Error&) {
      // Ctrl-C reaches a whole pipeline, so an input that it cut off is not the cause to report.
      interrupts.cancellation().throw_if_requested();
      throw;
    }
  } catch (const std::exception&) {
    return report_failure(console, path);
  }
}

}  // namespace headrace::cli
