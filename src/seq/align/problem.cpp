#include "seq/align/problem.hpp"

#include <fmt/core.h>

#include <array>
#include <string>

#include "headrace/core/error.hpp"
#include "seq/letters.hpp"

namespace headrace::seq::pairwise {
namespace {

static_assert(max_score_magnitude <= BorderCell::drop_mask);

[[noreturn]] void refuse_letter(char letter, std::size_t index, std::string_view role,
                                const SubstitutionMatrix& matrix) {
  const bool printable = letter >= ' ' && letter <= '~';
  const std::string shown = printable ? fmt::format("'{}'", letter)
                                      : fmt::format("the byte {:#04x}", static_cast<unsigned char>(letter));
  throw InputError(fmt::format("letter {} of the {} is {}, which the {} matrix ({}) cannot score", index + 1,
                               role, shown, to_string(matrix.alphabet()), matrix.name()));
}

/// Fills `codes`, and returns the letter that each code stands for.
std::string encode(std::string_view letters, std::string_view role, const SubstitutionMatrix& matrix,
                   std::vector<std::uint8_t>& codes) {
  constexpr std::uint8_t unseen = 255;
  std::array<std::uint8_t, 256> code_of{};
  code_of.fill(unseen);
  std::string distinct;
  codes.resize(letters.size());
  std::uint8_t* const out = codes.data();
  for (std::size_t index = 0; index < letters.size(); ++index) {
    const char letter = letters[index];
    std::uint8_t& code = code_of[static_cast<unsigned char>(letter)];
    if (code == unseen) [[unlikely]] {
      if (!matrix.knows(letter)) {
        refuse_letter(letter, index, role, matrix);
      }
      if (distinct.find(upper_case(letter)) == std::string::npos) {
        distinct += upper_case(letter);
      }
      code = static_cast<std::uint8_t>(distinct.find(upper_case(letter)));
    }
    out[index] = code;
  }
  return distinct;
}

FreeEnds free_ends_of(const AlignOptions& options) {
  const FreeEnds& asked = options.free_ends;
  if (options.mode == Mode::local &&
      (asked.query_start || asked.query_end || asked.target_start || asked.target_end)) {
    throw InputError("free ends do not apply to a local alignment: choose the global mode");
  }
  const bool query = options.mode == Mode::local || options.mode == Mode::overlap;
  const bool target = options.mode != Mode::global;
  return {.query_start = query || asked.query_start,
          .query_end = query || asked.query_end,
          .target_start = target || asked.target_start,
          .target_end = target || asked.target_end};
}

void check_range(const Problem& problem) {
  // Kernels run a little past the matrix's edges.
  constexpr std::int64_t overhang = 8192;
  const std::int64_t rows = problem.rows() + overhang;
  const std::int64_t columns = problem.columns() + overhang;
  const Rules& rules = problem.rules;
  if (rules.best_pair * std::min(rows, columns) + rules.tilt(rows, columns) >= BorderCell::score_limit) {
    throw InputError(
        "with these sequences and this scoring, scores could pass 2^43: divide the scores and "
        "penalties by a common factor");
  }
}

}  // namespace

Problem make_problem(std::string_view query, std::string_view target, const Scoring& scoring,
                     const AlignOptions& options) {
  scoring.validate();
  Problem problem;
  problem.free_ends = free_ends_of(options);
  const std::string query_letters = encode(query, "query", scoring.matrix, problem.query);
  const std::string target_letters = encode(target, "target", scoring.matrix, problem.target);
  problem.target_letters = static_cast<int>(target_letters.size());

  int best_pair = 0;
  for (const char row_letter : query_letters) {
    for (const char column_letter : target_letters) {
      const int score = scoring.matrix.score(row_letter, column_letter);
      best_pair = std::max(best_pair, score);
      problem.pair_scores.push_back(score);
      problem.pair_edits.push_back(scoring.matrix.is_match(row_letter, column_letter) ? Edit::match
                                                                                      : Edit::mismatch);
    }
  }
  const bool local = options.mode == Mode::local;
  problem.rules = {.gap_open = scoring.gap_open,
                   .gap_extend = scoring.gap_extend,
                   .best_pair = best_pair,
                   .local = local,
                   .free_query_start = !local && problem.free_ends.query_start};
  check_range(problem);
  return problem;
}

}  // namespace headrace::seq::pairwise
