#include "seq/grep/batch_reader.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "headrace/core/stopwatch.hpp"

namespace headrace::seq::grepping {
namespace {

/// The first batches are small, so that work begins at once and an early match is soon reported.
constexpr std::int64_t first_batch_bytes = std::int64_t{1} << 17;
constexpr double longest_hold_seconds = 0.02;

/// Opening anything else may wait for its first bytes.
bool opens_at_once(const std::filesystem::path& path) {
  std::error_code ignored;
  return path != "-" && std::filesystem::is_regular_file(path, ignored);
}

}  // namespace

BatchReader::BatchReader(Context& context, std::span<const std::filesystem::path> files,
                         std::int64_t batch_bytes, bool number_lines)
    : cpu_(&context.cpu()),
      files_(files),
      batch_bytes_(batch_bytes),
      numbers_lines_(number_lines),
      stopped_(context.options().cancellation.child()),
      wanted_bytes_(std::min(first_batch_bytes, batch_bytes)) {}

std::shared_ptr<const TextBatch> BatchReader::next() {
  batch_ = std::make_shared<TextBatch>();
  filled_ = 0;
  reserve(std::max(wanted_bytes_, std::ssize(unfinished_line_)));
  filled_ = std::ranges::copy(unfinished_line_, batch_->bytes.data()).out - batch_->bytes.data();
  const Stopwatch held;
  while (input_ || file_ + 1 < std::ssize(files_)) {
    if (!batch_->parts.empty() && (held.seconds() > longest_hold_seconds || !should_read_on())) {
      break;
    }
    if (input_) {
      read_some();
    } else {
      open_next_file();
    }
  }
  unfinished_line_.assign(batch_->bytes.data() + batch_->size, batch_->bytes.data() + filled_);
  if (filled_ >= wanted_bytes_) {
    wanted_bytes_ = std::min(2 * wanted_bytes_, batch_bytes_);
  }
  if (numbers_lines_) {
    number_lines();
  }
  return batch_->parts.empty() ? nullptr : std::move(batch_);
}

void BatchReader::skip_rest_of(std::int64_t file) {
  const std::scoped_lock lock(mutex_);
  if (file == file_) {
    skipped_.request();
  }
}

bool BatchReader::should_read_on() {
  return filled_ < wanted_bytes_ && (input_ ? input_->ready() : opens_at_once(files_[file_ + 1]));
}

void BatchReader::open_next_file() {
  {
    const std::scoped_lock lock(mutex_);
    ++file_;
    skipped_ = stopped_.child();
  }
  bytes_taken_ = 0;
  try {
    input_.emplace(files_[file_], skipped_);
  } catch (const InputError& error) {
    FilePart& part = end_file();
    part.error = error.what();
    // grep opens a directory, and so prints a count for it.
    std::error_code ignored;
    part.opened = std::filesystem::is_directory(files_[file_], ignored);
  }
}

void BatchReader::read_some() {
  // The second is for a line that is longer than a batch.
  const std::int64_t room = filled_ < wanted_bytes_ ? wanted_bytes_ - filled_ : batch_bytes_;
  reserve(filled_ + room);
  char* const bytes = batch_->bytes.data();
  try {
    const auto count =
        static_cast<std::int64_t>(input_->read({bytes + filled_, bytes + filled_ + room}, *cpu_));
    if (count > 0) {
      const Span fresh{filled_, filled_ + count};
      filled_ = fresh.end;
      if (const std::int64_t end = past_last_newline({bytes, bytes + filled_}, fresh); end > fresh.begin) {
        take_lines(end);
      }
      return;
    }
    if (filled_ > batch_->size) {
      bytes[filled_++] = '\n';
      take_lines(filled_);
    }
    end_file();
  } catch (const InputError& error) {
    end_file().error = error.what();
  } catch (const Cancelled&) {
    stopped_.throw_if_requested();
    end_file();
  }
}

void BatchReader::reserve(std::int64_t bytes) {
  if (bytes > batch_->bytes.size()) {
    Buffer<char> larger(*cpu_, std::max(bytes, 2 * batch_->bytes.size()));
    std::copy_n(batch_->bytes.data(), filled_, larger.data());
    batch_->bytes = std::move(larger);
  }
}

FilePart& BatchReader::part_of_file() {
  std::vector<FilePart>& parts = batch_->parts;
  if (parts.empty() || parts.back().file != file_) {
    parts.push_back({.file = file_, .span = {batch_->size, batch_->size}, .bytes_before = bytes_taken_});
  }
  return parts.back();
}

void BatchReader::take_lines(std::int64_t end) {
  part_of_file().span.end = end;
  bytes_taken_ += end - batch_->size;
  batch_->size = end;
}

FilePart& BatchReader::end_file() {
  input_.reset();
  filled_ = batch_->size;
  FilePart& part = part_of_file();
  part.ends_file = true;
  return part;
}

void BatchReader::number_lines() {
  constexpr std::int64_t step = TextBatch::index_step;
  constexpr std::int64_t steps_for_a_thread = 128;
  std::vector<std::int64_t>& index = batch_->newline_index;
  index.resize(batch_->size / step + 1);
  cpu_->parallel_for(std::ssize(index) - 1, steps_for_a_thread, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t place = begin; place < end; ++place) {
      index[place + 1] = count_newlines(batch_->text().substr(place * step, step));
    }
  });
  std::partial_sum(index.begin(), index.end(), index.begin());
  for (FilePart& part : batch_->parts) {
    part.lines_before = lines_taken_;
    // Only a batch's last part can have a sequel.
    lines_taken_ = part.ends_file ? 0
                                  : lines_taken_ + batch_->newlines_before(part.span.end) -
                                        batch_->newlines_before(part.span.begin);
  }
}

}  // namespace headrace::seq::grepping
