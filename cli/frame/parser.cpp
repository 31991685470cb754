#include "frame/parser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

namespace headrace::cli {
namespace {

using Words = std::span<const std::string_view>;

struct GivenFlag {
  const Flag* flag = nullptr;
  std::string_view value;
};

struct CommandLine {
  Request request = Request::run;
  std::vector<std::string_view> arguments;
  std::vector<GivenFlag> flags;
  std::vector<std::string> mistakes;  // Not thrown at once, since a later --help is still answered.
};

// Sorts the words into flags and arguments.
class Splitter {
 public:
  Splitter(const Usage& usage, Words words) : usage_(&usage), words_(words) {}

  CommandLine split() {
    bool flags_ended = false;
    while (!words_.empty()) {
      const std::string_view word = next_word();
      if (flags_ended || word.size() < 2 || !word.starts_with('-')) {
        line_.arguments.push_back(word);
      } else if (word == "--") {
        flags_ended = true;
      } else if (word.starts_with("--")) {
        take_long_flag(word);
      } else {
        take_letters(word.substr(1));
      }
    }
    return line_;
  }

 private:
  std::string_view next_word() {
    const std::string_view word = words_.front();
    words_ = words_.subspan(1);
    return word;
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
    } else if (flag->value.empty() || joined_value) {
      line_.flags.push_back({flag, joined_value.value_or("")});
    } else if (words_.empty()) {
      line_.mistakes.push_back(name + " needs a value");
    } else {
      line_.flags.push_back({flag, next_word()});
    }
  }

  void take_undeclared(const std::string& name) {
    if (name == "--help" || name == "-h") {
      line_.request = Request::help;
    } else if (name == "--version") {
      line_.request = Request::version;
    } else {
      line_.mistakes.push_back("unknown flag " + name);
    }
  }

  const Usage* usage_;
  Words words_;
  CommandLine line_;
};

void call(const Setter& set, const std::string& name, std::string_view value) {
  try {
    set(value);
  } catch (const InputError& error) {
    throw UsageError(name + ": " + error.what());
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

void set_flags(const std::vector<GivenFlag>& flags) {
  for (auto given = flags.begin(); given != flags.end(); ++given) {
    const Flag* flag = given->flag;
    if (flag->repeats || std::ranges::find(given + 1, flags.end(), flag, &GivenFlag::flag) == flags.end()) {
      call(flag->set, flag->name, given->value);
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

}  // namespace headrace::cli
