// Readers for the values of flags. Each throws InputError, quoting the text and saying what was expected.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/bytes.hpp"
#include "headrace/io/text.hpp"

namespace headrace::cli {

using io::lower_case;

int parse_whole_number(std::string_view text, int least, int most);

/// A whole number from 1 to `most`.
int parse_count(std::string_view text, int most);

std::uint64_t parse_seed(std::string_view text);

/// A finite decimal number.
double parse_number(std::string_view text);

/// What `parse` makes of each word of a flag that takes two.
template <class Parse>
auto both(Parse parse) {
  return [parse](std::string_view text) {
    const std::size_t blank = text.find(' ');
    return std::array{parse(text.substr(0, blank)), parse(text.substr(blank + 1))};
  };
}

/// The pieces between commas.
std::vector<std::string_view> split_list(std::string_view text);

/// The position of the text among the names, in any letter case.
std::size_t parse_name(std::string_view text, std::span<const std::string> names);

/// One of the words that a flag takes.
template <class Value>
struct Choice {
  std::string_view name;
  Value value;
};

template <class Value, std::size_t Count>
using Choices = std::array<Choice<Value>, Count>;

template <class Value>
struct ChoiceReader {
  std::span<const Choice<Value>> choices;

  std::vector<std::string> names() const {
    std::vector<std::string> all;
    all.reserve(choices.size());
    for (const Choice<Value>& choice : choices) {
      all.emplace_back(choice.name);
    }
    return all;
  }

  Value operator()(std::string_view text) const { return choices[parse_name(text, names())].value; }
};

/// A reader of one of these words, which must outlive it.
template <class Value, std::size_t Count>
ChoiceReader<Value> one_of(const Choices<Value, Count>& choices) {
  return {choices};
}

/// Seconds, or a number with `s`, `min`, `h` or `d`.
double parse_seconds(std::string_view text);

/// The word for a value, or nothing if it has none.
template <class Value, std::size_t Count>
std::string_view name_of(Value value, const Choices<Value, Count>& choices) {
  for (const Choice<Value>& choice : choices) {
    if (choice.value == value) {
      return choice.name;
    }
  }
  return {};
}

}  // namespace headrace::cli
