#include "frame/dispatch.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <memory>
#include <optional>
#include <string>

#include "frame/command_tree.hpp"
#include "frame/failure.hpp"
#include "frame/help.hpp"
#include "frame/parser.hpp"
#include "frame/ranks.hpp"
#include "frame/version_text.hpp"
#include "headrace/io/nearest.hpp"

namespace headrace::cli {
namespace {

// If the caller closed a standard stream, the first file to be opened would take its number, and a warning
// could land in a result. Each is held the wrong way round, so that using it still fails.
void hold_closed_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) {
      open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
  }
}

bool holds(Words words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

void print_version(Words words) {
  print(holds(words, "--json") ? to_json(version_figures()) : version_text());
}

ExitStatus answer_without_command(Commands commands, std::string_view path, Words words, Console& console) {
  if (words.empty()) {
    console.error("a command is missing\n\n" + overview(commands, path));
    return ExitStatus::bad_input;
  }
  if (words.front() == "--help" || words.front() == "-h" || words.front() == "help") {
    print(overview(commands, path) + '\n');
  } else if (words.front() == "--version" || (words.front() == "--json" && holds(words, "--version"))) {
    print_version(words);
  } else if (const auto meant = io::nearest(words.front(), {"--help", "--version"}); !meant.empty()) {
    throw UsageError(fmt::format("unknown flag {}{}", words.front(), io::did_you_mean(meant)));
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
    const auto recording = [&line, prefix, set](std::string_view text) {
      set(text);
      line += prefix;
      line += text.find(' ') == std::string_view::npos ? std::string(text) : fmt::format("'{}'", text);
    };
    set = Setter(recording, set.choices());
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

/// A command with the flags that it was given. The setters of its usage point into it.
struct CommandLine {
  CommandLine(const CommandEntry& entry, Words words)
      : command(entry.make()), usage(command->usage()), text(full_name(entry)) {
    record_words(usage, text);
    add_common_flags(usage, options);
    usage.examples.emplace_back(entry.example);
    request = parse(usage, words);
  }
  CommandLine(const CommandLine&) = delete;
  CommandLine& operator=(const CommandLine&) = delete;

  std::unique_ptr<Command> command;
  Usage usage;
  std::string text;
  CommonOptions options;
  Request request = Request::run;
};

class Program {
 public:
  explicit Program(Commands commands) : commands_(commands), console_(program), path_(program) {}

  ExitStatus run(Words words) {
    try {
      interrupts_.emplace();
      ranks_ = join_ranks(interrupts_->cancellation());
      return ranks_ && !ranks_->leads() ? follow(words) : lead(words);
    } catch (const std::exception&) {
      return report_failure(console_, path_);
    }
  }

 private:
  ExitStatus lead(Words words) {
    try {
      const CommandEntry* entry = find_command(commands_, path_, words);
      return entry != nullptr ? run_command(*entry, words)
                              : answer_without_command(commands_, path_, words, console_);
    } catch (const Cancelled&) {
      if (ranks_) {
        ranks_->throw_if_failed();
      }
      throw;
    } catch (const Error&) {
      // Ctrl-C reaches a whole pipeline, so an input that it cut off is not the cause to report.
      if (!ranks_ || !ranks_->another_failed()) {
        interrupts_->cancellation().throw_if_requested();
      }
      throw;
    }
  }

  /// Rank 0 prints this rank's error and gives the exit status, unless it has been lost.
  ExitStatus follow(Words words) {
    try {
      if (const CommandEntry* entry = find_command(commands_, path_, words)) {
        const CommandLine line(*entry, words);
        if (line.request == Request::run) {
          assist(*ranks_, *entry, line.text, line.options, interrupts_->cancellation());
        }
      }
      ranks_->leave();
    } catch (const std::exception&) {
      ranks_->leave(std::current_exception());
    }
    ranks_->throw_if_failed();
    return ExitStatus::done;
  }

  ExitStatus run_command(const CommandEntry& entry, Words words) {
    const CommandLine line(entry, words);
    if (line.request == Request::help) {
      print(help_text(full_name(entry), line.usage));
    } else if (line.request == Request::version) {
      print_version(words);
    } else {
      return run_job(entry, line);
    }
    return ExitStatus::done;
  }

  ExitStatus run_job(const CommandEntry& entry, const CommandLine& line) {
    if (line.options.quiet) {
      console_.silence();
    }
    if (ranks_) {
      gather_ranks(*ranks_, entry, line.text, console_, interrupts_->cancellation());
    }
    Invocation invocation(line.options, line.text, console_, *interrupts_,
                          entry.assist != nullptr ? ranks_.get() : nullptr);
    const ExitStatus status = line.command->run(invocation);
    if (ranks_) {
      // No output takes its name if any rank failed.
      ranks_->dismiss(interrupts_->cancellation());
    }
    invocation.finish();
    if (!exit_must_be_orderly()) {
      ranks_.reset();
      std::_Exit(static_cast<int>(status));
    }
    return status;
  }

  Commands commands_;
  Console console_;
  std::string path_;  // The words that name the command, as far as they are known.
  std::optional<Interrupts> interrupts_;
  std::unique_ptr<Communicator> ranks_;
};

}  // namespace

ExitStatus dispatch(Commands commands, Words words) {
  hold_closed_standard_streams();
  return Program(commands).run(words);
}

}  // namespace headrace::cli
