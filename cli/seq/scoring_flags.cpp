#include "seq/scoring_flags.hpp"

#include <fmt/core.h>

#include "frame/values.hpp"

namespace headrace::cli {
namespace {

constexpr Choices<std::optional<seq::Alphabet>, 4> alphabets{{{"auto", std::nullopt},
                                                              {"dna", seq::Alphabet::nucleotide},
                                                              {"rna", seq::Alphabet::nucleotide},
                                                              {"protein", seq::Alphabet::protein}}};

// Other programs take penalties with a minus sign, so the habit is common.
double parse_penalty(std::string_view text) {
  const double penalty = parse_number(text);
  if (penalty < 0) {
    throw InputError(fmt::format("a penalty is subtracted, so write {} and not {}", -penalty, text));
  }
  return penalty;
}

// Asking the library now finds a wrong name before the input is read.
std::string parse_preset(std::string_view text) {
  seq::Scoring::preset(text, seq::Alphabet::nucleotide);
  return std::string(text);
}

}  // namespace

Flag alphabet_flag(std::optional<seq::Alphabet>& alphabet) {
  return {.name = "--alphabet",
          .value = "NAME",
          .help = "auto, dna, rna or protein. dna and rna are alike: U equals T",
          .by_default = "auto, from the letters of both inputs",
          .set = store(alphabet, one_of(alphabets))};
}

FlagGroup scoring_flags(ScoringFlags& flags) {
  seq::ScoringChoices& choices = flags.choices;
  return {
      .title = "Scoring",
      .flags = {{.name = "--preset",
                 .value = "NAME",
                 .help =
                     "A whole scoring, whose parts the flags below replace:\n"
                     "blastn: match 2, mismatch 3, gap open 5, extend 2\n"
                     "blastp: BLOSUM62, gap open 11, extend 1\n"
                     "emboss: NUC.4.4 or BLOSUM62, gap open 9.5, extend 0.5\n"
                     "edit: match 0, mismatch 1, gap open 0, extend 1, so that a global score is minus the "
                     "edit distance",
                 .by_default = "blastn for nucleotides, blastp for proteins",
                 .set = {store(choices.preset, parse_preset), {"blastn", "blastp", "emboss", "edit"}}},
                {.name = "--match",
                 .value = "SCORE",
                 .help = "Added for equal letters",
                 .by_default = "the preset's",
                 .set = store(choices.match, parse_number)},
                {.name = "--mismatch",
                 .value = "PENALTY",
                 .help = "Subtracted for unequal letters",
                 .by_default = "the preset's",
                 .set = store(choices.mismatch, parse_penalty)},
                {.name = "--matrix",
                 .value = "NAME|FILE",
                 .help =
                     "In place of those two: a BLOSUM or PAM matrix such as BLOSUM80 or PAM250, NUC.4.4, or "
                     "a file in NCBI's text form",
                 .by_default = "the preset's",
                 .set = {store(choices.matrix), seq::SubstitutionMatrix::names()}},
                {.name = "--gap-open",
                 .value = "O",
                 .help = "Subtracted once for each gap",
                 .by_default = "the preset's",
                 .set = store(choices.gap_open, parse_penalty)},
                {.name = "--gap-extend",
                 .value = "E",
                 .help = "Subtracted for each letter of a gap",
                 .by_default = "the preset's",
                 .set = store(choices.gap_extend, parse_penalty)},
                alphabet_flag(flags.alphabet)},
      .note =
          "A gap of length L costs O + L*E, as in BLAST and minimap2. EMBOSS and parasail charge "
          "open + (L-1)*extend, so their open is O + E: their 12 and 1 are --gap-open 11 --gap-extend 1. "
          "EMBOSS's needle leaves end gaps free, as --mode overlap does. "
          "Figures may have three decimals, and scores stay exact."};
}

seq::Adviser adviser_for(Invocation& invocation) {
  return {.warn = [&invocation](std::string_view message) { invocation.warn(message); },
          .spell =
              [](std::string_view name, std::string_view value) {
                return fmt::format("--{}{}{}", name, value.empty() ? "" : " ", value);
              },
          .cancellation = invocation.cancellation()};
}

}  // namespace headrace::cli
