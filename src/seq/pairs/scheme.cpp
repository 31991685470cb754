#include "seq/pairs/scheme.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "seq/align/problem.hpp"

namespace headrace::seq::pairs {
namespace {

/// A letter's code is its place here. The bases come first, where a GPU finds their scores in different
/// banks.
constexpr std::string_view coded_letters = "ACGTNRYKMSWBDHVEFILPQZXUJO*";
/// Under a uniform scoring, of the letters that do not even match themselves.
constexpr std::uint8_t unmatched_query = 28;
constexpr std::uint8_t unmatched_target = 29;

std::size_t slot_of(char letter) {
  return letter == '*' ? 0 : letter - 'A' + 1;
}

CodeTable make_codes(const SubstitutionMatrix& matrix, std::uint8_t unmatched) {
  CodeTable codes;
  codes.fill(no_code);
  for (const char letter : coded_letters) {
    if (!matrix.knows(letter)) {
      continue;
    }
    const auto* const first_alike = std::ranges::find_if(coded_letters, [&](char other) {
      return matrix.is_uniform() ? matrix.knows(other) && matrix.is_match(letter, other) : other == letter;
    });
    codes[slot_of(letter)] = first_alike == coded_letters.end()
                                 ? unmatched
                                 : static_cast<std::uint8_t>(first_alike - coded_letters.begin());
  }
  return codes;
}

/// The complement of A is T or U, as the rest of its sequence has it. One code serves if the two score alike.
CodeTable make_complement_codes(const Scheme& scheme) {
  CodeTable codes;
  codes.fill(no_code);
  for (const char letter : coded_letters) {
    codes[slot_of(letter)] = scheme.query_codes[slot_of(reverse_complement(std::string(1, letter))[0])];
  }
  const std::uint8_t thymine = scheme.query_codes[slot_of('T')];
  const std::uint8_t uracil = scheme.query_codes[slot_of('U')];
  if (thymine == no_code || uracil == no_code ||
      !std::ranges::equal(scheme.table.scores[thymine], scheme.table.scores[uracil])) {
    codes[slot_of('A')] = no_code;
  }
  return codes;
}

}  // namespace

Scheme::Scheme(AlignOptions given) : options(std::move(given)) {
  // Only `align` says which options are wrong, so that all jobs refuse them in the same words.
  Context context({.device = Device::cpu(), .threads = 1});
  align(context, "", "", options);

  const Scoring& scoring = options.scoring.value();
  const SubstitutionMatrix& matrix = scoring.matrix;
  rules = {.gap_open = scoring.gap_open,
           .gap_extend = scoring.gap_extend,
           .uniform = matrix.is_uniform(),
           .local = options.mode == Mode::local,
           .score_only = options.score_only,
           .free = pairwise::make_problem("", "", scoring, options).free_ends};
  query_codes = make_codes(matrix, unmatched_query);
  target_codes = make_codes(matrix, unmatched_target);
  for (const char query : coded_letters) {
    for (const char target : coded_letters) {
      if (matrix.knows(query) && matrix.knows(target)) {
        const int row = query_codes[slot_of(query)];
        const int column = target_codes[slot_of(target)];
        const int score = matrix.score(query, target);
        table.scores[row][column] = score;
        table.matches[row] |= matrix.is_match(query, target) ? 1U << column : 0;
        rules.best_pair = std::max(rules.best_pair, score);
        rules.worst_pair = std::min(rules.worst_pair, score);
      }
    }
  }
  complement_codes = make_complement_codes(*this);
}

}  // namespace headrace::seq::pairs
