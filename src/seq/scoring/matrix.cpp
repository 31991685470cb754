#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <cstddef>
#include <cstdlib>
#include <utility>

#include "headrace/core/error.hpp"
#include "headrace/kernel/message.hpp"
#include "seq/scoring/matrix_table.hpp"
#include "seq/scoring/residues.hpp"

namespace headrace::seq {
namespace {

constexpr std::string_view nucleotide_codes = "ACGTURYSWKMBDHVNX*";
constexpr std::size_t slots = residues.size() + 1;  // The last takes every other character.

constexpr std::size_t slot(char letter) {
  if (letter == '*') {
    return residues.size() - 1;
  }
  return is_residue(letter) ? static_cast<std::size_t>(upper_case(letter) - 'A') : residues.size();
}

bool same_letter(char first, char second, Alphabet alphabet) {
  return first == second ||
         (alphabet == Alphabet::nucleotide && is_one_of(first, "TU") && is_one_of(second, "TU"));
}

int checked_score(std::int64_t score) {
  if (std::abs(score) > max_score_magnitude) {
    throw InputError(fmt::format("a score of {} is beyond the limit of {}", score, max_score_magnitude));
  }
  return static_cast<int>(score);
}

// The row or column that scores a letter, or npos.
std::size_t position_of(char letter, std::string_view letters, Alphabet alphabet) {
  if (is_one_of(letter, letters)) {
    return letters.find(letter);
  }
  if (alphabet == Alphabet::protein) {
    return is_one_of(letter, "UOJ") ? letters.find('X') : std::string_view::npos;
  }
  if (letter == 'X') {
    return letters.find('N');
  }
  return is_one_of(letter, "TU") ? letters.find_first_of("TU") : std::string_view::npos;
}

}  // namespace

struct SubstitutionMatrix::Table {
  std::string name;
  Alphabet alphabet = Alphabet::nucleotide;
  bool uniform = false;
  std::array<bool, slots> known{};
  std::array<std::array<int, slots>, slots> scores{};
  std::array<std::array<bool, slots>, slots> matches{};

  static const Table& of(const SubstitutionMatrix& matrix) { return *matrix.table_; }
  SubstitutionMatrix as_matrix() const { return SubstitutionMatrix(*this); }
};

std::string pack_matrix(const SubstitutionMatrix& matrix) {
  const auto& [name, alphabet, uniform, known, scores, matches] = SubstitutionMatrix::Table::of(matrix);
  return kernel::pack(name, alphabet, uniform, known, scores, matches);
}

SubstitutionMatrix unpack_matrix(std::string_view bytes) {
  SubstitutionMatrix::Table table;
  auto& [name, alphabet, uniform, known, scores, matches] = table;
  kernel::unpack(bytes, name, alphabet, uniform, known, scores, matches);
  return table.as_matrix();
}

namespace {

using Table = SubstitutionMatrix::Table;

struct UniformRule {
  std::string_view name;
  std::string_view known;
  std::string_view able_to_match;
};

Table uniform_table(const UniformRule& rule, int match, int mismatch, Alphabet alphabet) {
  if (match < 0 || mismatch < 0) {
    throw InputError(
        "the match score and the mismatch penalty must not be negative; the penalty is subtracted");
  }
  Table table{.name = std::string(rule.name), .alphabet = alphabet, .uniform = true};
  for (const char query : rule.known) {
    table.known[slot(query)] = true;
    for (const char target : rule.known) {
      const bool matches = same_letter(query, target, alphabet) && is_one_of(query, rule.able_to_match);
      table.matches[slot(query)][slot(target)] = matches;
      table.scores[slot(query)][slot(target)] = checked_score(matches ? match : -mismatch);
    }
  }
  return table;
}

Table labelled_table(const LabelledScores& matrix) {
  const bool nucleotide = std::ranges::all_of(
      matrix.letters, [](char letter) { return !is_residue(letter) || is_one_of(letter, nucleotide_codes); });
  Table table{.name = matrix.name, .alphabet = nucleotide ? Alphabet::nucleotide : Alphabet::protein};
  for (const char query : residues) {
    const std::size_t row = position_of(query, matrix.letters, table.alphabet);
    table.known[slot(query)] = row != std::string_view::npos;
    for (const char target : residues) {
      const std::size_t column = position_of(target, matrix.letters, table.alphabet);
      if (row != std::string_view::npos && column != std::string_view::npos) {
        table.matches[slot(query)][slot(target)] = same_letter(query, target, table.alphabet);
        table.scores[slot(query)][slot(target)] = matrix.scores[(row * matrix.letters.size()) + column];
      }
    }
  }
  return table;
}

}  // namespace

SubstitutionMatrix::SubstitutionMatrix(Table table)
    : table_(std::make_shared<const Table>(std::move(table))) {}

SubstitutionMatrix SubstitutionMatrix::uniform(int match, int mismatch, Alphabet alphabet) {
  const bool nucleotide = alphabet == Alphabet::nucleotide;
  const UniformRule rule{.name = "uniform",
                         .known = nucleotide ? nucleotide_codes : residues,
                         .able_to_match = nucleotide ? "ACGTU" : residues};
  return SubstitutionMatrix(uniform_table(rule, match, mismatch, alphabet));
}

SubstitutionMatrix SubstitutionMatrix::identity(int match, int mismatch, Alphabet alphabet) {
  const UniformRule rule{.name = "identity", .known = residues, .able_to_match = residues};
  return SubstitutionMatrix(uniform_table(rule, match, mismatch, alphabet));
}

SubstitutionMatrix SubstitutionMatrix::named(std::string_view name) {
  const std::optional<LabelledScores> matrix = find_built_in_matrix(name);
  if (!matrix) {
    throw InputError(fmt::format("no matrix is called '{}': {}", name, built_in_matrices_hint));
  }
  return SubstitutionMatrix(labelled_table(*matrix));
}

SubstitutionMatrix SubstitutionMatrix::read(const std::filesystem::path& path,
                                            const Cancellation& cancellation) {
  return SubstitutionMatrix(labelled_table(read_matrix_file(io::Input(path, cancellation))));
}

SubstitutionMatrix SubstitutionMatrix::scaled(int factor) const {
  if (factor < 1) {
    throw InputError("a matrix can be scaled only by a positive factor");
  }
  Table table = *table_;
  for (auto& row : table.scores) {
    for (int& score : row) {
      score = checked_score(std::int64_t{score} * factor);
    }
  }
  return SubstitutionMatrix(std::move(table));
}

bool SubstitutionMatrix::knows(char letter) const {
  return table_->known[slot(letter)];
}

int SubstitutionMatrix::score(char query, char target) const {
  assert(knows(query) && knows(target));
  return table_->scores[slot(query)][slot(target)];
}

bool SubstitutionMatrix::is_match(char query, char target) const {
  assert(knows(query) && knows(target));
  return table_->matches[slot(query)][slot(target)];
}

Alphabet SubstitutionMatrix::alphabet() const {
  return table_->alphabet;
}

const std::string& SubstitutionMatrix::name() const {
  return table_->name;
}

bool SubstitutionMatrix::is_uniform() const {
  return table_->uniform;
}

}  // namespace headrace::seq
