// Results that appear whole or not at all.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/cancellation.hpp"
#include "headrace/core/error.hpp"

namespace headrace::io {

/// The reader of a pipe has gone, as `head` does. A command ends quietly on this. No SIGPIPE is raised.
class ClosedPipe : public Error {
 public:
  ClosedPipe() : Error("the output pipe was closed") {}
};

struct OutputOptions {
  /// Files that must not be written over, under any name. `-` is standard input.
  std::vector<std::filesystem::path> inputs{};
  Cancellation cancellation{};
};

/// A buffered output. A file is written beside its name and renamed by `commit`; without that call nothing is
/// left, and an older file of that name is untouched. Symbolic links are followed and permissions kept. Pipes
/// and devices are written directly. Names that end in .gz or .bgz (both as BGZF), .zst, .bz2 or .xz are
/// compressed.
class Output {
 public:
  /// `-` is standard output. Open an output before the work, so that a bad name is found at once.
  /// Throws InputError if the path cannot be written, is an input, or is being written already.
  explicit Output(const std::filesystem::path& path, const OutputOptions& options = {});

  Output(Output&&) noexcept;
  Output& operator=(Output&&) noexcept;
  ~Output();

  /// This and the next two throw ClosedPipe, Cancelled, or ResourceError when the disk is full.
  void write(std::string_view bytes);
  /// Lets the reader of a pipe see what has been written so far. Does nothing if the output is compressed.
  void flush();
  /// The last call.
  void commit();

  /// For messages: the path, or `standard output`.
  const std::string& name() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace headrace::io
