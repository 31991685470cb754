#include "harness/program.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "harness/trial.hpp"
#include "headrace/core/stopwatch.hpp"

namespace headrace::bench {
namespace {

struct Child {
  pid_t id = 0;
  int output = -1;
};

Child spawn(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  std::array<int, 2> pipe_ends{};
  if (pipe2(pipe_ends.data(), O_CLOEXEC) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, pipe_ends[1], STDOUT_FILENO);
  Child child{.output = pipe_ends[0]};
  const int error = posix_spawnp(&child.id, pointers.front(), &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(pipe_ends[1]);
  if (error != 0) {
    close(child.output);
    if (error == ENOENT) {
      throw Skipped(words.front() + " is missing");
    }
    throw std::system_error(error, std::generic_category(), "cannot start " + words.front());
  }
  return child;
}

// The figure from wait4 would not do: a child inherits it from this process, which may be far larger.
std::int64_t peak_memory_so_far(pid_t process) {
  std::ifstream status(fmt::format("/proc/{}/status", process));
  std::int64_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") {
      status >> kibibytes;
    }
  }
  return kibibytes * 1024;
}

// Waits briefly for output and appends it. False once there will be no more.
bool read_some(int descriptor, std::string& output) {
  constexpr int wait_milliseconds = 2;
  pollfd request{.fd = descriptor, .events = POLLIN, .revents = 0};
  if (poll(&request, 1, wait_milliseconds) <= 0) {
    return true;
  }
  std::array<char, 1 << 16> block{};
  const ssize_t count = read(descriptor, block.data(), block.size());
  if (count <= 0) {
    return false;
  }
  output.append(block.data(), static_cast<std::size_t>(count));
  return true;
}

}  // namespace

ProgramRun run_headrace(std::vector<std::string> arguments) {
  const std::filesystem::path program =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("headrace");
  arguments.insert(arguments.begin(), program.string());
  return run_program(std::move(arguments));
}

ProgramRun run_program(std::vector<std::string> words) {
  ProgramRun run;
  const Stopwatch stopwatch;
  const Child child = spawn(words);
  while (read_some(child.output, run.output)) {
    run.peak_memory = std::max(run.peak_memory, peak_memory_so_far(child.id));
  }
  close(child.output);
  int status = 0;
  waitpid(child.id, &status, 0);
  run.seconds = stopwatch.seconds();
  if (status != 0) {
    throw std::runtime_error(fmt::format("`{}` failed", fmt::join(words, " ")));
  }
  return run;
}

ScratchFile::ScratchFile(std::string_view name)
    : path_(std::filesystem::temp_directory_path() / fmt::format("headrace-{}-{}", getpid(), name)) {}

ScratchFile::~ScratchFile() {
  unlink(path_.c_str());
}

ScratchFolder::ScratchFolder(std::string_view name) : name_(name) {
  std::filesystem::create_directory(name_.path());
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(name_.path(), ignored);
}

}  // namespace headrace::bench
