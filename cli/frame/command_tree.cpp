#include "frame/command_tree.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "frame/help.hpp"
#include "headrace/io/nearest.hpp"

namespace headrace::cli {
namespace {

std::string joined(std::string_view path, std::string_view word) {
  return fmt::format("{} {}", path, word);
}

bool is_under(const CommandEntry& entry, std::string_view path) {
  return (full_name(entry) + ' ').starts_with(std::string(path) + ' ');
}

// What a word after the path may be an attempt at, and the paths that it would then stand for. A command may
// have lost its module, have been given the wrong one, or have been joined to it.
std::map<std::string, std::set<std::string>> spellings(Commands commands, std::string_view path) {
  std::map<std::string, std::set<std::string>> paths{{"help", {joined(path, "--help")}},
                                                     {"version", {joined(program, "--version")}}};
  for (const std::string& word : next_words(commands, path)) {
    paths[word].insert(joined(path, word));
  }
  for (const CommandEntry& entry : commands) {
    const std::string name = full_name(entry);
    paths[name.substr(name.rfind(' ') + 1)].insert(name);
    paths[std::string(entry.name)].insert(name);
  }
  return paths;
}

std::vector<std::string> guess_paths(Commands commands, std::string_view path, Words words) {
  const auto paths = spellings(commands, path);
  std::vector<std::string> names;
  std::ranges::transform(paths, std::back_inserter(names), [](const auto& pair) { return pair.first; });

  std::vector<std::string> guesses;
  for (const std::string& name : io::nearest(words.front(), names)) {
    for (const std::string& guess : paths.at(name)) {
      // After a mistyped module, the next word may well tell the command.
      const std::vector<std::string> further =
          io::nearest(words.size() > 1 ? words[1] : "", next_words(commands, guess));
      guesses.push_back(further.size() == 1 ? joined(guess, further.front()) : guess);
    }
  }
  return guesses;
}

}  // namespace

std::string full_name(const CommandEntry& entry) {
  return joined(program, entry.name);
}

std::vector<CommandEntry> commands_under(Commands commands, std::string_view path) {
  std::vector<CommandEntry> found;
  std::ranges::copy_if(commands, std::back_inserter(found),
                       [path](const CommandEntry& entry) { return is_under(entry, path); });
  return found;
}

std::vector<std::string> next_words(Commands commands, std::string_view path) {
  std::vector<std::string> words;
  for (const CommandEntry& entry : commands_under(commands, path)) {
    const std::string rest = (full_name(entry) + ' ').substr(path.size() + 1);
    const std::string word = rest.substr(0, rest.find(' '));
    if (!word.empty() && std::ranges::find(words, word) == words.end()) {
      words.push_back(word);
    }
  }
  return words;
}

const CommandEntry* find_command(Commands commands, std::string& path, Words& words) {
  while (!words.empty() && !words.front().starts_with('-') && words.front() != "help") {
    const std::string longer = joined(path, words.front());
    const auto found =
        std::ranges::find_if(commands, [&](const auto& entry) { return is_under(entry, longer); });
    if (found == commands.end()) {
      throw UsageError(fmt::format("there is no command '{}'{}", longer,
                                   io::did_you_mean(guess_paths(commands, path, words))));
    }
    path = longer;
    words = words.subspan(1);
    if (full_name(*found) == path) {
      return &*found;
    }
  }
  return nullptr;
}

std::string overview(Commands commands, std::string_view path) {
  std::string text = fmt::format("Usage: {} COMMAND [FLAGS] [ARGUMENTS]\n\nCommands:\n", path);
  std::string_view example;
  for (const CommandEntry& entry : commands_under(commands, path)) {
    text += help_entry(full_name(entry).substr(path.size() + 1), entry.summary);
    example = entry.example;
  }
  return fmt::format(
      "{}\nEach command has its own --help. --version prints the version and the build's features.\n\n"
      "Example:\n  {}",
      text, example);
}

}  // namespace headrace::cli
