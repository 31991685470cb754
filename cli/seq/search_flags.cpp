#include "seq/search_flags.hpp"

#include <fmt/core.h>

#include <limits>

#include "frame/values.hpp"
#include "headrace/seq/genetic_code.hpp"

namespace headrace::cli {
namespace {

constexpr Choices<seq::Strand, 2> strands{{{"both", seq::Strand::both}, {"forward", seq::Strand::forward}}};

std::int64_t parse_top(std::string_view text) {
  return lower_case(text) == "all" ? std::numeric_limits<std::int64_t>::max()
                                   : parse_count(text, std::numeric_limits<int>::max());
}

double parse_evalue(std::string_view text) {
  const double evalue = lower_case(text) == "inf" ? seq::SearchOptions::any_evalue : parse_number(text);
  if (evalue <= 0) {
    throw InputError(fmt::format(
        "the limit must be above 0, not {}: an E-value that is printed as 0.0 is below 1e-180", text));
  }
  return evalue;
}

int parse_genetic_code(std::string_view text) {
  const int number = parse_count(text, std::numeric_limits<int>::max());
  const seq::GeneticCode refuses_unknown_numbers(number);
  return number;
}

FlagGroup hit_flags(SearchFlags& flags) {
  return {
      .title = "Hits",
      .flags = {{.name = "--top",
                 .value = "N",
                 .help = "Keep each query's N best targets, or all. They rank by score, and equal scores by "
                         "their order in the database",
                 .by_default = "25",
                 .set = store(flags.options.top, parse_top)},
                {.name = "--min-score",
                 .value = "SCORE",
                 .help = "Drop those of them that score less",
                 .by_default = "any score above 0",
                 .set = store(flags.options.min_score, parse_number)},
                {.name = "--evalue",
                 .value = "E",
                 .help = "Drop those of them whose E-value is larger. inf drops none",
                 .by_default = "10",
                 .set = store(flags.evalue, parse_evalue)},
                {.name = "--outfmt",
                 .value = "SPEC",
                 .help = "BLAST's tabular form 6, or 7 with comment lines, and its columns, as one word in "
                         "quotes. std stands for "
                         "the first twelve of: " +
                         seq::HitTable::column_names(),
                 .by_default = "6 std",
                 .set = store(flags.table, [](std::string_view text) { return seq::HitTable(text); })}},
      .note =
          "A hit is the best local alignment of a query and a target. E-values and bit scores are BLAST's, "
          "without its adjustment for composition. If the scoring has no known parameters, evalue is NA, "
          "bitscore is the raw score, and --evalue does nothing. The exit status is 1 if there is no hit."};
}

FlagGroup dna_flags(SearchFlags& flags) {
  return {.title = "DNA",
          .flags = {{.name = "--translate",
                     .help = "Search DNA in six frames against protein, whichever input is the DNA. If the "
                             "letters do not tell, give the queries' alphabet with --alphabet",
                     .set = enable(flags.translate)},
                    {.name = "--genetic-code",
                     .value = "N",
                     .help = "NCBI's number of the code to translate with",
                     .by_default = "1, the standard code",
                     .set = store(flags.genetic_code, parse_genetic_code)},
                    {.name = "--strand",
                     .value = "STRAND",
                     .help = "both or forward",
                     .by_default = "both",
                     .set = store(flags.options.strand, one_of(strands))}}};
}

}  // namespace

Usage search_usage(SearchFlags& flags) {
  return {
      .description =
          "Scores every query against every sequence of a database by Smith-Waterman, and aligns the "
          "best. The search is exact. The database is read once and needs no index, so it may be a pipe, "
          "or larger than memory.",
      .arguments = {{.name = "QUERIES",
                     .help = "FASTA or FASTQ, compressed or not, or - for standard input",
                     .set = store(flags.queries)},
                    {.name = "DATABASE", .help = "The same", .set = store(flags.database)}},
      .groups = {hit_flags(flags), dna_flags(flags), scoring_flags(flags.scoring)},
      .examples = {
          "headrace seq search examples/seq/query.faa examples/seq/proteins.faa",
          "headrace seq search queries.faa uniprot.fasta.gz --top 5 --outfmt \"6 qseqid sseqid score cigar\"",
          "headrace seq search examples/seq/mt_human.fa examples/seq/proteins.faa --translate"}};
}

}  // namespace headrace::cli
