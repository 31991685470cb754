#include "seq/find_flags.hpp"

#include <algorithm>
#include <limits>

#include "frame/values.hpp"
#include "seq/scoring_flags.hpp"

namespace headrace::cli {
namespace {

using seq::FindAlgorithm;
using seq::FindFormat;

constexpr Choices<seq::FindStrand, 3> strands{{{"both", seq::FindStrand::both},
                                               {"forward", seq::FindStrand::forward},
                                               {"reverse", seq::FindStrand::reverse}}};

constexpr Choices<seq::FindReport, 3> reports{
    {{"all", seq::FindReport::all}, {"minima", seq::FindReport::minima}, {"best", seq::FindReport::best}}};

constexpr Choices<FindAlgorithm, 4> algorithms{{{"auto", FindAlgorithm::fastest},
                                                {"myers", FindAlgorithm::myers},
                                                {"wu-manber", FindAlgorithm::wu_manber},
                                                {"filter", FindAlgorithm::filter}}};

constexpr Choices<FindFormat, 3> formats{
    {{"tsv", FindFormat::tsv}, {"bed", FindFormat::bed}, {"records", FindFormat::records}}};

constexpr Choices<FindFormat, 7> extensions{{{".bed", FindFormat::bed},
                                             {".fa", FindFormat::records},
                                             {".faa", FindFormat::records},
                                             {".fna", FindFormat::records},
                                             {".fasta", FindFormat::records},
                                             {".fq", FindFormat::records},
                                             {".fastq", FindFormat::records}}};

int parse_errors(std::string_view text) {
  return parse_whole_number(text, 0, std::numeric_limits<int>::max());
}

FlagGroup pattern_flags(FindFlags& flags) {
  return {
      .title = "Patterns",
      .flags =
          {{.name = "--pattern-file",
            .letter = 'f',
            .value = "FILE",
            .help = "FASTA, FASTQ, or one pattern a line. It may be given more than once",
            .by_default = "none",
            .repeats = true,
            .set = append(flags.pattern_files)},
           {.name = "--pattern",
            .letter = 'p',
            .value = "LETTERS",
            .help = "A pattern, which is its own name. It may be given more than once",
            .by_default = "none",
            .repeats = true,
            .set = append(flags.patterns)},
           {.name = "--errors",
            .letter = 'k',
            .value = "K",
            .help = "Allow so many inserted, deleted or replaced letters. Each pattern must be longer",
            .by_default = "0",
            .set = store(flags.options.errors, parse_errors)},
           {.name = "--hamming", .help = "Allow only replaced letters", .set = enable(flags.options.hamming)},
           {.name = "--strand",
            .value = "STRAND",
            .help = "forward, reverse (the pattern's reverse complement) or both. Proteins have only forward",
            .by_default = "both",
            .set = store(flags.options.strand, one_of(strands))},
           alphabet_flag(flags.options.alphabet),
           {.name = "--algorithm",
            .value = "NAME",
            .help = "myers: run each pattern over all the text\n"
                    "wu-manber: shift and hash tables, for K = 0\n"
                    "filter: look the text up among parts of the patterns\n"
                    "auto: the fastest. All give the same result",
            .by_default = "auto",
            .set = store(flags.options.algorithm, one_of(algorithms))}},
      .note =
          "Letter case is ignored. In DNA and RNA, a pattern's IUPAC letter matches the bases that it stands "
          "for. "
          "An N in the text, like any letter there that is no base, is an error against every letter of a "
          "pattern but N."};
}

FlagGroup result_flags(FindFlags& flags) {
  return {
      .title = "Result",
      .flags =
          {{.name = "--report",
            .value = "WHICH",
            .help =
                "all: every end within K errors\n"
                "minima: one end for each dip in the distance, and every exact match; with --hamming, all\n"
                "best: the ends with the least distance that the pattern has in the record",
            .by_default = "minima",
            .set = store(flags.options.report, one_of(reports))},
           {.name = "--format",
            .value = "FORMAT",
            .help = "tsv: record, pattern, strand, start, end and distance, from 1 and inclusive\n"
                    "bed: BED6, with the distance as the score\n"
                    "records: those with a match, as FASTA or FASTQ like the input",
            .by_default = "as the extension of --output says, else tsv",
            .set = store(flags.format, one_of(formats))}},
      .note = "Positions are on the forward strand. The exit status is 1 if there is no match."};
}

}  // namespace

Usage find_usage(FindFlags& flags) {
  return {.description =
              "Finds every place in DNA, RNA or protein sequences that is within K edits of a pattern. "
              "Patterns may be of any "
              "length and number, and the files of any size. Every device gives the same result.",
          .arguments = {{.name = "FILE",
                         .help = "FASTA or FASTQ, compressed or not; - is standard input",
                         .set = append(flags.files),
                         .arity = Arity::one_or_more}},
          .groups = {pattern_flags(flags), result_flags(flags)},
          .examples = {"headrace seq find -f guides.fa -k 3 --hamming genome.fa.gz -o sites.bed",
                       "headrace seq find -p GTGYCAGCMGCCGCGGTAA -k 2 --format records reads.fq.gz"}};
}

void check(const FindFlags& flags) {
  if (flags.patterns.empty() && flags.pattern_files.empty()) {
    throw UsageError("give the patterns with -f FILE or -p LETTERS");
  }
  for (const std::string& letters : flags.patterns) {
    if (letters.find_first_of("./") != std::string::npos) {
      throw UsageError("-p takes letters, and '" + letters + "' has others; for a file of patterns give -f");
    }
  }
  if (std::ranges::count(flags.files, "-") + std::ranges::count(flags.pattern_files, "-") > 1) {
    throw UsageError("standard input can be read only once");
  }
}

FindFormat output_format(const FindFlags& flags, const CommonOptions& common) {
  const auto named = std::ranges::find(extensions, output_extension(common), &Choice<FindFormat>::name);
  return flags.format.value_or(named == extensions.end() ? FindFormat::tsv : named->value);
}

}  // namespace headrace::cli
