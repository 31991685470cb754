#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "frame/usage.hpp"

namespace headrace::cli {

enum class Request : std::uint8_t { run, help, version };

/// Reads the words after a command's name by GNU's rules, but without abbreviations: `-ci` is `-c -i`, a
/// value is joined to its flag (`-ofile`, `--output=file`) or is the next word whatever that holds, and `--`
/// ends the flags. Calls the arguments' setters, and then the flags' in the order given. A flag given twice
/// takes its last value. Throws UsageError.
Request parse(const Usage& usage, std::span<const std::string_view> words);

/// What the last word of an unfinished command line is: a flag's value, an argument, or neither.
struct LastWord {
  const Flag* flag = nullptr;
  const Argument* argument = nullptr;
  std::string_view value{};  ///< The word, less a flag that is joined to it.
};

/// There must be a word. No setter is called.
LastWord place_last_word(const Usage& usage, std::span<const std::string_view> words);

}  // namespace headrace::cli
