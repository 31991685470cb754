#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "headrace/core/error.hpp"
#include "seq/formats/writers.hpp"

namespace headrace::seq {
namespace {

bool lies_within(std::int64_t begin, std::int64_t end, const Record& record) {
  return 0 <= begin && begin <= end && end <= record.length();
}

bool fits(const Record& query, const Record& target, const Alignment& alignment) {
  const std::int64_t total = columns(alignment.cigar);
  const bool spelled =
      total - count(alignment.cigar, Edit::deletion) == alignment.query_end - alignment.query_begin &&
      total - count(alignment.cigar, Edit::insertion) == alignment.target_end - alignment.target_begin;
  return lies_within(alignment.query_begin, alignment.query_end, query) &&
         lies_within(alignment.target_begin, alignment.target_end, target) &&
         (spelled || !alignment.has_path);
}

class EntryWriter : public AlignmentWriter {
 public:
  EntryWriter(AlignmentFormat format, io::Output& output, const WriterOptions& options)
      : entries_(format, output, options), queries_(options.queries), targets_(options.targets) {}

  void write(std::size_t query, std::size_t target, const Alignment& alignment) override {
    text_.clear();
    entries_.append(queries_[query], targets_[target], alignment, text_);
    entries_.write(text_);
  }

 private:
  Entries entries_;
  std::span<const Record> queries_;
  std::span<const Record> targets_;
  std::string text_;
};

// Checks the caller's arguments, so that each format can index the records freely.
class CheckedWriter : public AlignmentWriter {
 public:
  CheckedWriter(std::unique_ptr<AlignmentWriter> writer, AlignmentFormat format, const WriterOptions& options)
      : writer_(std::move(writer)), format_(format), queries_(options.queries), targets_(options.targets) {}

  void write(std::size_t query, std::size_t target, const Alignment& alignment) override {
    if (query >= queries_.size() || target >= targets_.size() ||
        !fits(queries_[query], targets_[target], alignment)) {
      throw InputError(fmt::format("the alignment does not belong to query {} and target {}", query, target));
    }
    check_path(format_, alignment);
    writer_->write(query, target, alignment);
  }

  std::vector<std::string> finish() override { return writer_->finish(); }

 private:
  std::unique_ptr<AlignmentWriter> writer_;
  AlignmentFormat format_;
  std::span<const Record> queries_;
  std::span<const Record> targets_;
};

std::unique_ptr<AlignmentWriter> make_unchecked_writer(AlignmentFormat format, io::Output& output,
                                                       const WriterOptions& options) {
  if (format == AlignmentFormat::sam) {
    return make_sam_writer(output, options);
  }
  if (format == AlignmentFormat::vcf) {
    return make_vcf_writer(output, options);
  }
  return std::make_unique<EntryWriter>(format, output, options);
}

std::string_view letters_between(const RecordView& record, std::int64_t begin, std::int64_t end) {
  return record.letters.substr(static_cast<std::size_t>(begin), static_cast<std::size_t>(end - begin));
}

std::string with_gaps(std::string_view letters, const Cigar& cigar, Edit gap) {
  std::string row;
  for (const EditRun& run : cigar) {
    const auto length = static_cast<std::size_t>(run.length);
    if (run.edit == gap) {
      row.append(length, '-');
    } else {
      row += letters.substr(0, length);
      letters.remove_prefix(length);
    }
  }
  return row;
}

}  // namespace

bool needs_path(AlignmentFormat format) {
  return format != AlignmentFormat::paf && format != AlignmentFormat::pair;
}

std::unique_ptr<AlignmentWriter> make_writer(AlignmentFormat format, io::Output& output,
                                             const WriterOptions& options) {
  return std::make_unique<CheckedWriter>(make_unchecked_writer(format, output, options), format, options);
}

void check_path(AlignmentFormat format, const Alignment& alignment) {
  if (!alignment.has_path && needs_path(format)) {
    throw InputError("this format needs the alignment's path, not only its score; use paf or pair");
  }
}

Entries::Entries(AlignmentFormat format, io::Output& output, WriterOptions options)
    : format_(format), output_(&output), options_(std::move(options)) {}

void Entries::append(const RecordView& query, const RecordView& target, const Alignment& alignment,
                     std::string& text) const {
  check_path(format_, alignment);
  if (format_ == AlignmentFormat::paf) {
    append_paf(query, target, alignment, text);
  } else if (format_ == AlignmentFormat::pair) {
    append_pair(query, target, alignment, options_, text);
  } else {
    append_gapped_fasta(query, target, alignment, text);
  }
}

void Entries::write(std::string_view text) {
  if (format_ == AlignmentFormat::pair && !text.empty() && std::exchange(at_start_, false)) {
    text.remove_prefix(1);
  }
  output_->write(text);
}

bool is_whole(double score) {
  return score == std::floor(score);
}

std::string format_score(double score) {
  return is_whole(score) ? std::to_string(std::llround(score)) : fmt::format("{}", score);
}

std::int64_t edit_distance(const Cigar& cigar) {
  return columns(cigar) - count(cigar, Edit::match);
}

std::string format_range(std::int64_t begin, std::int64_t end) {
  return begin == end ? "none" : fmt::format("{}-{}", begin + 1, end);
}

std::string aligned_query(const RecordView& query, const Alignment& alignment) {
  if (!alignment.reverse) {
    return std::string(letters_between(query, alignment.query_begin, alignment.query_end));
  }
  // All of it, since a part of an RNA may have no U to show what it is.
  return reverse_complement(query.letters)
      .substr(static_cast<std::size_t>(query.length() - alignment.query_end),
              static_cast<std::size_t>(alignment.query_end - alignment.query_begin));
}

GappedRows gapped_rows(const RecordView& query, const RecordView& target, const Alignment& alignment) {
  return {.query = with_gaps(aligned_query(query, alignment), alignment.cigar, Edit::deletion),
          .target = with_gaps(letters_between(target, alignment.target_begin, alignment.target_end),
                              alignment.cigar, Edit::insertion)};
}

}  // namespace headrace::seq
