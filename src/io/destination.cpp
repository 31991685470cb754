#include "io/destination.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <charconv>
#include <climits>
#include <csignal>
#include <cstdio>
#include <functional>
#include <optional>
#include <tuple>
#include <utility>

#include "io/descriptor.hpp"

namespace headrace::io {
namespace {

namespace fs = std::filesystem;
using Status = struct stat;

// A name that cannot be used is the user's to fix; anything else is the machine's failure.
[[noreturn]] void fail(const std::string& name, int error) {
  const std::string message = fmt::format("{}: cannot be written: {}", name, error_text(error));
  for (const int bad_name : {ENOENT, ENOTDIR, EISDIR, EACCES, EPERM, EROFS, ELOOP, ENAMETOOLONG, ENXIO}) {
    if (error == bad_name) {
      throw InputError(message);
    }
  }
  throw ResourceError(message);
}

std::optional<Status> status_of(const fs::path& path) {
  Status status{};
  return ::stat(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

std::optional<Status> status_of(int descriptor) {
  Status status{};
  return ::fstat(descriptor, &status) == 0 ? std::optional(status) : std::nullopt;
}

bool is_regular(const std::optional<Status>& status) {
  return status && S_ISREG(status->st_mode);
}

bool same_file(const std::optional<Status>& first, const std::optional<Status>& second) {
  return first && second && first->st_dev == second->st_dev && first->st_ino == second->st_ino;
}

void refuse_inputs(const std::optional<Status>& output, const std::string& name,
                   const OutputOptions& options) {
  for (const fs::path& input : options.inputs) {
    const bool standard = input == "-";
    if (is_regular(output) && same_file(output, standard ? status_of(STDIN_FILENO) : status_of(input))) {
      throw InputError(fmt::format("{}: will not write over the input ({}); choose another output", name,
                                   standard ? "standard input" : input.string()));
    }
  }
}

// Keeps a write to a closed pipe from killing the process, without changing how the program handles the
// signal.
class PipeSignalBlock {
 public:
  PipeSignalBlock() {
    sigemptyset(&pipe_signal_);
    sigaddset(&pipe_signal_, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &pipe_signal_, &previous_);
  }
  PipeSignalBlock(const PipeSignalBlock&) = delete;
  PipeSignalBlock& operator=(const PipeSignalBlock&) = delete;

  ~PipeSignalBlock() {
    const timespec no_wait{};
    sigtimedwait(&pipe_signal_, nullptr, &no_wait);
    pthread_sigmask(SIG_SETMASK, &previous_, nullptr);
  }

 private:
  sigset_t pipe_signal_{};
  sigset_t previous_{};
};

// A pipe, a device, or a descriptor that the program was given.
class Stream : public Destination {
 public:
  Stream(Descriptor file, std::string name, Cancellation cancellation)
      : file_(std::move(file)),
        name_(std::move(name)),
        cancellation_(std::move(cancellation)),
        // A pipe that polls as writable takes PIPE_BUF bytes without blocking, but maybe no more.
        longest_write_(is_regular(status_of(file_.number())) ? std::string_view::npos : PIPE_BUF) {}

  void write(std::string_view bytes) override {
    const PipeSignalBlock block;
    while (!bytes.empty()) {
      wait_for(POLLOUT, file_, cancellation_);
      const ssize_t count = ::write(file_.number(), bytes.data(), std::min(bytes.size(), longest_write_));
      if (count >= 0) {
        bytes.remove_prefix(static_cast<std::size_t>(count));
      } else if (errno == EPIPE) {
        throw ClosedPipe();
      } else if (errno != EINTR && errno != EAGAIN) {
        fail(name_, errno);
      }
    }
  }

  void commit() override { file_ = {}; }

 protected:
  int descriptor() const { return file_.number(); }
  const std::string& name() const { return name_; }
  const Cancellation& cancellation() const { return cancellation_; }

 private:
  Descriptor file_;
  std::string name_;
  Cancellation cancellation_;
  std::size_t longest_write_;
};

// Every run derives the same name, so the lock on that file is the lock on the output.
fs::path temporary_beside(const fs::path& path) {
  constexpr std::size_t longest_stem = 200;
  std::string stem = path.filename().string();
  if (stem.size() > longest_stem) {
    stem = std::to_string(std::hash<std::string>{}(stem));
  }
  return path.parent_path() / ("." + stem + ".partial");
}

// Creates and locks a temporary file. One that exists but is not locked was left by a killed run, and is
// replaced. Only the holder of the lock may rename or remove the file.
Descriptor claim(const fs::path& temporary, mode_t mode, const std::string& name) {
  constexpr int flags = O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  constexpr int attempts = 8;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    Descriptor file(::open(temporary.c_str(), flags | O_CREAT | O_EXCL, mode));
    const bool created = file.is_open();
    if (!created && errno != EEXIST) {
      fail(name, errno);
    }
    if (!created) {
      file = Descriptor(::open(temporary.c_str(), flags));
    }
    if (!file.is_open()) {
      continue;
    }
    // Any other failure means a file system without locks, where it is better to write unguarded than not at
    // all.
    if (::flock(file.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      throw InputError(
          fmt::format("{}: is being written already, by another run or as another output", name));
    }
    if (!same_file(status_of(file.number()), status_of(temporary))) {
      continue;  // Its last holder finished between our open and our lock.
    }
    if (created) {
      return file;
    }
    ::unlink(temporary.c_str());
  }
  throw InputError(fmt::format("{}: cannot be written while {} is in the way", name, temporary.string()));
}

// A file that gets its name only when it is whole.
class WholeFile : public Stream {
 public:
  WholeFile(const fs::path& path, const std::optional<Status>& older, const std::string& name,
            const Cancellation& cancellation)
      : Stream(claim(temporary_beside(path), older ? S_IRUSR | S_IWUSR : DEFFILEMODE, name), name,
               cancellation),
        path_(path),
        temporary_(temporary_beside(path)),
        older_(older) {}

  ~WholeFile() override {
    if (!committed_) {
      ::unlink(temporary_.c_str());
    }
  }

  void commit() override {
    if (older_) {
      // Neither is allowed everywhere, and the result is good without them.
      std::ignore = ::fchown(descriptor(), static_cast<uid_t>(-1), older_->st_gid);
      ::fchmod(descriptor(), older_->st_mode & ACCESSPERMS);
    }
    // A network file system may report a full disk only now.
    if (::fdatasync(descriptor()) != 0 && errno != EINVAL) {
      fail(name(), errno);
    }
    cancellation().throw_if_requested();
    if (std::rename(temporary_.c_str(), path_.c_str()) != 0) {
      fail(name(), errno);
    }
    committed_ = true;
    Stream::commit();
  }

 private:
  fs::path path_;
  fs::path temporary_;
  std::optional<Status> older_;
  bool committed_ = false;
};

// /dev/stdout and /dev/fd/N lead here. Opening such a path anew would lose the offset, and the append mode of
// `>>`.
std::optional<int> own_descriptor(const fs::path& path) {
  const std::string name = path.filename().string();
  int number = 0;
  const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), number);
  const bool numeric = error == std::errc{} && end == name.data() + name.size();
  return numeric && same_file(status_of(path.parent_path()), status_of("/proc/self/fd"))
             ? std::optional(number)
             : std::nullopt;
}

// Unlike fs::canonical, this also follows a link to a file that does not exist yet.
fs::path follow_links(fs::path path, const std::string& name) {
  constexpr int most_links = 40;
  for (int link = 0; link < most_links; ++link) {
    std::error_code not_a_link;
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link || own_descriptor(path)) {
      return path;
    }
    path = path.parent_path() / next;
  }
  fail(name, ELOOP);
}

Descriptor duplicate(int descriptor, const std::string& name) {
  Descriptor file(::fcntl(descriptor, F_DUPFD_CLOEXEC, 0));
  if (!file.is_open()) {
    fail(name, errno);
  }
  return file;
}

// A named pipe cannot be opened until it has a reader.
Descriptor open_special(const fs::path& path, bool is_pipe, const std::string& name,
                        const Cancellation& cancellation) {
  while (true) {
    Descriptor file(::open(path.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY));
    if (file.is_open()) {
      return file;
    }
    if (!is_pipe || errno != ENXIO) {
      fail(name, errno);
    }
    cancellation.throw_if_requested();
    ::poll(nullptr, 0, patience_milliseconds);
  }
}

}  // namespace

std::unique_ptr<Destination> open_destination(const fs::path& path, const std::string& name,
                                              const OutputOptions& options) {
  const fs::path real = follow_links(path, name);
  if (const std::optional<int> descriptor = path == "-" ? STDOUT_FILENO : own_descriptor(real)) {
    refuse_inputs(status_of(*descriptor), name, options);
    return std::make_unique<Stream>(duplicate(*descriptor, name), name, options.cancellation);
  }
  const std::optional<Status> older = status_of(real);
  if (!older && (errno != ENOENT || !real.has_filename())) {
    fail(name, errno);
  }
  if (older && !is_regular(older)) {
    return std::make_unique<Stream>(open_special(real, S_ISFIFO(older->st_mode), name, options.cancellation),
                                    name, options.cancellation);
  }
  refuse_inputs(older, name, options);
  refuse_inputs(status_of(temporary_beside(real)), name, options);
  // Renaming would succeed on a file that its owner made read-only in order to keep it.
  if (older && ::access(real.c_str(), W_OK) != 0) {
    fail(name, errno);
  }
  return std::make_unique<WholeFile>(real, older, name, options.cancellation);
}

}  // namespace headrace::io
