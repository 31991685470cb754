#include "headrace/seq/hit_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>

#include "headrace/core/error.hpp"
#include "headrace/core/version.hpp"
#include "headrace/io/line_reader.hpp"
#include "seq/letters.hpp"

namespace headrace::seq {
namespace {

using Field = HitTable::Field;

constexpr std::string_view standard_columns =
    "qseqid sseqid pident length mismatch gapopen qstart qend sstart send evalue bitscore";

std::string name_of(const HitSide& side) {
  return side.header.substr(0, side.header.find(' '));
}

// A tab in a description would start another column.
std::string title_of(std::string header) {
  std::ranges::replace(header, '\t', ' ');
  return header;
}

// On the reverse strand the start is the larger.
std::int64_t start_of(const HitSide& side) {
  return side.frame < 0 ? side.end : side.begin + 1;
}

std::int64_t end_of(const HitSide& side) {
  return side.frame < 0 ? side.begin + 1 : side.end;
}

// As in BLAST, 100 means all of it.
std::int64_t coverage_of(const HitSide& side) {
  const double percent =
      100.0 * static_cast<double>(side.end - side.begin) / static_cast<double>(side.length);
  return std::llround(percent < 99 ? percent : std::floor(percent));
}

double percent_of_columns(std::int64_t part, const Hit& hit) {
  return 100.0 * static_cast<double>(part) / static_cast<double>(columns(hit.cigar));
}

std::int64_t gap_openings(const Hit& hit) {
  return std::ranges::count_if(hit.cigar, [](const EditRun& run) {
    return run.edit == Edit::insertion || run.edit == Edit::deletion;
  });
}

template <int Count>
std::string decimals(double value, const Hit& /*hit*/) {
  return fmt::format("{:.{}f}", value, Count);
}

// This and the next round as BLAST does, so that the two programs' tables can be compared as text.
std::string evalue_text(double evalue, const Hit& hit) {
  if (!hit.evalue) {
    return "NA";
  }
  if (evalue < 1e-180) {
    return "0.0";
  }
  if (evalue < 0.0009) {
    return fmt::format("{:.2e}", evalue);
  }
  const auto digits =
      std::ranges::count_if(std::array{0.1, 1.0, 10.0}, [evalue](double limit) { return evalue < limit; });
  return fmt::format("{:.{}f}", evalue, digits);
}

std::string bit_score_text(double bits, const Hit& hit) {
  if (!hit.bit_score) {
    return fmt::format("{}", bits);
  }
  if (bits > 99999) {
    return fmt::format("{:.3e}", bits);
  }
  return bits > 99.9 ? std::to_string(static_cast<std::int64_t>(bits)) : fmt::format("{:.1f}", bits);
}

// A side's letters, with a `-` in each column where it has none.
std::string with_gaps(std::string_view letters, const Cigar& cigar, Edit gap) {
  std::string row;
  for (const EditRun& run : cigar) {
    if (run.edit == gap) {
      row.append(run.length, '-');
    } else {
      row += letters.substr(0, run.length);
      letters.remove_prefix(run.length);
    }
  }
  return row;
}

std::string query_row(const Hit& hit) {
  return with_gaps(hit.query.letters, hit.cigar, Edit::deletion);
}

std::string target_row(const Hit& hit) {
  return with_gaps(hit.target.letters, hit.cigar, Edit::insertion);
}

// BLAST's trace-back operations: the length of each run of matches, and both letters of every other column.
std::string btop_of(const Hit& hit) {
  const std::string query = query_row(hit);
  const std::string target = target_row(hit);
  std::string text;
  std::int64_t first = 0;
  for (const EditRun& run : hit.cigar) {
    text += run.edit == Edit::match ? std::to_string(run.length) : "";
    for (std::int64_t column = first; run.edit != Edit::match && column < first + run.length; ++column) {
      text += {query[column], target[column]};
    }
    first += run.length;
  }
  return text;
}

struct Column {
  std::string_view name;
  std::string_view title;  // In form 7.
  bool needs_alignment;
  Field (*value)(const Hit&);
  std::string (*round)(double, const Hit&) = nullptr;
  bool nucleotides_only = false;
};

// clang-format off
constexpr auto all_columns = std::to_array<Column>({
    {"qseqid", "query id", false, [](const Hit& hit) -> Field { return name_of(hit.query); }},
    {"sseqid", "subject id", false, [](const Hit& hit) -> Field { return name_of(hit.target); }},
    {"pident", "% identity", true,
     [](const Hit& hit) -> Field { return percent_of_columns(count(hit.cigar, Edit::match), hit); }, decimals<3>},
    {"length", "alignment length", true, [](const Hit& hit) -> Field { return columns(hit.cigar); }},
    {"mismatch", "mismatches", true,
     [](const Hit& hit) -> Field { return count(hit.cigar, Edit::mismatch); }},
    {"gapopen", "gap opens", true, [](const Hit& hit) -> Field { return gap_openings(hit); }},
    {"qstart", "q. start", true, [](const Hit& hit) -> Field { return start_of(hit.query); }},
    {"qend", "q. end", true, [](const Hit& hit) -> Field { return end_of(hit.query); }},
    {"sstart", "s. start", true, [](const Hit& hit) -> Field { return start_of(hit.target); }},
    {"send", "s. end", true, [](const Hit& hit) -> Field { return end_of(hit.target); }},
    {"evalue", "evalue", false,
     [](const Hit& hit) -> Field { return hit.evalue.value_or(std::nan("")); }, evalue_text},
    {"bitscore", "bit score", false,
     [](const Hit& hit) -> Field { return hit.bit_score.value_or(hit.score); }, bit_score_text},
    {"score", "score", false, [](const Hit& hit) -> Field { return hit.score; }},
    {"cigar", "CIGAR", true, [](const Hit& hit) -> Field { return to_string(hit.cigar); }},
    {"btop", "BTOP", true, [](const Hit& hit) -> Field { return btop_of(hit); }},
    {"qseq", "query seq", true, [](const Hit& hit) -> Field { return query_row(hit); }},
    {"sseq", "subject seq", true, [](const Hit& hit) -> Field { return target_row(hit); }},
    {"qlen", "query length", false, [](const Hit& hit) -> Field { return hit.query.length; }},
    {"slen", "subject length", false, [](const Hit& hit) -> Field { return hit.target.length; }},
    {"nident", "identical", true, [](const Hit& hit) -> Field { return count(hit.cigar, Edit::match); }},
    {"positive", "positives", true, [](const Hit& hit) -> Field { return hit.positives; }},
    {"ppos", "% positives", true,
     [](const Hit& hit) -> Field { return percent_of_columns(hit.positives, hit); }, decimals<2>},
    {"gaps", "gaps", true,
     [](const Hit& hit) -> Field { return count(hit.cigar, Edit::insertion) + count(hit.cigar, Edit::deletion); }},
    {"qcovhsp", "% query coverage per hsp", true,
     [](const Hit& hit) -> Field { return coverage_of(hit.query); }},
    {"qcovs", "% query coverage per subject", true,
     [](const Hit& hit) -> Field { return coverage_of(hit.query); }},
    {"scovhsp", "% subject coverage per hsp", true,
     [](const Hit& hit) -> Field { return coverage_of(hit.target); }},
    {"qframe", "query frame", false, [](const Hit& hit) -> Field { return hit.query.frame; }},
    {"sframe", "sbjct frame", false, [](const Hit& hit) -> Field { return hit.target.frame; }},
    {"frames", "query/sbjct frames", false,
     [](const Hit& hit) -> Field { return fmt::format("{}/{}", hit.query.frame, hit.target.frame); }},
    {"sstrand", "subject strand", false,
     [](const Hit& hit) -> Field { return std::string(hit.target.frame < 0 ? "minus" : "plus"); }, nullptr, true},
    {"qtitle", "query title", false, [](const Hit& hit) -> Field { return title_of(hit.query.header); }},
    {"stitle", "subject title", false, [](const Hit& hit) -> Field { return title_of(hit.target.header); }},
    {"salltitles", "subject titles", false,
     [](const Hit& hit) -> Field { return title_of(hit.target.header); }},
    {"qacc", "query acc.", false, [](const Hit& hit) -> Field { return name_of(hit.query); }},
    {"sacc", "subject acc.", false, [](const Hit& hit) -> Field { return name_of(hit.target); }},
    {"qaccver", "query acc.ver", false, [](const Hit& hit) -> Field { return name_of(hit.query); }},
    {"saccver", "subject acc.ver", false, [](const Hit& hit) -> Field { return name_of(hit.target); }},
});
// clang-format on

std::vector<std::string_view> words_of(std::string_view text) {
  constexpr std::string_view separators = " \t\n,";
  std::vector<std::string_view> words;
  for (std::size_t at = text.find_first_not_of(separators); at != std::string_view::npos;
       at = text.find_first_not_of(separators, at + words.back().size())) {
    words.push_back(text.substr(at, text.find_first_of(separators, at) - at));
  }
  return words;
}

std::string text_of(const Column& column, Field field, const Hit& hit) {
  if (const double* real = std::get_if<double>(&field)) {
    return column.round != nullptr ? column.round(*real, hit) : fmt::format("{}", *real);
  }
  const std::int64_t* whole = std::get_if<std::int64_t>(&field);
  return whole != nullptr ? std::to_string(*whole) : std::get<std::string>(std::move(field));
}

std::size_t find_column(std::string_view name) {
  const auto* found = std::ranges::find(all_columns, upper_case(name),
                                        [](const Column& column) { return upper_case(column.name); });
  if (found == all_columns.end()) {
    throw InputError(
        fmt::format("there is no column {}: choose from std {}", io::quote(name), HitTable::column_names()));
  }
  return found - all_columns.begin();
}

}  // namespace

HitTable::HitTable(std::string_view format) {
  std::vector<std::string_view> words = words_of(format);
  if (words.empty() || (words[0] != "6" && words[0] != "7")) {
    throw InputError(
        fmt::format("{} does not begin with 6 or 7, BLAST's tabular forms, as \"6 qseqid sseqid score\" does",
                    io::quote(format)));
  }
  comments_ = words[0] == "7";
  if (words.size() == 1) {
    words.emplace_back("std");
  }
  for (const std::string_view word : std::span(words).subspan(1)) {
    for (const std::string_view name : words_of(upper_case(word) == "STD" ? standard_columns : word)) {
      columns_.push_back(find_column(name));
    }
  }
}

std::string HitTable::column_names() {
  std::string names;
  for (const Column& column : all_columns) {
    names.append(names.empty() ? "" : " ").append(column.name);
  }
  return names;
}

bool HitTable::needs_alignments() const {
  return std::ranges::any_of(columns_, [](std::size_t index) { return all_columns[index].needs_alignment; });
}

std::vector<std::string_view> HitTable::names() const {
  std::vector<std::string_view> names(columns_.size());
  std::ranges::transform(columns_, names.begin(), [](std::size_t index) { return all_columns[index].name; });
  return names;
}

Field HitTable::field(std::size_t place, const Hit& hit, Alphabet alphabet) const {
  const Column& column = all_columns[columns_.at(place)];
  return column.nucleotides_only && alphabet != Alphabet::nucleotide ? Field("N/A") : column.value(hit);
}

void HitTable::append_row(const Hit& hit, Alphabet alphabet, std::string& text) const {
  for (std::size_t place = 0; place < columns_.size(); ++place) {
    text += text_of(all_columns[columns_[place]], field(place, hit, alphabet), hit);
    text += '\t';
  }
  text.back() = '\n';
}

void HitTable::append_comments(const Record& query, std::string_view database, std::int64_t hits,
                               std::string& text) const {
  text += fmt::format("# headrace {}\n# Query: {}{}{}\n# Database: {}\n", version(), query.name,
                      query.description.empty() ? "" : " ", query.description, database);
  if (hits > 0) {
    for (std::size_t place = 0; place < columns_.size(); ++place) {
      text.append(place == 0 ? "# Fields: " : ", ").append(all_columns[columns_[place]].title);
    }
    text += '\n';
  }
  text += fmt::format("# {} hits found\n", hits);
}

}  // namespace headrace::seq
