#include "frame/parser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

#include "frame/values.hpp"
#include "headrace/io/nearest.hpp"

namespace headrace::cli {
namespace {

using Words = std::span<const std::string_view>;

struct GivenFlag {
  const Flag* flag = nullptr;
  std::string_view value;
  std::optional<std::string_view> second_value{};
};

struct CommandLine {
  Request request = Request::run;
  std::vector<std::string_view> arguments;
  std::vector<GivenFlag> flags;
  std::vector<std::string> mistakes;  // Not thrown at once, since a later --help is still answered.
  bool flags_ended = false;
  const Flag* lacks_value = nullptr;
};

std::vector<std::string> flag_names(const Usage& usage) {
  std::vector<std::string> names{"--help", "--version"};
  for (const FlagGroup& group : usage.groups) {
    std::ranges::transform(group.flags, std::back_inserter(names), &Flag::name);
  }
  return names;
}

// Sorts the words into flags and arguments.
class Splitter {
 public:
  Splitter(const Usage& usage, Words words) : usage_(&usage), words_(words) {}

  CommandLine split() {
    while (!words_.empty()) {
      const std::string_view word = next_word();
      if (line_.flags_ended || word.size() < 2 || !word.starts_with('-')) {
        line_.arguments.push_back(word);
      } else if (word == "--") {
        line_.flags_ended = true;
      } else if (word.starts_with("--") || (word.size() > 2 && usage_->find(word) != nullptr)) {
        take_long_flag(word);
      } else {
        take_letters(word.substr(1));
      }
    }
    return line_;
  }

 private:
  std::string_view next_word() {
    word_ = words_.front();
    words_ = words_.subspan(1);
    return word_;
  }

  void take_long_flag(std::string_view word) {
    const std::size_t equals = word.find('=');
    const std::string name(word.substr(0, equals));
    take(name, equals == std::string_view::npos ? std::nullopt : std::optional(word.substr(equals + 1)));
  }

  void take_letters(std::string_view letters) {
    while (!letters.empty()) {
      const std::string name{'-', letters.front()};
      letters.remove_prefix(1);
      const Flag* flag = usage_->find(name);
      if (flag != nullptr && !flag->value.empty() && !letters.empty()) {
        take(name, letters);
        return;
      }
      take(name, std::nullopt);
    }
  }

  void take(const std::string& name, std::optional<std::string_view> joined_value) {
    const Flag* flag = usage_->find(name);
    if (flag == nullptr) {
      take_undeclared(name);
    } else if (flag->value.empty() && joined_value) {
      line_.mistakes.push_back(name + " takes no value");
    } else if (flag->value.find(' ') != std::string::npos) {
      take_pair(name, *flag, joined_value);
    } else if (flag->value.empty() || joined_value) {
      line_.flags.push_back({flag, joined_value.value_or("")});
    } else if (words_.empty()) {
      line_.mistakes.push_back(name + " needs a value");
      line_.lacks_value = flag;
    } else {
      line_.flags.push_back({flag, next_word()});
    }
  }

  void take_pair(const std::string& name, const Flag& flag, std::optional<std::string_view> joined_value) {
    if (words_.size() < (joined_value ? 1 : 2)) {
      line_.mistakes.push_back(fmt::format("{} needs two values: {}", name, flag.value));
      line_.lacks_value = &flag;
      return;
    }
    const std::string_view first = joined_value ? *joined_value : next_word();
    line_.flags.push_back({&flag, first, next_word()});
  }

  void take_undeclared(const std::string& name) {
    if (name == "--help" || name == "-h") {
      line_.request = Request::help;
    } else if (name == "--version") {
      line_.request = Request::version;
    } else {
      // The whole word, since it may be a long flag with one dash.
      const std::string_view typed = word_.substr(0, word_.find('='));
      line_.mistakes.push_back("unknown flag " + name +
                               io::did_you_mean(io::nearest(typed, flag_names(*usage_))));
    }
  }

  const Usage* usage_;
  Words words_;
  std::string_view word_;  // The one that was taken last.
  CommandLine line_;
};

// For the first item of a list that is none of the choices. Any other value is a list of one.
std::string guess_choice(const Setter& set, std::string_view value) {
  for (const std::string_view item : split_list(value)) {
    if (std::ranges::find(set.choices(), lower_case(item)) == set.choices().end()) {
      return io::did_you_mean(io::nearest(item, set.choices()));
    }
  }
  return "";
}

void call(const Setter& set, const std::string& name, std::string_view value) {
  try {
    set(value);
  } catch (const InputError& error) {
    throw UsageError(name + ": " + error.what() + guess_choice(set, value));
  }
}

// Returns the first required argument that got no word, or null.
const Argument* set_arguments(const Usage& usage, Words words) {
  for (const Argument& argument : usage.arguments) {
    if (words.empty() && argument.required()) {
      return &argument;
    }
    const std::size_t count = argument.repeats() ? words.size() : std::min<std::size_t>(words.size(), 1);
    for (const std::string_view word : words.first(count)) {
      call(argument.set, argument.name, word);
    }
    words = words.subspan(count);
  }
  if (!words.empty()) {
    throw UsageError(fmt::format("unexpected argument '{}'", words.front()));
  }
  return nullptr;
}

const Argument* argument_at(const Usage& usage, std::size_t position) {
  if (position < usage.arguments.size()) {
    return &usage.arguments[position];
  }
  return !usage.arguments.empty() && usage.arguments.back().repeats() ? &usage.arguments.back() : nullptr;
}

void set_flags(const std::vector<GivenFlag>& flags) {
  for (auto given = flags.begin(); given != flags.end(); ++given) {
    const Flag* flag = given->flag;
    if (flag->repeats || std::ranges::find(given + 1, flags.end(), flag, &GivenFlag::flag) == flags.end()) {
      call(flag->set, flag->name,
           given->second_value ? fmt::format("{} {}", given->value, *given->second_value) : given->value);
    }
  }
}

}  // namespace

Request parse(const Usage& usage, Words words) {
  const CommandLine line = Splitter(usage, words).split();
  if (line.request != Request::run) {
    return line.request;
  }
  // An unknown flag is reported first: its value will have been taken for an argument, which explains the
  // rest.
  if (!line.mistakes.empty()) {
    throw UsageError(line.mistakes.front());
  }
  const Argument* missing = set_arguments(usage, line.arguments);
  set_flags(line.flags);
  if (missing != nullptr) {
    throw UsageError(missing->name + " is missing");
  }
  return Request::run;
}

LastWord place_last_word(const Usage& usage, Words words) {
  const std::string_view word = words.back();
  const CommandLine before = Splitter(usage, words.first(words.size() - 1)).split();
  if (before.lacks_value != nullptr) {
    return {.flag = before.lacks_value, .value = word};
  }
  if (before.flags_ended || !word.starts_with('-')) {
    return {.argument = argument_at(usage, before.arguments.size()), .value = word};
  }
  const std::vector<GivenFlag> joined = Splitter(usage, words.last(1)).split().flags;
  if (joined.empty() || joined.back().flag->value.empty()) {
    return {};
  }
  return {.flag = joined.back().flag, .value = joined.back().value};
}

}  // namespace headrace::cli
