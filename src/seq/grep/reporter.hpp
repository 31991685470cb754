#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

#include "headrace/seq/grep.hpp"
#include "seq/grep/batch_reader.hpp"
#include "seq/grep/chunk_search.hpp"

namespace headrace::seq::grepping {

/// Takes the findings in order, prints them, and adds what is said of whole files: counts, names and errors.
class Reporter {
 public:
  /// All of these must outlive it.
  Reporter(const GrepOptions& options, std::span<const std::filesystem::path> files,
           const GrepCallbacks& callbacks, BatchReader& reader)
      : options_(&options), files_(files), callbacks_(&callbacks), reader_(&reader) {}

  /// False if the search is over.
  bool add(const TextBatch& batch, kernel::Chunk chunk, const Findings& findings);

  const GrepResult& result() const { return result_; }

 private:
  void count(const FilePart& part, std::int64_t lines);
  void end_file(const FilePart& part);
  void print(std::string_view text);
  void flush();

  const GrepOptions* options_;
  std::span<const std::filesystem::path> files_;
  const GrepCallbacks* callbacks_;
  BatchReader* reader_;

  GrepResult result_;
  std::size_t next_part_ = 0;  // Of the batch.
  std::int64_t lines_in_file_ = 0;
  std::string short_texts_;
};

}  // namespace headrace::seq::grepping
