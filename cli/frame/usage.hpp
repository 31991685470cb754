// What a command accepts, as plain data: the parser and the help text are both made from it.
#pragma once

#include <cstdint>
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

/// How many words an argument takes. One that repeats must be the last, and its `set` gets each in turn.
enum class Arity : std::uint8_t { one, optional, one_or_more, any };

struct Argument {
  std::string name;
  std::string help;
  Setter set;
  Arity arity = Arity::one;

  bool required() const { return arity == Arity::one || arity == Arity::one_or_more; }
  bool repeats() const { return arity == Arity::one_or_more || arity == Arity::any; }
};

struct Usage {
  std::string description;
  std::vector<Argument> arguments{};  ///< They take the words in turn.
  std::vector<FlagGroup> groups{};
  std::vector<std::string> examples{};

  /// The first flag that is written so, such as `-o` or `--output`, or null. A command's own flags come
  /// before the frame's, and so win.
  const Flag* find(std::string_view word) const {
    for (const FlagGroup& group : groups) {
      for (const Flag& flag : group.flags) {
        if (word == flag.name || (flag.letter != 0 && word == std::string{'-', flag.letter})) {
          return &flag;
        }
      }
    }
    return nullptr;
  }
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

/// Adds each text to a list of strings or paths, and refuses an empty one as `store` does.
template <class Target>
Setter append(std::vector<Target>& list) {
  return [&list](std::string_view text) { store(list.emplace_back())(text); };
}

/// Sets a toggle's variable.
inline Setter enable(bool& target) {
  return [&target](std::string_view) { target = true; };
}

}  // namespace headrace::cli
