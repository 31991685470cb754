#include "seq/find/match_spool.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string>
#include <system_error>

#include "headrace/core/error.hpp"

namespace headrace::seq::finding {
namespace {

std::string temporary_folder() {
  const char* const named = std::getenv("TMPDIR");
  return named != nullptr && *named != '\0' ? named : "/tmp";
}

void require(bool success) {
  if (!success) {
    const std::string cause = std::generic_category().message(errno);
    throw ResourceError("cannot keep a record's best matches in " + temporary_folder() + ": " + cause);
  }
}

/// Unlike std::tmpfile this heeds TMPDIR, which clusters set.
std::FILE* open_nameless_file() {
  std::string name = temporary_folder() + "/headrace-XXXXXX";
  const int descriptor = mkstemp(name.data());
  require(descriptor >= 0);
  unlink(name.c_str());
  std::FILE* const file = fdopen(descriptor, "w+b");
  if (file == nullptr) {
    close(descriptor);
  }
  require(file != nullptr);
  return file;
}

}  // namespace

void MatchSpool::add(const Match& match) {
  if (latest_.size() == most_in_memory_) {
    if (!file_) {
      file_.reset(open_nameless_file());
    }
    require(std::fwrite(latest_.data(), sizeof(Match), latest_.size(), file_.get()) == latest_.size());
    ++blocks_in_file_;
    latest_.clear();
  }
  latest_.push_back(match);
}

void MatchSpool::drain(const std::function<void(std::vector<Match>&)>& take) {
  if (file_) {
    require(std::fseek(file_.get(), 0, SEEK_SET) == 0);
    for (std::vector<Match> block; blocks_in_file_ > 0; --blocks_in_file_) {
      block.resize(most_in_memory_);
      require(std::fread(block.data(), sizeof(Match), block.size(), file_.get()) == block.size());
      take(block);
    }
    file_.reset();
  }
  take(latest_);
  latest_.clear();
}

}  // namespace headrace::seq::finding
