#include "seq/find/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>

#include "headrace/core/error.hpp"
#include "seq/letters.hpp"
#include "seq/match/letter_match.hpp"

namespace headrace::seq::finding {
namespace {

constexpr std::int64_t most_patterns = std::int64_t{1} << 26;
constexpr std::int64_t longest_pattern = std::int64_t{1} << 26;

Alphabet detect(std::span<const Record> patterns, const LetterCensus& text) {
  constexpr std::size_t enough = 4096;
  LetterCensus census;
  for (const Record& pattern : patterns.first(std::min(patterns.size(), enough))) {
    census.add(pattern.letters);
  }
  const std::optional<Alphabet> of_patterns = census.plain_alphabet();
  const std::optional<Alphabet> of_text = text.plain_alphabet();
  if (of_patterns && of_text && of_patterns != of_text) {
    throw InputError(
        fmt::format("the patterns are {} but the records are {}; if that is wrong, name the alphabet",
                    to_string(*of_patterns), to_string(*of_text)));
  }
  return detect_alphabet(census, text);
}

void check_options(const FindOptions& options, Alphabet alphabet) {
  if (options.errors < 0) {
    throw InputError("the number of errors is negative");
  }
  if (options.errors > 0 && options.algorithm == FindAlgorithm::wu_manber) {
    throw InputError("the Wu-Manber algorithm finds only matches with no errors");
  }
  if (alphabet == Alphabet::protein && options.strand == FindStrand::reverse) {
    throw InputError("proteins have no reverse strand");
  }
}

void check_pattern(const Record& pattern, int errors, Alphabet alphabet) {
  if (pattern.letters.empty()) {
    throw InputError(fmt::format("the pattern {} is empty", pattern.name));
  }
  if (pattern.length() <= errors) {
    throw InputError(fmt::format(
        "the pattern {} has a length of {}, so with K = {} it matches everywhere: it must be longer than K",
        pattern.name, pattern.length(), errors));
  }
  if (pattern.length() > longest_pattern) {
    throw InputError(
        fmt::format("the pattern {} is longer than the limit of {} letters", pattern.name, longest_pattern));
  }
  const bool nucleotide = alphabet == Alphabet::nucleotide;
  for (const char letter : pattern.letters) {
    if (nucleotide ? match::bases_of(letter) == 0 : !is_residue(letter)) {
      const bool printable = letter >= ' ' && letter <= '~';
      throw InputError(fmt::format("the pattern {} has {}, which is not {}", pattern.name,
                                   printable
                                       ? fmt::format("'{}'", letter)
                                       : fmt::format("the byte {:#04x}", static_cast<unsigned char>(letter)),
                                   nucleotide ? "an IUPAC nucleotide letter" : "an amino acid"));
    }
  }
}

Alphabet checked_alphabet(std::span<const Record> patterns, const LetterCensus& text,
                          const FindOptions& options) {
  if (patterns.empty()) {
    throw InputError("there is no pattern");
  }
  if (std::ssize(patterns) > most_patterns) {
    throw InputError(fmt::format("there are more patterns than the limit of {}", most_patterns));
  }
  const Alphabet alphabet = options.alphabet ? *options.alphabet : detect(patterns, text);
  check_options(options, alphabet);
  for (const Record& pattern : patterns) {
    check_pattern(pattern, options.errors, alphabet);
  }
  return alphabet;
}

}  // namespace

Plan::Plan(std::span<const Record> all_patterns, const LetterCensus& text, const FindOptions& options,
           std::optional<FindFormat> wanted_format)
    : patterns(all_patterns),
      format(wanted_format),
      alphabet(checked_alphabet(patterns, text, options)),
      probes(patterns, alphabet, options),
      gaps(options.errors > 0 && !options.hamming),
      first_only(format == FindFormat::records),
      best_only(!first_only && options.errors > 0 && options.report == FindReport::best),
      minima_only(!first_only && gaps && options.report == FindReport::minima) {}

}  // namespace headrace::seq::finding
