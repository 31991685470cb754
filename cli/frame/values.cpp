#include "frame/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "headrace/core/error.hpp"

namespace headrace::cli {

int parse_whole_number(std::string_view text, int least, int most) {
  const std::optional<int> number = io::to_number<int>(text);
  if (!number || *number < least || *number > most) {
    throw InputError(fmt::format("'{}' is not a whole number from {} to {}", text, least, most));
  }
  return *number;
}

int parse_count(std::string_view text, int most) {
  return parse_whole_number(text, 1, most);
}

double parse_number(std::string_view text) {
  const std::optional<double> number = io::to_number<double>(text);
  if (!number || !std::isfinite(*number)) {
    throw InputError(fmt::format("'{}' is not a number", text));
  }
  return *number;
}

std::vector<std::string_view> split_list(std::string_view text) {
  std::vector<std::string_view> pieces;
  for (std::size_t comma = text.find(','); comma != std::string_view::npos; comma = text.find(',')) {
    pieces.push_back(text.substr(0, comma));
    text.remove_prefix(comma + 1);
  }
  pieces.push_back(text);
  return pieces;
}

std::size_t parse_name(std::string_view text, std::span<const std::string> names) {
  const auto found = std::ranges::find(names, lower_case(text));
  if (found == names.end()) {
    throw InputError(fmt::format("'{}' is not one of {}", text, fmt::join(names, ", ")));
  }
  return static_cast<std::size_t>(found - names.begin());
}

}  // namespace headrace::cli
