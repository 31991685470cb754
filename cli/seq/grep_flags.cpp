#include "seq/grep_flags.hpp"

#include <limits>
#include <utility>

#include "frame/values.hpp"

namespace headrace::cli {
namespace {

constexpr Choices<seq::GrepAlgorithm, 3> algorithms{{{"auto", seq::GrepAlgorithm::automatic},
                                                     {"wu-manber", seq::GrepAlgorithm::wu_manber},
                                                     {"filter", seq::GrepAlgorithm::filter}}};

/// Unlike a file's, a word's last line counts even if it is empty.
void add_patterns(std::string_view word, GrepFlags& flags) {
  seq::add_grep_patterns(std::string(word) + '\n', flags.patterns);
}

Flag toggle(char letter, std::string name, std::string help, Setter set) {
  return {.name = std::move(name), .letter = letter, .help = std::move(help), .set = std::move(set)};
}

FlagGroup matching_flags(GrepFlags& flags) {
  const Setter ignore = [](std::string_view) {};
  return {
      .title = "Matching",
      .flags = {
          {.name = "--regexp",
           .letter = 'e',
           .value = "PATTERNS",
           .help = "Fixed strings, one a line. May be repeated",
           .by_default = "the first argument",
           .repeats = true,
           .set = [&flags](std::string_view word) { add_patterns(word, flags); }},
          {.name = "--file",
           .letter = 'f',
           .value = "FILE",
           .help = "Take them from a file. May be repeated",
           .by_default = "none",
           .repeats = true,
           .set = append(flags.pattern_files)},
          {.name = "--errors",
           .letter = 'k',
           .value = "K",
           .help = "Allow so many inserted, deleted or replaced bytes",
           .by_default = "0",
           .set = store(flags.options.errors,
                        [](std::string_view text) {
                          return parse_whole_number(text, 0, std::numeric_limits<int>::max());
                        })},
          toggle('i', "--ignore-case", "Ignore the case of ASCII letters", enable(flags.options.ignore_case)),
          toggle('w', "--word-regexp", "No letter, digit or _ may touch a match", enable(flags.words)),
          toggle('x', "--line-regexp", "A match must be the whole line", enable(flags.lines)),
          toggle('v', "--invert-match", "Select the lines without a match", enable(flags.options.invert)),
          toggle('F', "--fixed-strings", "Accepted: patterns are never regular expressions", ignore),
          toggle('a', "--text", "Accepted: no file is taken for binary", ignore),
          {.name = "--algorithm",
           .value = "NAME",
           .help = "Without errors: auto, wu-manber or filter",
           .by_default = "auto",
           .set = store(flags.options.algorithm, one_of(algorithms))},
      }};
}

FlagGroup output_flags(GrepFlags& flags) {
  const auto file_names = [&flags](bool wanted) {
    return [&flags, wanted](std::string_view) { flags.file_names = wanted; };
  };
  return {
      .title = "Output",
      .flags =
          {
              toggle('o', "--only-matching", "Print each match on a line of its own. Not with -k",
                     enable(flags.only_matching)),
              toggle('c', "--count", "Print each file's number of selected lines", enable(flags.count)),
              toggle('l', "--files-with-matches", "Print the names of files with a selected line",
                     enable(flags.list)),
              toggle('q', "--silent", "Print nothing, and stop at the first selected line",
                     enable(flags.silent)),
              toggle('H', "--with-filename", "Begin lines with the file's name, as with several files",
                     file_names(true)),
              toggle('h', "--no-filename", "Leave the names out", file_names(false)),
              toggle('n', "--line-number", "Begin lines with their number",
                     enable(flags.options.line_numbers)),
              toggle('b', "--byte-offset", "Begin lines with their offset, or under -o the match's",
                     enable(flags.options.byte_offsets)),
          },
      .note =
          "-o and -h are grep's, so write --output and --help in full. --quiet only silences warnings, as "
          "in every command: grep's is -q or --silent."};
}

seq::GrepExtent extent_of(const GrepFlags& flags) {
  if (flags.lines) {
    return flags.words ? seq::GrepExtent::word_and_line : seq::GrepExtent::line;
  }
  return flags.words ? seq::GrepExtent::word : seq::GrepExtent::any;
}

seq::GrepReport report_of(const GrepFlags& flags) {
  if (flags.silent) {
    return seq::GrepReport::nothing;
  }
  if (flags.list) {
    return seq::GrepReport::names;
  }
  if (flags.count) {
    return seq::GrepReport::counts;
  }
  return flags.only_matching ? seq::GrepReport::matches : seq::GrepReport::lines;
}

}  // namespace

Usage grep_usage(GrepFlags& flags) {
  return {.description =
              "Prints the lines that hold any of a set of fixed strings, as LC_ALL=C grep -F does, or that "
              "hold one "
              "with a few errors. Files are searched as raw bytes, after decompression. The exit status is 0 "
              "if a "
              "line was selected, 1 if none was, and 2 after an error.",
          .arguments = {{.name = "PATTERNS",
                         .help = "Fixed strings, one a line. Left out if -e or -f is given",
                         .set = [&flags](std::string_view word) { flags.first_argument = word; },
                         .arity = Arity::optional},
                        {.name = "FILE",
                         .help = "Any text. Standard input if there is none, or for -",
                         .set = [&flags](std::string_view word) { flags.files.emplace_back(word); },
                         .arity = Arity::any}},
          .groups = {matching_flags(flags), output_flags(flags)},
          .examples = {"headrace seq grep -w -f accessions.txt annotations.gff.gz",
                       "headrace seq grep -c -k 2 dehydrogenase proteins.fa"}};
}

void settle(GrepFlags& flags) {
  if (flags.patterns.empty() && flags.pattern_files.empty()) {
    if (!flags.first_argument) {
      throw UsageError("PATTERNS is missing");
    }
    add_patterns(*flags.first_argument, flags);
  } else if (flags.first_argument) {
    flags.files.emplace(flags.files.begin(), *flags.first_argument);
  }
  if (flags.files.empty()) {
    flags.files.emplace_back("-");
  }
  seq::GrepOptions& options = flags.options;
  options.extent = extent_of(flags);
  options.report = report_of(flags);
  options.file_names = flags.file_names.value_or(flags.files.size() > 1);
  if (options.errors > 0 && options.report == seq::GrepReport::matches) {
    throw UsageError("-o cannot be used with -k: a match with errors has no one start and end");
  }
  if (options.errors > 0 && options.algorithm != seq::GrepAlgorithm::automatic) {
    throw UsageError("--algorithm is for a search without errors, so it cannot be used with -k");
  }
}

}  // namespace headrace::cli
