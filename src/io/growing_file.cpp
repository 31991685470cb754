#include "headrace/io/growing_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <tuple>

#include "headrace/core/error.hpp"
#include "io/descriptor.hpp"

namespace headrace::io {

struct GrowingFile::State {
  std::filesystem::path path;
  Descriptor file{};
  std::int64_t size = 0;

  std::string failure(int error) const {
    return fmt::format("cannot write {}: {}", path.string(), error_text(error));
  }
};

GrowingFile::GrowingFile(const std::filesystem::path& path) : state_(std::make_unique<State>()) {
  state_->path = path;
  // Without O_NONBLOCK, a named pipe would wait for a reader before it could be refused.
  state_->file = Descriptor(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666));
  if (!state_->file.is_open()) {
    throw InputError(state_->failure(errno));
  }
  if (::flock(state_->file.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw InputError(fmt::format("{} is being written by another run", path.string()));
  }
  struct stat status{};
  if (::fstat(state_->file.number(), &status) != 0 || !S_ISREG(status.st_mode)) {
    throw InputError(fmt::format("cannot write {}: it is not an ordinary file", path.string()));
  }
  state_->size = status.st_size;
}

GrowingFile::GrowingFile(GrowingFile&&) noexcept = default;
GrowingFile& GrowingFile::operator=(GrowingFile&&) noexcept = default;
GrowingFile::~GrowingFile() = default;

const std::filesystem::path& GrowingFile::path() const {
  return state_->path;
}

std::int64_t GrowingFile::size() const {
  return state_->size;
}

void GrowingFile::append(std::string_view records) {
  std::int64_t end = state_->size;
  while (!records.empty()) {
    const ssize_t written = ::pwrite(state_->file.number(), records.data(), records.size(), end);
    if (written < 0 && errno != EINTR) {
      const int error = errno;
      std::ignore = ::ftruncate(state_->file.number(), state_->size);
      throw ResourceError(state_->failure(error));
    }
    if (written > 0) {
      records.remove_prefix(written);
      end += written;
    }
  }
  state_->size = end;
}

void GrowingFile::revise(std::int64_t offset, std::string_view bytes) {
  if (::pwrite(state_->file.number(), bytes.data(), bytes.size(), offset) != std::ssize(bytes)) {
    throw ResourceError(state_->failure(errno));
  }
}

void GrowingFile::cut(std::int64_t size) {
  if (::ftruncate(state_->file.number(), size) != 0) {
    throw ResourceError(state_->failure(errno));
  }
  state_->size = size;
}

void GrowingFile::sync() {
  if (::fdatasync(state_->file.number()) != 0 && errno != EINVAL) {
    throw ResourceError(state_->failure(errno));
  }
}

}  // namespace headrace::io
