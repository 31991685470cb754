#include "headrace/io/input.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "io/descriptor.hpp"
#include "io/source.hpp"

namespace headrace::io {
namespace {

using namespace std::string_view_literals;

std::string name_of(const std::filesystem::path& path) {
  return path == "-" ? "standard input" : path.string();
}

class FileSource : public Source {
 public:
  // Without O_NONBLOCK, opening a named pipe would wait for its writer and could not be interrupted.
  FileSource(const std::filesystem::path& path, Cancellation cancellation)
      : name_(name_of(path)),
        cancellation_(std::move(cancellation)),
        file_(path == "-" || path == "/dev/stdin" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                                  : ::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {
    struct stat status{};
    if (!file_.is_open() || ::fstat(file_.number(), &status) != 0) {
      fail(errno);
    }
    if (S_ISDIR(status.st_mode)) {
      throw InputError(fmt::format("{}: is a directory, not a file", name_));
    }
    if (S_ISREG(status.st_mode)) {
      size_ = status.st_size;
    }
  }

  std::size_t read(std::span<char> buffer) override {
    while (true) {
      wait_for(POLLIN, file_, cancellation_);
      const ssize_t count = ::read(file_.number(), buffer.data(), buffer.size());
      if (count >= 0) {
        return static_cast<std::size_t>(count);
      }
      if (errno != EINTR && errno != EAGAIN) {
        fail(errno);
      }
    }
  }

  // One thread copies from the page cache more slowly than several can search.
  std::size_t read_in_parallel(std::span<char> buffer, CpuExecutor& cpu) override {
    constexpr std::int64_t piece_bytes = std::int64_t{1} << 18;
    constexpr std::int64_t worth_threads = std::int64_t{32} << 20;
    const std::int64_t pieces = std::ssize(buffer) / piece_bytes;
    if (size_.value_or(0) < worth_threads || cpu.threads() < 4 || pieces < 2) {
      return read(buffer);
    }
    cancellation_.throw_if_requested();
    const off_t start = ::lseek(file_.number(), 0, SEEK_CUR);
    std::vector<ssize_t> counts(pieces);
    cpu.parallel_for(pieces, 1, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t piece = begin; piece < end; ++piece) {
        const std::int64_t offset = piece * piece_bytes;
        counts[piece] = ::pread(file_.number(), buffer.data() + offset, piece_bytes, start + offset);
      }
    });
    // A plain read finds out why a piece was short: the end, or an error.
    const std::int64_t whole =
        std::ranges::find_if(counts, [](ssize_t count) { return count != piece_bytes; }) - counts.begin();
    if (whole == 0) {
      return read(buffer);
    }
    if (::lseek(file_.number(), start + whole * piece_bytes, SEEK_SET) < 0) {
      fail(errno);
    }
    return static_cast<std::size_t>(whole * piece_bytes);
  }

  bool ready() override {
    pollfd request{.fd = file_.number(), .events = POLLIN, .revents = 0};
    return size_ || ::poll(&request, 1, 1) > 0;
  }

  std::optional<std::int64_t> size() const override { return size_; }

 private:
  [[noreturn]] void fail(int error) const {
    throw InputError(fmt::format("{}: cannot be read: {}", name_, error_text(error)));
  }

  std::string name_;
  Cancellation cancellation_;
  Descriptor file_;
  std::optional<std::int64_t> size_;
};

// Bytes in memory, and then the rest of another source if there is one.
class PrefixedSource : public Source {
 public:
  PrefixedSource(std::string prefix, std::unique_ptr<Source> rest, std::optional<std::int64_t> size)
      : prefix_(std::move(prefix)), rest_(std::move(rest)), size_(size) {}

  std::size_t read(std::span<char> buffer) override {
    if (position_ == prefix_.size()) {
      return rest_ ? rest_->read(buffer) : 0;
    }
    const std::size_t count = prefix_.copy(buffer.data(), buffer.size(), position_);
    position_ += count;
    return count;
  }

  std::size_t read_in_parallel(std::span<char> buffer, CpuExecutor& cpu) override {
    return position_ == prefix_.size() && rest_ ? rest_->read_in_parallel(buffer, cpu) : read(buffer);
  }

  bool ready() override { return position_ < prefix_.size() || !rest_ || rest_->ready(); }
  std::optional<std::int64_t> size() const override { return size_; }

 private:
  std::string prefix_;
  std::size_t position_ = 0;
  std::unique_ptr<Source> rest_;
  std::optional<std::int64_t> size_;
};

// Enough to tell every compression and encoding, or all there is if that is less.
constexpr std::size_t start_length = 6;

// No signature has a line's end in it, and after a short line a pipe may stay silent.
bool is_enough(std::string_view start) {
  return start.size() == start_length || start.find('\n') != std::string_view::npos;
}

std::string read_start(Source& source) {
  std::string start(start_length, '\0');
  std::size_t filled = 0;
  std::size_t count = 1;
  while (!is_enough({start.data(), filled}) && count > 0) {
    count = source.read(std::span(start).subspan(filled));
    filled += count;
  }
  start.resize(filled);
  return start;
}

// Undoes read_start, but for the first `dropped` bytes.
std::unique_ptr<Source> put_back(std::string_view start, std::size_t dropped, std::unique_ptr<Source> rest) {
  const std::optional<std::int64_t> size = rest->size();
  if (!is_enough(start)) {
    rest.reset();  // It has ended, and a terminal would wait for more if asked again.
  }
  return std::make_unique<PrefixedSource>(std::string(start.substr(dropped)), std::move(rest), size);
}

struct ByteOrderMark {
  std::string_view bytes;
  const char* encoding;
};

// UTF-32LE's mark begins with UTF-16LE's, so it comes first.
constexpr std::array<ByteOrderMark, 4> wide_marks{{{.bytes = "\xFF\xFE\0\0"sv, .encoding = "UTF-32LE"},
                                                   {.bytes = "\0\0\xFE\xFF"sv, .encoding = "UTF-32BE"},
                                                   {.bytes = "\xFF\xFE"sv, .encoding = "UTF-16LE"},
                                                   {.bytes = "\xFE\xFF"sv, .encoding = "UTF-16BE"}}};
constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

}  // namespace

Input::Input(std::string name, std::unique_ptr<Source> source, const Cancellation& cancellation)
    : name_(std::move(name)) {
  const std::string start = read_start(*source);
  source_ = decompressed(put_back(start, 0, std::move(source)), start, name_, cancellation);
}

Input::Input(const std::filesystem::path& path, const Cancellation& cancellation)
    : Input(name_of(path), std::make_unique<FileSource>(path, cancellation), cancellation) {}

Input Input::from_memory(std::string name, std::string bytes) {
  const auto size = static_cast<std::int64_t>(bytes.size());
  return {std::move(name), std::make_unique<PrefixedSource>(std::move(bytes), nullptr, size), {}};
}

Input::Input(Input&&) noexcept = default;
Input& Input::operator=(Input&&) noexcept = default;
Input::~Input() = default;

std::size_t Input::read(std::span<char> buffer) {
  return source_->read(buffer);
}

std::size_t Input::read(std::span<char> buffer, CpuExecutor& cpu) {
  return source_->read_in_parallel(buffer, cpu);
}

std::string Input::peek(std::size_t size) {
  std::string start(size, '\0');
  std::size_t filled = 0;
  for (std::size_t count = 1; filled < size && count > 0; filled += count) {
    count = source_->read(std::span(start).subspan(filled));
  }
  start.resize(filled);
  const std::optional<std::int64_t> whole = source_->size();
  source_ = std::make_unique<PrefixedSource>(start, filled == size ? std::move(source_) : nullptr, whole);
  return start;
}

bool Input::ready() {
  return source_->ready();
}

void Input::decode_text() {
  const std::string start = read_start(*source_);
  for (const ByteOrderMark& mark : wide_marks) {
    if (start.starts_with(mark.bytes)) {
      source_ =
          converted_to_utf8(put_back(start, mark.bytes.size(), std::move(source_)), mark.encoding, name_);
      return;
    }
  }
  source_ = put_back(start, start.starts_with(utf8_mark) ? utf8_mark.size() : 0, std::move(source_));
}

std::optional<std::int64_t> Input::size() const {
  return source_->size();
}

}  // namespace headrace::io
