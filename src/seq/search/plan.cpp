#include "seq/search/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "headrace/core/error.hpp"
#include "headrace/core/integers.hpp"
#include "headrace/io/line_reader.hpp"
#include "seq/letters.hpp"
#include "seq/scoring/residues.hpp"

namespace headrace::seq::scan {
namespace {

constexpr std::string_view translated_letters = "ARNDCQEGHILKMFPSTWYVX*";

// Enough that loading a group of targets costs little beside scoring it, and few enough that a group of long
// targets still takes only milliseconds.
constexpr std::int64_t block_letters = 2000;

LetterSet known_letters(const SubstitutionMatrix& matrix) {
  LetterSet known;
  for (const char letter : residues) {
    if (matrix.knows(letter)) {
      known.add(letter);
      known.add(lower_case(letter));
    }
  }
  return known;
}

SearchOptions checked(const SearchOptions& options) {
  if (options.top < 1) {
    throw InputError("the number of top hits must be at least 1");
  }
  if (std::isnan(options.min_score)) {
    throw InputError("the least score must be a number");
  }
  if (std::isnan(options.max_evalue) || options.max_evalue < 0) {
    throw InputError("the largest E-value must be zero or more");
  }
  return options;
}

void check_translatable(const SubstitutionMatrix& matrix) {
  if (matrix.alphabet() != Alphabet::protein) {
    throw InputError("a translated search needs a scoring for proteins");
  }
  for (const char letter : translated_letters) {
    if (!matrix.knows(letter)) {
      throw InputError(fmt::format("a translation may hold '{}', which the matrix {} cannot score", letter,
                                   matrix.name()));
    }
  }
}

Scoring scoring_for(std::span<const Record> queries, const SearchOptions& options) {
  if (options.translate != Translate::neither) {
    Scoring scoring = options.scoring.value_or(Scoring::default_for(Alphabet::protein));
    check_translatable(scoring.matrix);
    return scoring;
  }
  if (options.scoring) {
    return *options.scoring;
  }
  LetterCensus census;
  for (const Record& query : queries) {
    census.add(query.letters);
  }
  return Scoring::default_for(census.likeliest_alphabet());
}

std::int64_t least_score_for(double min_score, int scale) {
  constexpr double rounding = 1e-6;
  constexpr double beyond_any_score = 0x1p60;
  return static_cast<std::int64_t>(
      std::clamp(std::ceil(min_score * scale - rounding), 1.0, beyond_any_score));
}

int strands(const SearchOptions& options) {
  return options.strand == Strand::both ? 2 : 1;
}

int frames_per_query_for(const SearchOptions& options, const Scoring& scoring) {
  if (options.translate == Translate::queries) {
    return 3 * strands(options);
  }
  return scoring.matrix.alphabet() == Alphabet::nucleotide ? strands(options) : 1;
}

Frame make_frame(const Plan& plan, const Record& query, int frame, char* room) {
  if (plan.options.translate == Translate::queries) {
    return translate_frame(plan.code, query.letters, 0, frame, room);
  }
  if (frame == 0) {
    return {.letters = query.letters, .placement = {}};
  }
  std::ranges::copy(reverse_complement(query.letters), room);
  return {.letters = {room, query.letters.size()}, .placement = {.origin = query.length(), .step = -1}};
}

void make_frames(Plan& plan) {
  const bool translated = plan.options.translate == Translate::queries;
  const LetterCheck check(plan.scoring.matrix, translated);
  std::int64_t letters = 0;
  for (const Record& query : plan.queries) {
    letters += query.length();
  }
  plan.made_letters.resize(letters * (translated ? strands(plan.options) : plan.frames_per_query - 1));
  char* room = plan.made_letters.data();
  for (const Record& query : plan.queries) {
    for (int index = 0; index < plan.frames_per_query; ++index) {
      const Frame frame = make_frame(plan, query, index, room);
      const std::string_view given = translated ? query.letters : frame.letters;
      if (!check.accepts(given)) {
        check.refuse(frame.placement.step == -1 ? "the queries' other strand" : "the queries", query.name,
                     given, 0);
      }
      room += frame.letters.data() == room ? frame.letters.size() : 0;
      plan.frame_letters.push_back(frame.letters);
      plan.frame_placements.push_back(frame.placement);
      plan.letters_before_frame.push_back(plan.query_letters() + std::ssize(frame.letters));
    }
  }
}

void make_blocks(Plan& plan) {
  for (std::int64_t end = 1; end <= plan.frames(); ++end) {
    const std::int64_t letters =
        plan.letters_before_frame[end] - plan.letters_before_frame[plan.block_starts.back()];
    if (letters >= block_letters || end == plan.frames()) {
      plan.block_starts.push_back(end);
    }
  }
}

// An alignment covers a target letter for each query letter, and as many more as its pairs can pay gaps for.
std::optional<std::int64_t> widest_alignment_of(const Plan& plan) {
  const Scoring& scoring = plan.scoring;
  if (scoring.gap_extend == 0) {
    return std::nullopt;
  }
  std::array<int, 256> best_pair{};
  for (const char query : residues) {
    int& best = best_pair[static_cast<unsigned char>(query)];
    for (const char target : residues) {
      if (scoring.matrix.knows(query) && scoring.matrix.knows(target)) {
        best = std::max(best, scoring.matrix.score(query, target));
      }
    }
    best_pair[static_cast<unsigned char>(lower_case(query))] = best;
  }
  std::int64_t widest = 0;
  for (const std::string_view letters : plan.frame_letters) {
    std::int64_t best_score = 0;
    for (const char letter : letters) {
      best_score += best_pair[static_cast<unsigned char>(letter)];
    }
    widest = std::max(widest, std::ssize(letters) + best_score / scoring.gap_extend);
  }
  return plan.options.translate == Translate::database ? 3 * widest : widest;
}

}  // namespace

LetterCheck::LetterCheck(const SubstitutionMatrix& matrix, bool translated)
    : known_(known_letters(translated ? Scoring::default_for(Alphabet::nucleotide).matrix : matrix)),
      reason_(translated ? "is not a nucleotide, so it cannot be translated"
                         : fmt::format("the {} matrix ({}) cannot score", to_string(matrix.alphabet()),
                                       matrix.name())) {}

void LetterCheck::refuse(std::string_view source, std::string_view name, std::string_view letters,
                         std::int64_t offset) const {
  const std::size_t at = known_.span(letters);
  throw InputError(fmt::format("{}: letter {} of {} is {}, which {}", source, offset + at + 1,
                               io::quote(name), io::quote(letters.substr(at, 1)), reason_));
}

Plan::Plan(std::span<const Record> query_records, const SearchOptions& search_options)
    : queries(query_records),
      options(checked(search_options)),
      scoring(scoring_for(queries, options)),
      statistics(ScoreStatistics::of(scoring)),
      code(options.genetic_code),
      least_score(least_score_for(options.min_score, scoring.scale)),
      frames_per_query(frames_per_query_for(options, scoring)) {
  scoring.validate();
  narrow<std::int32_t>(std::ssize(queries) * frames_per_query, "the number of queries");
  make_frames(*this);
  make_blocks(*this);
  widest_alignment = widest_alignment_of(*this);
}

int Plan::frames_per_target() const {
  return options.translate == Translate::database ? 3 * strands(options) : 1;
}

std::int64_t Plan::scored_target_length(std::int64_t length) const {
  return length / (options.translate == Translate::database ? 3 : 1);
}

}  // namespace headrace::seq::scan
