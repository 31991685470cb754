#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/buffer.hpp"
#include "headrace/kernel/scheduler.hpp"
#include "seq/grep/lines.hpp"

namespace headrace::seq::grepping {

/// What a batch holds of one file: whole lines, or none.
struct FilePart {
  std::int64_t file = 0;
  Span span;
  std::int64_t bytes_before = 0;  ///< In the file.
  std::int64_t lines_before = 0;  ///< In the file, if lines are numbered.
  bool ends_file = false;
  bool opened = true;
  std::optional<std::string> error{};  ///< What ended the file early.
};

/// Lines of one or more files, each ended by `\n`. An item is a byte, and a chunk stands for the lines that
/// begin in it. One more item stands for the end, so that files without lines are not lost.
struct TextBatch final : kernel::Batch {
  static constexpr std::int64_t index_step = 4096;

  Buffer<char> bytes;
  std::int64_t size = 0;
  std::vector<FilePart> parts;
  std::vector<std::int64_t> newline_index;  ///< If lines are numbered, how many end before each step.

  std::string_view text() const { return {bytes.data(), static_cast<std::size_t>(size)}; }

  std::int64_t newlines_before(std::int64_t position) const {
    const std::int64_t step = position / index_step;
    return newline_index[step] + count_newlines(Span{step * index_step, position}.of(text()));
  }

  std::int64_t items() const override { return size + 1; }
  double work_before(std::int64_t item) const override { return static_cast<double>(item); }
};

/// As grep prints it.
inline std::string_view name_of(const std::filesystem::path& file) {
  return file.native() == "-" ? std::string_view("(standard input)") : file.native();
}

}  // namespace headrace::seq::grepping
