#include "cli/shell.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <pty.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <iterator>
#include <system_error>
#include <thread>
#include <utility>

namespace headrace::test {
namespace {

namespace fs = std::filesystem;

// Far beyond any test's need, even under sanitizers: it only turns a hang into a failure.
constexpr std::chrono::milliseconds patience = std::chrono::minutes(5);

void require(bool succeeded, const char* what) {
  if (!succeeded) {
    throw std::system_error(errno, std::generic_category(), what);
  }
}

struct Channel {
  int ours = -1;
  int theirs = -1;
};

Channel make_pipe() {
  std::array<int, 2> ends{};
  require(pipe2(ends.data(), O_CLOEXEC) == 0, "pipe2");
  return {.ours = ends[0], .theirs = ends[1]};
}

Channel make_terminal() {
  Channel channel;
  require(openpty(&channel.ours, &channel.theirs, nullptr, nullptr, nullptr) == 0, "openpty");
  return channel;
}

// The child gets a process group, so that a whole pipeline can be ended, and default signals, which a test
// runner started in the background would not pass on.
pid_t spawn_bash(std::string line, const posix_spawn_file_actions_t& actions) {
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t every_signal;
  sigfillset(&every_signal);
  posix_spawnattr_setsigdefault(&attributes, &every_signal);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
  std::string shell = "bash";
  std::string flag = "-c";
  const std::array<char*, 4> words{shell.data(), flag.data(), line.data(), nullptr};
  pid_t id = 0;
  errno = posix_spawnp(&id, words[0], &actions, &attributes, words.data(), environ);
  require(errno == 0, "posix_spawnp");
  posix_spawnattr_destroy(&attributes);
  return id;
}

void read_or_close(int& descriptor, std::string& text) {
  std::array<char, 1 << 16> block{};
  const ssize_t count = ::read(descriptor, block.data(), block.size());
  if (count > 0) {
    text.append(block.data(), static_cast<std::size_t>(count));
  } else {
    close(std::exchange(descriptor, -1));
  }
}

fs::path program() {
  const char* chosen = std::getenv("HEADRACE_PROGRAM");  // NOLINT(concurrency-mt-unsafe): one thread
  return fs::canonical(chosen != nullptr ? fs::path(chosen)
                                         : fs::canonical("/proc/self/exe").replace_filename("headrace"));
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const Finished& finished) {
  return stream << fmt::format("status {}\noutput: {:.500}\nerrors: {:.2000}", finished.status,
                               finished.output, finished.errors);
}

testing::AssertionResult fails_with(const Finished& finished, int status, std::string_view words) {
  if (finished.status == status && finished.output.empty() &&
      finished.errors.find(words) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << finished;
}

Process::Process(const std::string& line, Errors errors) {
  const Channel output = make_pipe();
  const Channel messages = errors == Errors::to_pipe ? make_pipe() : make_terminal();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output.theirs, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, messages.theirs, STDERR_FILENO);
  id_ = spawn_bash(line, actions);
  posix_spawn_file_actions_destroy(&actions);
  close(output.theirs);
  close(messages.theirs);
  output_ = output.ours;
  errors_ = messages.ours;
}

Process::~Process() {
  if (id_ != 0) {
    kill(-id_, SIGKILL);
    waitpid(id_, nullptr, 0);
    close(output_);
    close(errors_);
  }
}

bool Process::await_errors(std::string_view words) {
  while (finished_.errors.find(words) == std::string::npos) {
    if (!read_some()) {
      return false;
    }
  }
  return true;
}

// The program starts its second thread, which takes the signals, as soon as it has masked them.
void Process::await_start() const {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (std::distance(fs::directory_iterator(fmt::format("/proc/{}/task", id_)), {}) < 2) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error("the program did not start");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

void Process::send(int signal) const {
  require(kill(id_, signal) == 0, "kill");
}

Finished Process::wait() {
  while (read_some()) {
  }
  int status = 0;
  waitpid(std::exchange(id_, 0), &status, 0);
  finished_.status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  return finished_;
}

bool Process::read_some() {
  if (output_ < 0 && errors_ < 0) {
    return false;
  }
  std::array<pollfd, 2> requests{
      {{.fd = output_, .events = POLLIN, .revents = 0}, {.fd = errors_, .events = POLLIN, .revents = 0}}};
  if (poll(requests.data(), requests.size(), static_cast<int>(patience.count())) == 0) {
    throw std::runtime_error("the program hangs");
  }
  if (requests[0].revents != 0) {
    read_or_close(output_, finished_.output);
  }
  if (requests[1].revents != 0) {
    read_or_close(errors_, finished_.errors);
  }
  return true;
}

ShellTest::ShellTest() {
  fs::create_directory(root_ / "bin");
  fs::create_directory(root_ / "files");
  fs::create_symlink(program(), root_ / "bin/headrace");
}

Process ShellTest::start(std::string_view line, Errors errors) const {
  return {fmt::format("set -o pipefail; export TERM=xterm PATH='{0}/bin':$PATH; cd '{0}/files' || exit; {1}",
                      root_.path().string(), line),
          errors};
}

Finished ShellTest::run(std::string_view line, Errors errors) const {
  return start(line, errors).wait();
}

std::string ShellTest::output_of(std::string_view line) const {
  const Finished finished = run(line);
  EXPECT_EQ(finished.status, 0) << line << '\n' << finished;
  return finished.output;
}

bool ShellTest::has_gpu() const {
  return run("headrace devices --device gpu").status == 0;
}

void ShellTest::write(const std::string& name, std::string_view text) const {
  root_.write("files/" + name, text);
}

std::string ShellTest::read(const std::string& name) const {
  return read_file(root_ / "files" / name);
}

std::vector<std::string> ShellTest::files() const {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(root_ / "files")) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace headrace::test
