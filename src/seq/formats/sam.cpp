#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "headrace/core/version.hpp"
#include "seq/formats/legal_names.hpp"
#include "seq/formats/writers.hpp"
#include "seq/letters.hpp"

namespace headrace::seq {
namespace {

constexpr int unmapped_flag = 0x4;
constexpr int reverse_flag = 0x10;
constexpr int secondary_flag = 0x100;
constexpr int unknown_mapping_quality = 255;

// BAM has codes for these letters only.
char sam_base(char letter) {
  const char upper = upper_case(letter);
  if (upper == 'U') {
    return 'T';
  }
  return is_one_of(upper, "ACGTRYSWKMBDHV") ? upper : 'N';
}

std::string score_tag(double score) {
  const bool integer = is_whole(score) && std::abs(score) <= std::numeric_limits<std::int32_t>::max();
  return fmt::format("AS:{}:{}", integer ? 'i' : 'f', format_score(score));
}

bool is_mapped(const Alignment& alignment) {
  return alignment.query_begin < alignment.query_end && alignment.target_begin < alignment.target_end;
}

class SamWriter : public AlignmentWriter {
 public:
  SamWriter(io::Output& output, const WriterOptions& options)
      : output_(&output),
        queries_(options.queries),
        protein_(options.scoring.matrix.alphabet() == Alphabet::protein),
        query_names_(legal_names(options.queries, NameRole::query, notes_)),
        target_names_(legal_names(options.targets, NameRole::target, notes_)) {
    write_header(options);
    if (protein_) {
      notes_.emplace_back(
          "SAM cannot hold amino acids, so SEQ is '*'; the paf, pair and fasta formats suit proteins");
    }
  }

  // A query's lines are held back until it is known which is the best.
  void write(std::size_t query, std::size_t target, const Alignment& alignment) override {
    if (query != query_) {
      write_query();
      query_ = query;
    }
    hits_.push_back({.target = target, .alignment = alignment});
  }

  std::vector<std::string> finish() override {
    write_query();
    return notes_;
  }

 private:
  struct Hit {
    std::size_t target = 0;
    Alignment alignment;
  };

  void write_header(const WriterOptions& options) {
    output_->write("@HD\tVN:1.6\tSO:unsorted\tGO:query\n");
    for (std::size_t target = 0; target < options.targets.size(); ++target) {
      // SAM allows no reference of length 0, and nothing can map to one.
      if (const std::int64_t length = options.targets[target].length(); length > 0) {
        output_->write(fmt::format("@SQ\tSN:{}\tLN:{}\n", target_names_[target], length));
      }
    }
    std::string command_line = options.command_line;
    std::ranges::replace_if(
        command_line, [](char character) { return static_cast<unsigned char>(character) < ' '; }, ' ');
    output_->write(fmt::format("@PG\tID:headrace\tPN:headrace\tVN:{}{}{}\n", version(),
                               command_line.empty() ? "" : "\tCL:", command_line));
  }

  void write_query() {
    if (hits_.empty()) {
      return;
    }
    const auto best = std::ranges::max_element(
        hits_, {}, [](const Hit& hit) { return std::pair(is_mapped(hit.alignment), hit.alignment.score); });
    if (is_mapped(best->alignment)) {
      write_mapped(*best, true);
    } else {
      output_->write(fmt::format("{}\t{}\t*\t0\t0\t*\t*\t0\t0\t{}\t{}\n", query_names_[query_], unmapped_flag,
                                 letters_and_quality(false), score_tag(best->alignment.score)));
    }
    for (const Hit& hit : hits_) {
      if (&hit != &*best && is_mapped(hit.alignment)) {
        write_mapped(hit, false);
      }
    }
    hits_.clear();
  }

  void write_mapped(const Hit& hit, bool primary) {
    const Alignment& alignment = hit.alignment;
    const int flags = (alignment.reverse ? reverse_flag : 0) | (primary ? 0 : secondary_flag);
    output_->write(fmt::format("{}\t{}\t{}\t{}\t{}\t{}\t*\t0\t0\t", query_names_[query_], flags,
                               target_names_[hit.target], alignment.target_begin + 1, unknown_mapping_quality,
                               sam_cigar(alignment, queries_[query_].length())));
    output_->write(primary ? letters_and_quality(alignment.reverse) : "*\t*");
    output_->write(
        fmt::format("\t{}\tNM:i:{}\n", score_tag(alignment.score), edit_distance(alignment.cigar)));
  }

  std::string letters_and_quality(bool reverse) const {
    const Record& query = queries_[query_];
    if (protein_ || query.letters.empty()) {
      return "*\t*";
    }
    std::string letters = reverse ? reverse_complement(query.letters) : query.letters;
    std::ranges::transform(letters, letters.begin(), sam_base);
    const std::string quality =
        reverse ? std::string(query.quality.rbegin(), query.quality.rend()) : query.quality;
    return letters + '\t' + (quality.empty() ? "*" : quality);
  }

  io::Output* output_;
  std::span<const Record> queries_;
  bool protein_;
  std::vector<std::string> notes_;
  std::vector<std::string> query_names_;
  std::vector<std::string> target_names_;
  std::size_t query_ = 0;
  std::vector<Hit> hits_;
};

}  // namespace

std::string sam_cigar(const Alignment& alignment, std::int64_t query_length) {
  std::string text;
  const auto add = [&text](std::int64_t length, char operation) {
    constexpr std::int64_t longest_operation = (std::int64_t{1} << 28) - 1;
    for (; length > 0; length -= longest_operation) {
      text += std::to_string(std::min(length, longest_operation));
      text += operation;
    }
  };
  const std::int64_t before = alignment.query_begin;
  const std::int64_t after = query_length - alignment.query_end;
  add(alignment.reverse ? after : before, 'S');
  for (const EditRun& run : alignment.cigar) {
    add(run.length, static_cast<char>(run.edit));
  }
  add(alignment.reverse ? before : after, 'S');
  return text;
}

std::unique_ptr<AlignmentWriter> make_sam_writer(io::Output& output, const WriterOptions& options) {
  return std::make_unique<SamWriter>(output, options);
}

}  // namespace headrace::seq
