#include "seq/formats/sam.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "headrace/core/version.hpp"
#include "seq/formats/legal_names.hpp"
#include "seq/formats/line.hpp"
#include "seq/formats/writers.hpp"
#include "seq/letters.hpp"

namespace headrace::seq {
namespace {

constexpr std::int64_t reverse_flag = 0x10;
constexpr std::int64_t secondary_flag = 0x100;
constexpr std::int64_t longest_operation = (std::int64_t{1} << 28) - 1;

// BAM has codes for these letters only.
constexpr std::array<char, 256> sam_bases = [] {
  std::array<char, 256> bases{};
  for (std::size_t byte = 0; byte < bases.size(); ++byte) {
    const char upper = upper_case(static_cast<char>(byte));
    bases[byte] = is_one_of(upper, "ACGTRYSWKMBDHV") ? upper : 'N';
  }
  bases['U'] = bases['u'] = 'T';
  return bases;
}();

std::size_t longest_cigar(const Alignment& alignment, std::int64_t query_length) {
  const std::int64_t splits = (query_length + alignment.target_end) / longest_operation;
  return (alignment.cigar.size() + 2 + splits) * Line::longest_number;
}

void add_cigar(const Alignment& alignment, std::int64_t query_length, Line& line) {
  const auto add = [&line](std::int64_t length, char operation) {
    for (; length > 0; length -= longest_operation) {
      line << std::min(length, longest_operation) << operation;
    }
  };
  const std::int64_t before = alignment.query_begin;
  const std::int64_t after = query_length - alignment.query_end;
  add(alignment.reverse ? after : before, 'S');
  for (const EditRun& run : alignment.cigar) {
    add(run.length, static_cast<char>(run.edit));
  }
  add(alignment.reverse ? before : after, 'S');
}

void add_letters_and_quality(const RecordView& query, bool reverse, Line& line) {
  const std::string complement = reverse ? reverse_complement(query.letters) : std::string();
  std::ranges::transform(reverse ? complement : query.letters, line.skip(query.letters.size()),
                         [](char letter) { return sam_bases[static_cast<unsigned char>(letter)]; });
  line << '\t';
  if (query.quality.empty()) {
    line << '*';
  } else if (reverse) {
    std::ranges::reverse_copy(query.quality, line.skip(query.quality.size()));
  } else {
    line << query.quality;
  }
}

class SamWriter : public AlignmentWriter {
 public:
  SamWriter(io::Output& output, const WriterOptions& options)
      : output_(&output),
        queries_(options.queries),
        protein_(options.scoring.matrix.alphabet() == Alphabet::protein),
        query_names_(legal_names(options.queries, NameRole::query, notes_)),
        target_names_(legal_names(options.targets, NameRole::target, notes_)) {
    text_ = sam::first_line;
    for (std::size_t target = 0; target < options.targets.size(); ++target) {
      sam::append_reference(target_names_[target], options.targets[target].length(), text_);
    }
    output_->write(text_ + sam::program_line(options.command_line));
    if (protein_) {
      notes_.emplace_back(sam::protein_note);
    }
  }

  // A query's lines are held back until it is known which is the best.
  void write(std::size_t query, std::size_t target, const Alignment& alignment) override {
    if (query != query_) {
      write_query();
      query_ = query;
    }
    held_.push_back({.target = target, .alignment = alignment});
  }

  std::vector<std::string> finish() override {
    write_query();
    return notes_;
  }

 private:
  struct Held {
    std::size_t target = 0;
    Alignment alignment;
  };

  void write_query() {
    if (held_.empty()) {
      return;
    }
    const auto best = std::ranges::max_element(held_, {}, [](const Held& one) {
      return std::pair(sam::is_mapped(one.alignment), one.alignment.score);
    });
    write_line(*best, true);
    for (const Held& other : held_) {
      if (&other != &*best && sam::is_mapped(other.alignment)) {
        write_line(other, false);
      }
    }
    held_.clear();
  }

  void write_line(const Held& one, bool primary) {
    sam::Hit hit{.query = queries_[query_],
                 .target_name = target_names_[one.target],
                 .primary = primary,
                 .protein = protein_};
    hit.query.name = query_names_[query_];
    text_.clear();
    sam::append_hit(hit, one.alignment, text_);
    output_->write(text_);
  }

  io::Output* output_;
  std::span<const Record> queries_;
  bool protein_;
  std::vector<std::string> notes_;
  std::vector<std::string> query_names_;
  std::vector<std::string> target_names_;
  std::size_t query_ = 0;
  std::vector<Held> held_;
  std::string text_;
};

}  // namespace

void sam::append_reference(std::string_view name, std::int64_t length, std::string& text) {
  if (length > 0) {
    Line(text, name.size() + 2 * Line::longest_number) << "@SQ\tSN:" << name << "\tLN:" << length << '\n';
  }
}

std::string sam::program_line(std::string command_line) {
  std::ranges::replace_if(
      command_line, [](char character) { return static_cast<unsigned char>(character) < ' '; }, ' ');
  return fmt::format("@PG\tID:headrace\tPN:headrace\tVN:{}{}{}\n", version(),
                     command_line.empty() ? "" : "\tCL:", command_line);
}

bool sam::is_mapped(const Alignment& alignment) {
  return alignment.query_begin < alignment.query_end && alignment.target_begin < alignment.target_end;
}

void sam::append_hit(const Hit& hit, const Alignment& alignment, std::string& text) {
  constexpr std::size_t fields = 8;
  check_path(AlignmentFormat::sam, alignment);
  const RecordView& query = hit.query;
  const bool mapped = is_mapped(alignment);
  const bool with_letters = hit.primary && !hit.protein && !query.letters.empty();
  Line line(text, query.name.size() + hit.target_name.size() + longest_cigar(alignment, query.length()) +
                      (with_letters ? query.letters.size() + query.quality.size() : 0) +
                      fields * Line::longest_number);
  line << query.name << '\t';
  if (mapped) {
    line << ((alignment.reverse ? reverse_flag : 0) | (hit.primary ? 0 : secondary_flag)) << '\t';
    // The mapping quality is unknown.
    line << hit.target_name << '\t' << alignment.target_begin + 1 << "\t255\t";
    add_cigar(alignment, query.length(), line);
  } else {
    line << "4\t*\t0\t0\t*";
  }
  line << "\t*\t0\t0\t";
  if (with_letters) {
    add_letters_and_quality(query, mapped && alignment.reverse, line);
  } else {
    line << "*\t*";
  }
  if (is_whole(alignment.score) && std::abs(alignment.score) <= std::numeric_limits<std::int32_t>::max()) {
    line << "\tAS:i:" << static_cast<std::int64_t>(alignment.score);
  } else {
    line << "\tAS:f:" << format_score(alignment.score);
  }
  if (mapped) {
    line << "\tNM:i:" << edit_distance(alignment.cigar);
  }
  line << '\n';
}

std::string sam_cigar(const Alignment& alignment, std::int64_t query_length) {
  std::string text;
  {
    Line line(text, longest_cigar(alignment, query_length));
    add_cigar(alignment, query_length, line);
  }
  return text;
}

std::unique_ptr<AlignmentWriter> make_sam_writer(io::Output& output, const WriterOptions& options) {
  return std::make_unique<SamWriter>(output, options);
}

}  // namespace headrace::seq
