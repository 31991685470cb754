#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "headrace/core/context.hpp"
#include "headrace/io/input.hpp"
#include "seq/grep/text_batch.hpp"

namespace headrace::seq::grepping {

/// Reads files one after another into batches of whole lines. Small files share a batch, a long line makes
/// one grow, and one is handed over early rather than held while a pipe is silent.
class BatchReader {
 public:
  BatchReader(Context& context, std::span<const std::filesystem::path> files, std::int64_t batch_bytes,
              bool number_lines);

  /// Null at the end.
  std::shared_ptr<const TextBatch> next();

  /// These two are for another thread, and release a `next` that waits for input.
  void skip_rest_of(std::int64_t file);
  void stop() const { stopped_.request(); }

 private:
  bool should_read_on();
  void open_next_file();
  void read_some();
  void reserve(std::int64_t bytes);
  FilePart& part_of_file();
  void take_lines(std::int64_t end);
  FilePart& end_file();
  void number_lines();

  CpuExecutor* cpu_;
  std::span<const std::filesystem::path> files_;
  std::int64_t batch_bytes_;
  bool numbers_lines_;
  Cancellation stopped_;

  std::mutex mutex_;  // Guards changes to the next two, and the other thread's use of them.
  std::int64_t file_ = -1;
  Cancellation skipped_;

  std::optional<io::Input> input_;
  std::int64_t bytes_taken_ = 0;  // Of the file.
  std::int64_t lines_taken_ = 0;

  std::shared_ptr<TextBatch> batch_;
  std::int64_t filled_ = 0;  // Past the batch's size is the start of a line.
  std::int64_t wanted_bytes_;
  std::string unfinished_line_;
};

}  // namespace headrace::seq::grepping
