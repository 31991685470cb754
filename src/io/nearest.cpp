#include "headrace/io/nearest.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <optional>

#include "headrace/io/text.hpp"

namespace headrace::io {
namespace {

// Insertions, deletions, replacements and swaps of neighbours: the optimal string alignment distance.
std::size_t edits_between(std::string_view from, std::string_view to) {
  std::vector edits(from.size() + 1, std::vector<std::size_t>(to.size() + 1));
  for (std::size_t row = 0; row <= from.size(); ++row) {
    for (std::size_t column = 0; column <= to.size(); ++column) {
      std::size_t& least = edits[row][column];
      if (row == 0 || column == 0) {
        least = row + column;
        continue;
      }
      const std::size_t replaced = from[row - 1] == to[column - 1] ? 0 : 1;
      least = std::min(
          {edits[row - 1][column] + 1, edits[row][column - 1] + 1, edits[row - 1][column - 1] + replaced});
      if (row > 1 && column > 1 && from[row - 1] == to[column - 2] && from[row - 2] == to[column - 1]) {
        least = std::min(least, edits[row - 2][column - 2] + 1);
      }
    }
  }
  return edits.back().back();
}

std::string plain(std::string_view word) {
  return lower_case(word.substr(std::min(word.find_first_not_of('-'), word.size())));
}

// Nothing if they are far apart.
std::optional<std::size_t> distance(std::string_view word, std::string_view name) {
  if (word.size() > 1 && word.size() < name.size() && name.starts_with(word)) {
    return 1;
  }
  const std::size_t most = std::max(word.size(), name.size()) / 3;
  if (word.size() > name.size() + most) {
    return std::nullopt;
  }
  const std::size_t edits = edits_between(word, name);
  return edits <= most ? std::optional(edits) : std::nullopt;
}

}  // namespace

std::vector<std::string> nearest(std::string_view word, const std::vector<std::string>& names) {
  std::vector<std::string> found;
  std::optional<std::size_t> least;
  for (const std::string& name : names) {
    const std::optional<std::size_t> edits = distance(plain(word), plain(name));
    if (edits && (!least || edits < least)) {
      least = edits;
      found.clear();
    }
    if (edits && edits == least && std::ranges::find(found, name) == found.end()) {
      found.push_back(name);
    }
  }
  return found;
}

std::string did_you_mean(const std::vector<std::string>& names) {
  return names.empty() ? "" : fmt::format("; did you mean '{}'?", fmt::join(names, "' or '"));
}

}  // namespace headrace::io
