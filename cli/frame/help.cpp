#include "frame/help.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>
#include <cstddef>

namespace headrace::cli {
namespace {

constexpr std::size_t line_width = 100;
constexpr std::size_t explanation_column = 28;

// Continues a line that has reached `column`, and indents further lines as far.
std::string wrap(std::string_view text, std::size_t column) {
  const std::size_t room = line_width - column;
  std::string wrapped;
  while (true) {
    std::size_t end = std::min(text.find('\n'), text.size());
    if (end > room) {
      end = std::min(end, text.rfind(' ', room));
    }
    wrapped += text.substr(0, end);
    wrapped += '\n';
    if (end == text.size()) {
      return wrapped;
    }
    wrapped.append(column, ' ');
    text.remove_prefix(end + 1);
  }
}

std::string synopsis(const Argument& argument) {
  const std::string words = argument.name + (argument.repeats() ? "..." : "");
  return argument.required() ? words : fmt::format("[{}]", words);
}

std::string flag_entry(const Flag& flag, const Usage& usage) {
  const std::string letter{'-', flag.letter};
  const std::string other = usage.find(letter) == &flag ? letter : flag.alias;
  const std::string name = other.empty() ? flag.name : fmt::format("{}, {}", other, flag.name);
  if (flag.value.empty()) {
    return help_entry(name, flag.help);
  }
  assert(!flag.by_default.empty());
  // The default gets a line of its own, unless all fits on one.
  std::string explanation = fmt::format("{} (default: {})", flag.help, flag.by_default);
  if (explanation.size() > line_width - explanation_column) {
    explanation[flag.help.size()] = '\n';
  }
  return help_entry(fmt::format("{} {}", name, flag.value), explanation);
}

std::string group_text(const FlagGroup& group, const Usage& usage) {
  std::string text = fmt::format("\n{}:\n", group.title);
  for (const Flag& flag : group.flags) {
    text += flag_entry(flag, usage);
  }
  if (!group.note.empty()) {
    text += "\n  " + wrap(group.note, 2);
  }
  return text;
}

}  // namespace

std::string help_entry(std::string_view term, std::string_view explanation) {
  std::string entry = fmt::format("  {}  ", term);
  if (entry.size() > explanation_column) {
    entry = fmt::format("  {}\n{:{}}", term, "", explanation_column);
  } else {
    entry.resize(explanation_column, ' ');
  }
  return entry + wrap(explanation, explanation_column);
}

std::string help_text(std::string_view command, const Usage& usage) {
  std::string text = fmt::format("Usage: {} [FLAGS]", command);
  for (const Argument& argument : usage.arguments) {
    text += fmt::format(" {}", synopsis(argument));
  }
  text += "\n\n" + wrap(usage.description, 0);
  if (!usage.arguments.empty()) {
    text += "\nArguments:\n";
  }
  for (const Argument& argument : usage.arguments) {
    text += help_entry(argument.name, argument.help);
  }
  for (const FlagGroup& group : usage.groups) {
    text += group_text(group, usage);
  }
  text += help_entry(usage.find("-h") == nullptr ? "-h, --help" : "--help", "Print this help");
  text += help_entry("--version", "Print the version and the build's features");
  text += usage.examples.size() == 1 ? "\nExample:\n" : "\nExamples:\n";
  for (const std::string& example : usage.examples) {
    text += fmt::format("  {}\n", example);
  }
  return text;
}

}  // namespace headrace::cli
