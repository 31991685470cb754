#include "seq/search/scan/tables.hpp"

#include <algorithm>
#include <limits>
#include <string>
#include <utility>

#include "seq/letters.hpp"

namespace headrace::seq::scan {

QuerySet::Tables::Tables(std::span<const std::string_view> queries, Scoring given)
    : scoring(std::move(given)) {
  scoring.validate();
  scoring.scale = 1;
  assign_codes();
  std::array<int, most_codes> best_of_code{};
  for (int code = 0; code < codes; ++code) {
    best_of_code[code] = std::ranges::max(scores[code]);
    best_pair = std::max(best_pair, best_of_code[code]);
    worst_pair = std::min(worst_pair, std::ranges::min(scores[code]));
  }
  for (const std::string_view query : queries) {
    add_query(query, best_of_code);
  }
}

void QuerySet::Tables::assign_codes() {
  const SubstitutionMatrix& matrix = scoring.matrix;
  std::string known = "ABCDEFGHIJKLMNOPQRSTUVWXYZ*";
  std::erase_if(known, [&](char letter) { return !matrix.knows(letter); });

  std::string distinct;
  for (const char letter : known) {
    const auto scores_alike = [&](char twin) {
      return std::ranges::all_of(known, [&](char other) {
        return matrix.score(letter, other) == matrix.score(twin, other) &&
               matrix.score(other, letter) == matrix.score(other, twin);
      });
    };
    const auto index = std::ranges::find_if(distinct, scores_alike) - distinct.begin();
    if (index == std::ssize(distinct)) {
      distinct += letter;
    }
    code_of[static_cast<unsigned char>(letter)] = static_cast<std::uint8_t>(index + 1);
    code_of[static_cast<unsigned char>(lower_case(letter))] = static_cast<std::uint8_t>(index + 1);
  }

  codes = static_cast<int>(distinct.size()) + 1;
  for (int row = 1; row < codes; ++row) {
    for (int column = 1; column < codes; ++column) {
      scores[row][column] = matrix.score(distinct[row - 1], distinct[column - 1]);
    }
  }
}

void QuerySet::Tables::add_query(std::string_view query, const std::array<int, most_codes>& best_of_code) {
  std::int64_t highest_score = 0;
  for (const char letter : query) {
    letter_codes.push_back(code_of[static_cast<unsigned char>(letter)]);
    highest_score += best_of_code[letter_codes.back()];
  }
  letters.insert(letters.end(), query.begin(), query.end());
  starts.push_back(std::ssize(letters));
  // Each letter of the target is paired with one of the query, or is in a gap that the pairs must pay for.
  spans.push_back(scoring.gap_extend == 0 ? std::numeric_limits<std::int64_t>::max()
                                          : std::ssize(query) + highest_score / scoring.gap_extend);
}

}  // namespace headrace::seq::scan
