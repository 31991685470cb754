// The one file that includes CLI11, which is slow to compile and slower to lint.
#include "frame/parser.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <string>
#include <vector>

namespace headrace::cli {
namespace {

CLI::callback_t call(const Setter& set, const std::string& name) {
  return [&set, &name](const CLI::results_t& values) {
    try {
      for (const std::string& value : values) {
        set(value);
      }
    } catch (const InputError& error) {
      throw UsageError(name + ": " + error.what());
    }
    return true;
  };
}

void add(CLI::App& app, const Flag& flag) {
  const std::string names = flag.letter == 0 ? flag.name : std::string{'-', flag.letter, ','} + flag.name;
  if (flag.value.empty()) {
    app.add_flag_callback(names, [&flag] { flag.set({}); });
  } else {
    app.add_option(names, call(flag.set, flag.name))
        ->type_name(flag.value)
        ->multi_option_policy(flag.repeats ? CLI::MultiOptionPolicy::TakeAll
                                           : CLI::MultiOptionPolicy::TakeLast);
  }
}

void declare(CLI::App& app, const Usage& usage) {
  app.set_version_flag("--version", std::string("version"));
  app.allow_extras();
  for (const Argument& argument : usage.arguments) {
    app.add_option(argument.name, call(argument.set, argument.name));
  }
  for (const FlagGroup& group : usage.groups) {
    for (const Flag& flag : group.flags) {
      add(app, flag);
    }
  }
}

// An unknown flag is reported first: its value will have been taken for an argument, which explains the rest.
void refuse_left_over_words(const CLI::App& app) {
  std::vector<std::string> words = app.remaining();
  std::erase(words, "--");
  for (const std::string& word : words) {
    if (word.size() > 1 && word.starts_with('-')) {
      throw UsageError("unknown flag " + word);
    }
  }
  if (!words.empty()) {
    throw UsageError("unexpected argument '" + words.front() + "'");
  }
}

void require_arguments(const CLI::App& app, const Usage& usage) {
  for (const Argument& argument : usage.arguments) {
    if (app.count(argument.name) == 0) {
      throw UsageError(argument.name + " is missing");
    }
  }
}

}  // namespace

Request parse(const Usage& usage, std::span<const std::string_view> words) {
  CLI::App app;
  declare(app, usage);
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::CallForHelp&) {
    return Request::help;
  } catch (const CLI::CallForVersion&) {
    return Request::version;
  } catch (const CLI::ArgumentMismatch&) {
    // A flag takes whatever word follows it, so only the last word can lack its value.
    throw UsageError(std::string(words.back()) + " needs a value");
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  refuse_left_over_words(app);
  require_arguments(app, usage);
  return Request::run;
}

}  // namespace headrace::cli
