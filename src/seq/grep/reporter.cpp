#include "seq/grep/reporter.hpp"

#include <fmt/core.h>

namespace headrace::seq::grepping {

bool Reporter::add(const TextBatch& batch, kernel::Chunk chunk, const Findings& findings) {
  if (chunk.begin == 0) {
    next_part_ = 0;
  }
  auto tally = findings.tallies.begin();
  for (; next_part_ < batch.parts.size(); ++next_part_) {
    const FilePart& part = batch.parts[next_part_];
    if (tally != findings.tallies.end() && tally->part == next_part_) {
      count(part, tally->lines);
      print(tally->output.of(findings.output));
      ++tally;
      if (options_->report == GrepReport::nothing) {
        return false;
      }
    }
    if (part.span.end >= chunk.end) {
      break;
    }
    if (part.ends_file) {
      end_file(part);
    }
  }
  flush();
  return true;
}

void Reporter::count(const FilePart& part, std::int64_t lines) {
  const bool first = lines_in_file_ == 0;
  if (stops_at_first(options_->report)) {
    lines = first ? 1 : 0;
  }
  lines_in_file_ += lines;
  result_.selected_lines += lines;
  result_.selected_files += first ? 1 : 0;
  if (first && options_->report == GrepReport::names) {
    reader_->skip_rest_of(part.file);
    print(fmt::format("{}\n", name_of(files_[part.file])));
  }
}

void Reporter::end_file(const FilePart& part) {
  // Whether the reader came upon a fault past the line that settled a file is a matter of timing.
  if (part.error && !(stops_at_first(options_->report) && lines_in_file_ > 0)) {
    flush();
    if (!callbacks_->complain) {
      throw InputError(*part.error);
    }
    callbacks_->complain(*part.error);
    ++result_.failed_files;
  }
  if (options_->report == GrepReport::counts && part.opened) {
    print(options_->file_names ? fmt::format("{}:{}\n", name_of(files_[part.file]), lines_in_file_)
                               : fmt::format("{}\n", lines_in_file_));
  }
  lines_in_file_ = 0;
}

// The texts of many small files are joined, since the caller may make a system call for each.
void Reporter::print(std::string_view text) {
  constexpr std::size_t short_text = 1 << 14;
  if (!callbacks_->print) {
    return;
  }
  if (text.size() < short_text) {
    short_texts_ += text;
  } else {
    flush();
    callbacks_->print(text);
  }
}

void Reporter::flush() {
  if (!short_texts_.empty()) {
    callbacks_->print(short_texts_);
    short_texts_.clear();
  }
}

}  // namespace headrace::seq::grepping
