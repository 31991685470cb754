#include "seq/find/portion.hpp"

#include <array>
#include <charconv>
#include <cstddef>

namespace headrace::seq::finding {
namespace {

/// Gathers a line's short fields, since an append to a string costs more than writing a number does.
class Fields {
 public:
  Fields& operator<<(char character) {
    characters_[size_++] = character;
    return *this;
  }

  Fields& operator<<(std::int64_t number) {
    char* const start = characters_.data() + size_;
    size_ += std::to_chars(start, start + longest_number, number).ptr - start;
    return *this;
  }

  std::string_view text() const { return {characters_.data(), size_}; }

 private:
  static constexpr int longest_number = 20;

  std::array<char, 4 * longest_number> characters_;
  std::size_t size_ = 0;
};

void append_line(FindFormat format, std::string_view record, std::string_view pattern, const Match& match,
                 std::string& text) {
  const char strand = match.reverse ? '-' : '+';
  const std::int64_t distance = match.distance;
  Fields before_pattern;
  Fields after_pattern;
  if (format == FindFormat::tsv) {
    before_pattern << '\t';
    after_pattern << '\t' << strand << '\t' << match.begin + 1 << '\t' << match.end << '\t' << distance
                  << '\n';
  } else {
    before_pattern << '\t' << match.begin << '\t' << match.end << '\t';
    after_pattern << '\t' << distance << '\t' << strand << '\n';
  }
  text.append(record).append(before_pattern.text()).append(pattern).append(after_pattern.text());
}

void append_record(const RecordBatch& batch, std::int64_t index, std::string& text) {
  const std::string_view quality = batch.quality(index);
  // Where a batch joins a FASTA file to a FASTQ one, the first has only filling for qualities.
  const bool fastq = !quality.empty() && quality.front() != '\n';
  text.append(fastq ? "@" : ">").append(batch.header(index)).append("\n");
  text.append(batch.letters(index)).append("\n");
  if (fastq) {
    text.append("+\n").append(quality).append("\n");
  }
}

}  // namespace

std::string_view header_of(FindFormat format) {
  return format == FindFormat::tsv ? "record\tpattern\tstrand\tstart\tend\tdistance\n" : "";
}

Portion make_portion(const Plan& plan, const RecordBatch& batch, std::span<const Match> matches) {
  Portion portion{.count = std::ssize(matches)};
  std::string_view name;
  for (const Match& match : matches) {
    const std::int64_t index = match.record - batch.first_record;
    if (portion.records == 0 || match.record != portion.last_record) {
      ++portion.records;
      portion.first_record = matches.front().record;
      portion.last_record = match.record;
      name = batch.name(index);
    }
    if (plan.format == FindFormat::records) {
      append_record(batch, index, portion.text);
    } else if (plan.format) {
      append_line(*plan.format, name, plan.patterns[match.pattern].name, match, portion.text);
    }
  }
  if (!plan.format) {
    portion.matches.assign(matches.begin(), matches.end());
  }
  return portion;
}

}  // namespace headrace::seq::finding
