#include "seq/align_flags.hpp"

#include <fmt/core.h>

#include <system_error>

#include "frame/values.hpp"

namespace headrace::cli {
namespace {

using Format = seq::AlignmentFormat;
using seq::FreeEnds;

constexpr Choices<seq::Mode, 4> modes{{{"local", seq::Mode::local},
                                       {"global", seq::Mode::global},
                                       {"semiglobal", seq::Mode::semiglobal},
                                       {"overlap", seq::Mode::overlap}}};

constexpr Choices<FreeEnds, 6> ends{
    {{"query-start", {.query_start = true}},
     {"query-end", {.query_end = true}},
     {"target-start", {.target_start = true}},
     {"target-end", {.target_end = true}},
     {"none", {}},
     {"all", {.query_start = true, .query_end = true, .target_start = true, .target_end = true}}}};

constexpr Choices<seq::Strand, 2> strands{{{"forward", seq::Strand::forward}, {"both", seq::Strand::both}}};

constexpr Choices<Format, 5> formats{{{"paf", Format::paf},
                                      {"sam", Format::sam},
                                      {"pair", Format::pair},
                                      {"fasta", Format::fasta},
                                      {"vcf", Format::vcf}}};

constexpr Choices<Format, 6> extensions{{{".sam", Format::sam},
                                         {".pair", Format::pair},
                                         {".fasta", Format::fasta},
                                         {".fa", Format::fasta},
                                         {".afa", Format::fasta},
                                         {".vcf", Format::vcf}}};

FreeEnds with_ends(FreeEnds all, std::string_view text) {
  for (const std::string_view word : split_list(text)) {
    const FreeEnds named = one_of(ends)(word);
    all.query_start |= named.query_start;
    all.query_end |= named.query_end;
    all.target_start |= named.target_start;
    all.target_end |= named.target_end;
  }
  return all;
}

FlagGroup alignment_flags(AlignFlags& flags) {
  return {
      .title = "Alignment",
      .flags = {
          {.name = "--zip",
           .help = "Align record i of QUERY with record i of TARGET only. Both are read as they are needed, "
                   "so they may be of any size. Unequal counts are an error",
           .set = enable(flags.zip)},
          {.name = "--mode",
           .value = "MODE",
           .help = "local: the best pair of substrings\n"
                   "global: both sequences from end to end\n"
                   "semiglobal: all of the query, anywhere in the target\n"
                   "overlap: all four ends are free",
           .by_default = "local",
           .set = store(flags.mode, one_of(modes))},
          {.name = "--free-ends",
           .value = "END,...",
           .help =
               "Ends where letters may stay unaligned at no cost, beside those that the mode frees: "
               "query-start, query-end, target-start, target-end, all or none. Without --mode, the rest is "
               "global",
           .by_default = "none",
           .repeats = true,
           .set = {[&flags](std::string_view text) {
                     flags.free_ends = with_ends(flags.free_ends.value_or(FreeEnds()), text);
                   },
                   one_of(ends).names()}},
          {.name = "--strand",
           .value = "STRAND",
           .help = "forward, or both to try the query's reverse complement too and report the better",
           .by_default = "forward",
           .set = store(flags.strand, one_of(strands))},
          {.name = "--query-region",
           .value = "REGION",
           .help =
               "Align only NAME:START-END (from 1, inclusive) or the record NAME. Positions in the result "
               "still count from the record's start",
           .by_default = "every record",
           .set = store(flags.query_region)},
          {.name = "--target-region",
           .value = "REGION",
           .help = "The same for the target",
           .by_default = "every record",
           .set = store(flags.target_region)},
          {.name = "--score-only",
           .help = "Find the score and the end of the alignment, but not its path",
           .set = enable(flags.score_only)},
          {.name = "--no-prune",
           .help = "Compute even the cells that provably cannot matter. The result is the same",
           .set = enable(flags.no_prune)},
      }};
}

FlagGroup result_flags(AlignFlags& flags) {
  return {.title = "Result",
          .flags = {
              {.name = "--format",
               .value = "FORMAT",
               .help = "paf, sam, pair (for reading), fasta (with gaps) or vcf (the differences)",
               .by_default = "as the extension of --output says, else paf",
               .set = store(flags.format, one_of(formats))},
              {.name = "--plot",
               .value = "FILE",
               .help = "Draw the path, and the identity along it, in a .svg or .png file",
               .by_default = "no plot",
               .set = store(flags.plot)},
          }};
}

}  // namespace

Usage align_usage(AlignFlags& flags) {
  return {
      .description =
          "Finds the optimal alignment of two DNA, RNA or protein sequences with affine gaps "
          "(Smith-Waterman, "
          "Needleman-Wunsch, Gotoh), in memory linear in their lengths. Files of several records are aligned "
          "all against all, or in pairs with --zip. Every device gives the same result.",
      .arguments = {{.name = "QUERY",
                     .help = "FASTA or FASTQ, compressed or not; - is standard input",
                     .set = store(flags.query)},
                    {.name = "TARGET",
                     .help = "The same; the reference in SAM and VCF",
                     .set = store(flags.target)}},
      .groups = {alignment_flags(flags), scoring_flags(flags.scoring), result_flags(flags)},
      .examples = {
          "headrace seq align --mode global strain.fa.gz reference.fa.gz -o changes.vcf --plot path.svg",
          "headrace seq align --zip --mode semiglobal reads.fq.gz windows.fa -o reads.paf",
          "headrace seq align --matrix PAM250 --format pair kinase.fa homologues.fa"}};
}

void check(const AlignFlags& flags, const CommonOptions& common) {
  if (flags.query == "-" && flags.target == "-") {
    throw UsageError("QUERY and TARGET cannot both be standard input");
  }
  if (flags.zip && (flags.query_region || flags.target_region)) {
    throw UsageError("a region picks one record, so it cannot go with --zip");
  }
  if (std::error_code unknown;
      flags.zip && flags.query == flags.target && std::filesystem::is_other(flags.query, unknown)) {
    throw UsageError(
        fmt::format("--zip needs two inputs, and {} cannot be read twice", flags.query.string()));
  }
  if (flags.free_ends && flags.mode == seq::Mode::local) {
    throw UsageError("--free-ends cannot go with --mode local, which may start and end anywhere already");
  }
  const seq::ScoringChoices& choices = flags.scoring.choices;
  if (choices.matrix && (choices.match || choices.mismatch)) {
    throw UsageError("give either --matrix or --match and --mismatch, not both");
  }
  if (flags.score_only && flags.plot) {
    throw UsageError("--plot needs the path, which --score-only leaves out");
  }
  const Format format = choose_format(flags, common);
  if (flags.score_only && needs_path(format)) {
    throw UsageError(
        fmt::format("the {} format needs the path, which --score-only leaves out", name_of(format, formats)));
  }
}

seq::AlignOptions align_options(const AlignFlags& flags) {
  return {.mode = flags.mode.value_or(flags.free_ends ? seq::Mode::global : seq::Mode::local),
          .free_ends = flags.free_ends.value_or(FreeEnds()),
          .strand = flags.strand,
          .score_only = flags.score_only,
          .prune = !flags.no_prune};
}

Format choose_format(const AlignFlags& flags, const CommonOptions& common) {
  if (flags.format) {
    return *flags.format;
  }
  const std::string extension = output_extension(common);
  if (extension == ".bam" || extension == ".cram" || extension == ".bcf") {
    throw UsageError(fmt::format(
        "{} files are not written: pipe --format sam to samtools, or vcf to bcftools", extension));
  }
  for (const Choice<Format>& choice : extensions) {
    if (choice.name == extension) {
      return choice.value;
    }
  }
  return Format::paf;
}

std::string_view name_of(seq::Mode mode) {
  return name_of(mode, modes);
}

std::optional<std::string> names_of(const FreeEnds& free_ends) {
  std::string names;
  for (const auto& [name, end] : ends) {
    const bool freed = (end.query_start && free_ends.query_start) || (end.query_end && free_ends.query_end) ||
                       (end.target_start && free_ends.target_start) ||
                       (end.target_end && free_ends.target_end);
    if (freed && name != "all") {
      names += fmt::format("{}{}", names.empty() ? "" : ",", name);
    }
  }
  return names.empty() ? std::nullopt : std::optional(names);
}

}  // namespace headrace::cli
