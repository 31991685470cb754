// Records in bulk, for jobs that stream their input.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/seq/alphabet.hpp"
#include "headrace/seq/record.hpp"

namespace headrace::seq {

/// Consecutive records in a few flat arrays.
struct RecordBatch {
  /// Each record's letters in the file's case, and a `\n` after them, after an unfinished record's too.
  std::string text;
  /// Where each record starts in `text`, and last the size of `text`.
  std::vector<std::int64_t> starts{0};
  /// Empty, or laid out as `text`.
  std::string qualities;
  /// Each record's name, and a space and its description if it has one.
  std::string headers;
  std::vector<std::int64_t> header_starts{0};

  /// The index of the first record in its source.
  std::int64_t first_record = 0;
  /// How many letters of the first record were in earlier batches.
  std::int64_t first_offset = 0;
  /// Whether the last record goes on in the next batch, which repeats its header.
  bool unfinished = false;

  std::int64_t size() const { return std::ssize(starts) - 1; }
  std::int64_t total_letters() const { return starts.back() - size(); }
  std::int64_t length(std::int64_t index) const { return starts[index + 1] - starts[index] - 1; }
  std::string_view letters(std::int64_t index) const { return part_of(text, index); }
  std::string_view quality(std::int64_t index) const {
    return qualities.empty() ? std::string_view() : part_of(qualities, index);
  }
  std::string_view header(std::int64_t index) const {
    return {headers.data() + header_starts[index], headers.data() + header_starts[index + 1]};
  }
  std::string_view name(std::int64_t index) const { return header(index).substr(0, header(index).find(' ')); }

  /// A copy of one record, or of the part of it that is here.
  Record record(std::int64_t index) const;
  /// Adds a record. Either all records of a batch have qualities, or none.
  void append(std::string_view header, std::string_view letters, std::string_view quality = {});
  /// Keeps the memory.
  void clear();

 private:
  std::string_view part_of(const std::string& all, std::int64_t index) const {
    return {all.data() + starts[index], static_cast<std::size_t>(length(index))};
  }
};

/// A batch ends when it reaches either limit.
struct BatchLimits {
  std::int64_t letters = std::int64_t{1} << 24;
  std::int64_t records = std::int64_t{1} << 20;
  /// Whether a record may be cut near `letters`. Otherwise the last record is finished, however long it is.
  bool split_records = false;
  bool keep_qualities = false;
};

/// Where a streaming job gets its records: a file (SequenceReader) or memory (RecordList).
class RecordSource {
 public:
  virtual ~RecordSource() = default;

  /// Replaces the batch with the next records, at least one. False at the end.
  virtual bool next_batch(RecordBatch& batch, const BatchLimits& limits) = 0;
  /// For messages.
  virtual std::string name() const = 0;
  /// Roughly how many letters there are in all, if that is known.
  virtual std::optional<std::int64_t> expected_letters() const = 0;

 protected:
  RecordSource() = default;
  RecordSource(const RecordSource&) = default;
  RecordSource& operator=(const RecordSource&) = default;
};

/// Records in memory, which must outlive it.
class RecordList final : public RecordSource {
 public:
  explicit RecordList(std::span<const Record> records, std::string name = "the records");

  bool next_batch(RecordBatch& batch, const BatchLimits& limits) override;
  std::string name() const override { return name_; }
  std::optional<std::int64_t> expected_letters() const override;

 private:
  std::span<const Record> records_;
  std::string name_;
  std::size_t next_record_ = 0;
  std::int64_t next_offset_ = 0;
};

/// Tells what a source's first letters are, and still yields all its records, so that a pipe will do. The
/// source must be unread, and outlive it.
class PeekedSource final : public RecordSource {
 public:
  explicit PeekedSource(RecordSource& source);
  PeekedSource(const PeekedSource&) = delete;
  PeekedSource& operator=(const PeekedSource&) = delete;
  ~PeekedSource() override = default;

  /// Of the first few thousand records or million letters.
  const LetterCensus& census() const { return census_; }
  /// Those records, the last of which may be cut short.
  std::span<const Record> first_records() const { return first_records_; }
  /// Whether the source has no records at all.
  bool empty() const { return first_records_.empty(); }

  bool next_batch(RecordBatch& batch, const BatchLimits& limits) override;
  std::string name() const override { return source_->name(); }
  std::optional<std::int64_t> expected_letters() const override { return source_->expected_letters(); }

 private:
  RecordSource* source_;
  bool last_is_unfinished_ = false;
  std::vector<Record> first_records_;
  RecordList replay_;
  LetterCensus census_;
};

}  // namespace headrace::seq
