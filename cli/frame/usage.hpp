// What a command accepts, as plain data: the parser and the help text are both made from it.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "headrace/core/error.hpp"

namespace headrace::cli {

/// The command line itself is wrong, so the message should point to `--help`.
class UsageError : public InputError {
 public:
  using InputError::InputError;
};

/// Stores a flag's value. It throws InputError for a bad one, and the parser adds the flag's name.
using Setter = std::function<void(std::string_view)>;

struct Flag {
  std::string name;     ///< Such as `--output`.
  char letter = 0;      ///< Its short form, if it has one.
  std::string value{};  ///< What the help calls its value. Empty for a toggle.
  std::string help{};
  std::string by_default{};  ///< What holds without the flag. Every flag with a value must say.
  bool repeats = false;      ///< `set` gets each of its values in turn, and not only the last.
  Setter set{};
};

struct FlagGroup {
  std::string title;
  std::vector<Flag> flags;
  std::string note{};  ///< A paragraph after the flags.
};

struct Argument {
  std::string name;
  std::string help;
  Setter set;
};

struct Usage {
  std::string description;
  std::vector<Argument> arguments{};  ///< All are required.
  std::vector<FlagGroup> groups{};
  std::vector<std::string> examples{};
};

/// Stores the text as it is, in a string or a path. Empty text is refused: it is usually an unset shell
/// variable.
template <class Target>
Setter store(Target& target) {
  return [&target](std::string_view text) {
    if (text.empty()) {
      throw InputError("the value is empty");
    }
    target = text;
  };
}

/// Stores what `parse` makes of the text.
template <class Target, class Parse>
Setter store(Target& target, Parse parse) {
  return [&target, parse](std::string_view text) { target = parse(text); };
}

/// Sets a toggle's variable.
inline Setter enable(bool& target) {
  return [&target](std::string_view) { target = true; };
}

}  // namespace headrace::cli
