#include "frame/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "headrace/core/error.hpp"
#include "headrace/io/line_reader.hpp"
#include "headrace/io/quantity.hpp"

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

std::uint64_t parse_seed(std::string_view text) {
  const std::optional<std::int64_t> seed = io::to_number<std::int64_t>(text);
  if (!seed || *seed < 0) {
    throw InputError(fmt::format("expected a whole number from 0 up, but found {}", io::quote(text)));
  }
  return *seed;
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

double parse_seconds(std::string_view text) {
  const std::optional<double> seconds =
      io::to_quantity(text, {{"", 1}, {"s", 1}, {"min", 60}, {"h", 3600}, {"d", 86400}});
  if (!seconds || *seconds < 0) {
    throw InputError(fmt::format("'{}' is not a time of 0 or more, such as 90, 90s, 1.5min, 2h or 1d", text));
  }
  return *seconds;
}

}  // namespace headrace::cli
