#include "seq/match/approximate_reference.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <numeric>

namespace headrace::test {
namespace {

using seq::match::LetterRule;
using seq::match::Metric;

/// For each byte, 1 for each letter of the pattern that does not match it.
class Mismatches {
 public:
  Mismatches(std::string_view pattern, LetterRule rule) : pattern_(pattern), rule_(rule) {}

  const std::vector<int>& operator()(char byte) {
    std::vector<int>& known = known_[static_cast<unsigned char>(byte)];
    while (known.size() < pattern_.size()) {
      known.push_back(reference_matches(rule_, pattern_[known.size()], byte) ? 0 : 1);
    }
    return known;
  }

 private:
  std::string_view pattern_;
  LetterRule rule_;
  std::array<std::vector<int>, 256> known_;
};

std::vector<int> first_column(std::size_t rows, Metric metric) {
  std::vector<int> column(rows + 1, static_cast<int>(rows));
  column[0] = 0;
  if (metric == Metric::edit) {
    std::iota(column.begin(), column.end(), 0);
  }
  return column;
}

void advance(std::vector<int>& column, const std::vector<int>& mismatches, int top, Metric metric) {
  int diagonal = column[0];
  column[0] = top;
  for (std::size_t row = 1; row < column.size(); ++row) {
    const int left = column[row];
    column[row] = diagonal + mismatches[row - 1];
    if (metric == Metric::edit) {
      column[row] = std::min({column[row], left + 1, column[row - 1] + 1});
    }
    diagonal = left;
  }
}

}  // namespace

bool reference_matches(LetterRule rule, char letter, char byte) {
  static const std::map<int, std::string_view> bases{
      {'A', "A"},  {'C', "C"},    {'G', "G"},    {'T', "TU"},   {'U', "TU"},
      {'R', "AG"}, {'Y', "CTU"},  {'S', "CG"},   {'W', "ATU"},  {'K', "GTU"},
      {'M', "AC"}, {'B', "CGTU"}, {'D', "AGTU"}, {'H', "ACTU"}, {'V', "ACG"}};
  const int wanted = std::toupper(static_cast<unsigned char>(letter));
  const int found = std::toupper(static_cast<unsigned char>(byte));
  if (rule != LetterRule::nucleotide) {
    return rule == LetterRule::exact ? letter == byte : wanted == found;
  }
  return wanted == 'N' || bases.at(wanted).find(static_cast<char>(found)) != std::string_view::npos;
}

std::vector<int> reference_distances(std::string_view pattern, std::string_view text, LetterRule rule,
                                     Metric metric) {
  Mismatches mismatches(pattern, rule);
  std::vector<int> column = first_column(pattern.size(), metric);
  std::vector<int> distances{column.back()};
  for (const char byte : text) {
    if (byte == '\n') {
      column = first_column(pattern.size(), metric);
    } else {
      advance(column, mismatches(byte), 0, metric);
    }
    distances.push_back(column.back());
  }
  return distances;
}

int reference_stretch(std::string_view pattern, std::string_view text, LetterRule rule, int distance) {
  const std::string backward(pattern.rbegin(), pattern.rend());
  Mismatches mismatches(backward, rule);
  std::vector<int> column = first_column(pattern.size(), Metric::edit);
  int longest = -1;
  for (int length = 1; length <= std::min(std::ssize(text), std::ssize(pattern) + distance); ++length) {
    advance(column, mismatches(text[text.size() - length]), length, Metric::edit);
    longest = column.back() == distance ? length : longest;
  }
  return longest;
}

std::string random_letters(std::mt19937& random, std::size_t length, std::string_view alphabet) {
  std::string letters(length, ' ');
  std::ranges::generate(letters, [&] { return alphabet[random() % alphabet.size()]; });
  return letters;
}

void plant(std::mt19937& random, std::string pattern, int errors, Metric metric, std::string& text) {
  for (int error = 0; error < errors && !pattern.empty() && !text.empty(); ++error) {
    const std::size_t place = random() % pattern.size();
    const auto kind = metric == Metric::edit ? random() % 3 : 0;
    pattern.replace(place, kind == 1 ? 0 : 1, kind == 2 ? 0 : 1, text[random() % text.size()]);
  }
  if (pattern.size() <= text.size()) {
    text.replace(random() % (text.size() - pattern.size() + 1), pattern.size(), pattern);
  }
}

}  // namespace headrace::test
