#include "seq/temporary_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "headrace/core/error.hpp"

namespace headrace::seq {

// Unlike std::tmpfile this heeds TMPDIR, which clusters set.
TemporaryFile::TemporaryFile(std::string contents) : contents_(std::move(contents)) {
  const char* const named = std::getenv("TMPDIR");
  folder_ = named != nullptr && *named != '\0' ? named : "/tmp";
  std::string name = folder_ + "/headrace-XXXXXX";
  const int descriptor = mkstemp(name.data());
  require(descriptor >= 0);
  unlink(name.c_str());
  file_.reset(fdopen(descriptor, "w+b"));
  if (!file_) {
    close(descriptor);
  }
  require(file_ != nullptr);
}

void TemporaryFile::write(const void* bytes, std::size_t size) {
  require(std::fwrite(bytes, 1, size, file_.get()) == size);
  size_ += size;
}

void TemporaryFile::rewind() {
  require(std::fseek(file_.get(), 0, SEEK_SET) == 0);
}

void TemporaryFile::read(void* bytes, std::size_t size) {
  require(std::fread(bytes, 1, size, file_.get()) == size);
}

void TemporaryFile::require(bool success) const {
  if (!success) {
    const std::string cause = std::generic_category().message(errno);
    throw ResourceError("cannot keep " + contents_ + " in " + folder_ + ": " + cause +
                        "; set TMPDIR to another folder");
  }
}

}  // namespace headrace::seq
