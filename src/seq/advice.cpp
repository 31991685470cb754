#include "headrace/seq/advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstddef>

#include "headrace/core/error.hpp"
#include "headrace/seq/grep.hpp"
#include "headrace/seq/statistics.hpp"
#include "seq/letters.hpp"

namespace headrace::seq {
namespace {

Alphabet detect(const LetterCensus& queries, const LetterCensus& targets, const Adviser& adviser) {
  try {
    return detect_alphabet(queries, targets);
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("{}; if that is wrong, give {}", error.what(), adviser.spell("alphabet", "")));
  }
}

bool scoring_tells_alphabet(const ScoringChoices& choices) {
  return choices.matrix || (choices.preset && upper_case(*choices.preset) != "EMBOSS");
}

LetterCensus census_of(std::span<const Record> records) {
  constexpr std::size_t enough = 4096;
  LetterCensus census;
  for (const Record& record : records.first(std::min(records.size(), enough))) {
    census.add(record.letters);
  }
  return census;
}

Translate side_to_translate(const ScoringRequest& request, const LetterCensus& queries,
                            const LetterCensus& targets, const Adviser& adviser) {
  const auto side = [](bool queries_are_dna) {
    return queries_are_dna ? Translate::queries : Translate::database;
  };
  const std::optional<Alphabet> query = queries.plain_alphabet();
  const std::optional<Alphabet> target = targets.plain_alphabet();
  if (query && target && query != target) {
    return side(query == Alphabet::nucleotide);
  }
  if (request.alphabet) {
    return side(request.alphabet == Alphabet::nucleotide);
  }
  if (query == target && queries.likeliest_alphabet() == targets.likeliest_alphabet()) {
    throw InputError(
        fmt::format("{} searches DNA against protein, but both inputs look like {} sequences; if "
                    "that is wrong, give the queries' alphabet with {}",
                    adviser.spell("translate", ""), to_string(queries.likeliest_alphabet()),
                    adviser.spell("alphabet", "")));
  }
  return side(target ? target == Alphabet::protein : queries.likeliest_alphabet() == Alphabet::nucleotide);
}

Scoring untranslated_scoring(const ScoringRequest& request, const LetterCensus& queries,
                             const LetterCensus& targets, const Adviser& adviser) {
  const std::optional<Alphabet> query = queries.plain_alphabet();
  const std::optional<Alphabet> target = targets.plain_alphabet();
  if (!request.alphabet && query && target && query != target) {
    throw InputError(fmt::format("the queries are {} but the database is {}: give {}, or {} if that is wrong",
                                 to_string(*query), to_string(*target), adviser.spell("translate", ""),
                                 adviser.spell("alphabet", "")));
  }
  return choose_scoring(request, queries, targets, adviser);
}

void warn_if_without_statistics(const Scoring& scoring, const Adviser& adviser) {
  if (ScoreStatistics::of(scoring)) {
    return;
  }
  const std::string known = ScoreStatistics::known_gap_costs(scoring.matrix);
  adviser.warn(
      fmt::format("no statistical parameters are known for {}, so there are no E-values: bitscore is the raw "
                  "score, evalue is NA, and {} does nothing{}{}",
                  to_string(scoring), adviser.spell("evalue", ""),
                  known.empty() ? "" : "; they are known for the gap costs ", known));
}

// grep takes a file of patterns byte for byte, which one saved on Windows seldom means.
void warn_of_hidden_bytes(std::string_view text, const std::string& name, const Adviser& adviser) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    adviser.warn(fmt::format("{}: it looks like UTF-16, and its patterns are taken as raw bytes", name));
  } else if (text.starts_with("\xEF\xBB\xBF")) {
    adviser.warn(fmt::format("{}: its byte-order mark is taken as part of the first pattern", name));
  }
  if (text.substr(0, text.find('\n')).ends_with('\r')) {
    adviser.warn(fmt::format("{}: its lines end in CR, which is taken as part of each pattern", name));
  }
}

}  // namespace

Scoring choose_scoring(const ScoringRequest& request, const LetterCensus& queries,
                       const LetterCensus& targets, const Adviser& adviser) {
  const Alphabet alphabet = request.alphabet ? *request.alphabet : detect(queries, targets, adviser);
  Scoring scoring = make_scoring(request.choices, alphabet, adviser.cancellation);
  // Every base is an amino acid too, so a protein scoring can be meant for them, though seldom. Where the
  // letters could be either, the scoring tells which they are.
  const bool certain = request.alphabet || queries.plain_alphabet() || targets.plain_alphabet();
  if (certain && !request.alphabet && scoring.matrix.alphabet() == Alphabet::protein &&
      alphabet != Alphabet::protein) {
    adviser.warn("the letters look like nucleotides, but are scored as amino acids; if that is meant, give " +
                 adviser.spell("alphabet", "protein"));
  } else if (certain && scoring.matrix.alphabet() != alphabet) {
    throw InputError(fmt::format(
        "the scoring is for {} sequences, but these are taken as {}; change the scoring, or {}",
        to_string(scoring.matrix.alphabet()), to_string(alphabet), adviser.spell("alphabet", "")));
  }
  const bool ambiguous = queries.has_ambiguity_codes() || targets.has_ambiguity_codes();
  if (!certain && ambiguous && !scoring_tells_alphabet(request.choices)) {
    adviser.warn(fmt::format(
        "the letters could be nucleotides or amino acids, and are taken as {}; if that is wrong, give {}",
        to_string(alphabet), adviser.spell("alphabet", "")));
  }
  return scoring;
}

void settle_search(SearchOptions& options, const ScoringRequest& request, bool translate,
                   std::span<const Record> queries, const LetterCensus& targets, const Adviser& adviser) {
  if (translate) {
    options.translate = side_to_translate(request, census_of(queries), targets, adviser);
    options.scoring = make_scoring(request.choices, Alphabet::protein, adviser.cancellation);
  } else {
    options.scoring = untranslated_scoring(request, census_of(queries), targets, adviser);
  }
  warn_if_without_statistics(*options.scoring, adviser);
}

void warn_if_nothing_can_score(const AlignOptions& options, const Adviser& adviser) {
  const SubstitutionMatrix& matrix = options.scoring.value().matrix;
  const bool may_be_empty = options.mode == Mode::local || options.mode == Mode::overlap;
  if (may_be_empty && matrix.is_uniform() && matrix.score('A', 'A') == 0) {
    adviser.warn(fmt::format(
        "a match scores 0, so every {} alignment scores 0; for an edit distance give {} or semiglobal",
        options.mode == Mode::local ? "local" : "overlap", adviser.spell("mode", "global")));
  }
}

bool warn_of_other_strand(const Selection& queries, const Selection& targets, const AlignOptions& options,
                          const Adviser& adviser) {
  if (options.scoring.value().matrix.alphabet() == Alphabet::protein || options.strand == Strand::both) {
    return false;
  }
  const std::optional<RecordPair> pair = find_pair_on_other_strand(queries, targets);
  if (pair) {
    adviser.warn(fmt::format("the reverse complement of {} shares far more k-mers with {}: try {}",
                             queries.records()[pair->query].name, targets.records()[pair->target].name,
                             adviser.spell("strand", "both")));
  }
  return pair.has_value();
}

void warn_of_other_strand_in_step(std::span<const Record> queries, std::span<const Record> targets,
                                  const AlignOptions& options, const Adviser& adviser) {
  constexpr std::size_t enough = 100;
  for (std::size_t index = 0; index < std::min({queries.size(), targets.size(), enough}); ++index) {
    if (warn_of_other_strand(Selection(queries.subspan(index, 1)), Selection(targets.subspan(index, 1)),
                             options, adviser)) {
      return;
    }
  }
}

void read_grep_patterns(io::Input input, std::vector<std::string>& patterns, const Adviser& adviser) {
  std::string text;
  std::array<char, 1 << 16> block;
  while (const std::size_t count = input.read(block)) {
    text.append(block.data(), count);
  }
  warn_of_hidden_bytes(text, input.name(), adviser);
  add_grep_patterns(text, patterns);
}

}  // namespace headrace::seq
