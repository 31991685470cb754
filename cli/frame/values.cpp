#include "frame/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>

#include "headrace/core/error.hpp"

namespace headrace::cli {
namespace {

template <class Number>
std::optional<Number> read_all_of(std::string_view text) {
  if (text.starts_with('+')) {
    text.remove_prefix(1);
  }
  Number number{};
  const auto [end, error] =
      std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), number);
  if (error != std::errc() || end != std::to_address(text.end())) {
    return std::nullopt;
  }
  return number;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return lowered;
}

int parse_whole_number(std::string_view text, int least, int most) {
  const std::optional<int> number = read_all_of<int>(text);
  if (!number || *number < least || *number > most) {
    throw InputError(fmt::format("'{}' is not a whole number from {} to {}", text, least, most));
  }
  return *number;
}

int parse_count(std::string_view text, int most) {
  return parse_whole_number(text, 1, most);
}

double parse_number(std::string_view text) {
  const std::optional<double> number = read_all_of<double>(text);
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
