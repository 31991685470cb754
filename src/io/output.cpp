#include "headrace/io/output.hpp"

#include <algorithm>
#include <utility>

#include "io/compress.hpp"
#include "io/destination.hpp"

namespace headrace::io {

struct Output::State {
  std::string name;
  BlockFormat format;
  std::unique_ptr<Destination> destination;
  std::string block{};
  bool wrote_any = false;
  bool failed = false;

  void write_block() {
    failed = true;
    if (format.encode == nullptr) {
      destination->write(block);
    } else {
      destination->write(format.encode(block));
    }
    block.clear();
    wrote_any = true;
    failed = false;
  }
};

Output::Output(const std::filesystem::path& path, const OutputOptions& options) {
  if (path.empty()) {
    throw InputError("the name of the output is empty");
  }
  const std::string name = path == "-" ? "standard output" : path.string();
  state_ = std::make_unique<State>(State{
      .name = name, .format = block_format_of(path), .destination = open_destination(path, name, options)});
}

Output::Output(Output&&) noexcept = default;
Output& Output::operator=(Output&&) noexcept = default;

// After an error, the reader of a pipe must not be left with part of a line.
Output::~Output() {
  if (state_ && state_->wrote_any && !state_->failed && !state_->block.empty()) {
    try {
      flush();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the first error is the one to report
    }
  }
}

void Output::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::size_t count = std::min(bytes.size(), state_->format.block_size - state_->block.size());
    state_->block.append(bytes.substr(0, count));
    bytes.remove_prefix(count);
    if (state_->block.size() == state_->format.block_size) {
      state_->write_block();
    }
  }
}

void Output::flush() {
  // Short members would spoil the compression.
  if (state_->format.encode == nullptr) {
    state_->write_block();
  }
}

void Output::commit() {
  if (!state_->block.empty()) {
    state_->write_block();
  }
  // A compressed file needs a member even if it holds nothing.
  if (state_->format.ends_with_empty_block || !state_->wrote_any) {
    state_->write_block();
  }
  state_->destination->commit();
}

const std::string& Output::name() const {
  return state_->name;
}

}  // namespace headrace::io
