#include "seq/search/scan/tables.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "seq/letters.hpp"
#include "seq/scoring/residues.hpp"

namespace headrace::seq::scan {

QuerySet::Tables::Tables(std::span<const std::string_view> queries, Scoring given)
    : scoring(std::move(given)) {
  scoring.validate();
  scoring.scale = 1;
  assign_codes();
  for (const auto& row : scores) {
    best_pair = std::max(best_pair, std::ranges::max(row));
    worst_pair = std::min(worst_pair, std::ranges::min(row));
  }
  for (const std::string_view query : queries) {
    letters.insert(letters.end(), query.begin(), query.end());
    starts.push_back(std::ssize(letters));
  }
  letter_codes.resize(letters.size());
  std::ranges::transform(letters, letter_codes.begin(),
                         [this](char letter) { return code_of[static_cast<unsigned char>(letter)]; });
}

void QuerySet::Tables::assign_codes() {
  const SubstitutionMatrix& matrix = scoring.matrix;
  std::string known(residues);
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

}  // namespace headrace::seq::scan
