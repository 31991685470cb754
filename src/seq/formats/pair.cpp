// The alignment laid out for reading: a summary, then numbered blocks.
#include <fmt/core.h>

#include <algorithm>

#include "seq/formats/writers.hpp"

namespace headrace::seq {
namespace {

constexpr std::size_t block_length = 60;
constexpr std::size_t longest_label = 20;

// One sequence's lines in the blocks, which number its letters by their place on the forward strand.
class NumberedRow {
 public:
  NumberedRow(std::string_view name, std::int64_t begin, std::int64_t end, bool reverse)
      : name_(name), step_(reverse ? -1 : 1), last_(reverse ? end + 1 : begin) {}

  // A block of nothing but gaps repeats the number of the letter before it.
  std::string line(std::string_view block, std::size_t label_width, std::size_t number_width) {
    const std::int64_t letters = std::ssize(block) - std::ranges::count(block, '-');
    const std::int64_t first = letters == 0 ? last_ : last_ + step_;
    last_ += step_ * letters;
    return fmt::format("{0:<{1}.{1}} {2:>{3}} {4} {5}\n", name_, label_width, first, number_width, block,
                       last_);
  }

 private:
  std::string_view name_;
  std::int64_t step_;
  std::int64_t last_;
};

std::string markup_of(const GappedRows& rows, const Cigar& cigar, const SubstitutionMatrix& matrix) {
  std::string markup;
  for (const EditRun& run : cigar) {
    const std::size_t end = markup.size() + static_cast<std::size_t>(run.length);
    if (run.edit != Edit::mismatch) {
      markup.resize(end, run.edit == Edit::match ? '|' : ' ');
    }
    for (std::size_t column = markup.size(); column < end; ++column) {
      markup += matrix.score(rows.query[column], rows.target[column]) > 0 ? ':' : '.';
    }
  }
  return markup;
}

std::string format_share(std::int64_t part, std::int64_t whole) {
  const double percent = whole == 0 ? 0 : 100 * static_cast<double>(part) / static_cast<double>(whole);
  // Rounding must not make a near miss look perfect.
  return fmt::format("{}/{} ({:.1f}%)", part, whole, part < whole ? std::min(percent, 99.9) : percent);
}

class PairText {
 public:
  PairText(const WriterOptions& options, std::string& text) : options_(options), text_(text) {}

  void write(const RecordView& query, const RecordView& target, const Alignment& alignment) {
    text_ += '\n';
    write_heading(query, target, alignment);
    if (alignment.has_path) {
      const GappedRows rows = gapped_rows(query, target, alignment);
      const std::string markup = markup_of(rows, alignment.cigar, options_.scoring.matrix);
      write_counts(alignment.cigar, markup);
      write_blocks(query, target, alignment, rows, markup);
    }
  }

 private:
  void write_field(std::string_view name, std::string_view value) {
    text_.append(fmt::format("# {:<12}{}\n", name, value));
  }

  void write_heading(const RecordView& query, const RecordView& target, const Alignment& alignment) {
    const auto describe = [&alignment](const RecordView& record, std::int64_t begin, std::int64_t end) {
      return fmt::format("{}, {}{} of {}", record.name, alignment.has_path || begin == end ? "" : "within ",
                         format_range(begin, end), record.length());
    };
    write_field("Query:", describe(query, alignment.query_begin, alignment.query_end) +
                              (alignment.reverse ? ", reverse strand" : ""));
    write_field("Target:", describe(target, alignment.target_begin, alignment.target_end));
    if (!options_.mode.empty()) {
      write_field("Mode:", options_.mode);
    }
    write_field("Scoring:", to_string(options_.scoring));
    write_field("Score:", format_score(alignment.score));
  }

  void write_counts(const Cigar& cigar, std::string_view markup) {
    const std::int64_t length = columns(cigar);
    const std::int64_t matches = count(cigar, Edit::match);
    write_field("Length:", std::to_string(length));
    write_field("Identity:", format_share(matches, length));
    write_field("Similarity:", format_share(matches + std::ranges::count(markup, ':'), length));
    write_field("Gaps:", format_share(count(cigar, Edit::insertion) + count(cigar, Edit::deletion), length));
  }

  void write_blocks(const RecordView& query, const RecordView& target, const Alignment& alignment,
                    const GappedRows& rows, std::string_view markup) {
    NumberedRow query_row(query.name, alignment.query_begin, alignment.query_end, alignment.reverse);
    NumberedRow target_row(target.name, alignment.target_begin, alignment.target_end, false);
    const std::size_t label_width = std::min(std::max(query.name.size(), target.name.size()), longest_label);
    const std::size_t number_width =
        std::to_string(std::max(alignment.query_end + (alignment.reverse ? 1 : 0), alignment.target_end))
            .size();
    for (std::size_t start = 0; start < markup.size(); start += block_length) {
      text_.append("\n");
      text_.append(query_row.line(rows.query.substr(start, block_length), label_width, number_width));
      text_.append(
          fmt::format("{:{}}{}\n", "", label_width + number_width + 2, markup.substr(start, block_length)));
      text_.append(target_row.line(rows.target.substr(start, block_length), label_width, number_width));
    }
  }

  const WriterOptions& options_;
  std::string& text_;
};

}  // namespace

void append_pair(const RecordView& query, const RecordView& target, const Alignment& alignment,
                 const WriterOptions& options, std::string& text) {
  PairText(options, text).write(query, target, alignment);
}

}  // namespace headrace::seq
