// Timing the `headrace` program as a user runs it, from file to answer.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace headrace::bench {

struct ProgramRun {
  double seconds = 0;
  std::int64_t peak_memory = 0;  ///< Resident bytes on the host.
  std::string output;
};

/// Runs the `headrace` that lies beside this program, and throws unless it exits with 0.
ProgramRun run_headrace(std::vector<std::string> arguments);

/// The same for a peer, which is looked for in PATH. Skips if it is not there.
ProgramRun run_program(std::vector<std::string> words);

/// A file for a program to read, which is removed with this object.
class ScratchFile {
 public:
  explicit ScratchFile(std::string_view name);
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// The same for a folder, which is made, and removed with all that is in it.
class ScratchFolder {
 public:
  explicit ScratchFolder(std::string_view name);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::filesystem::path operator/(std::string_view name) const { return name_.path() / name; }

 private:
  ScratchFile name_;
};

}  // namespace headrace::bench
