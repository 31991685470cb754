// What a command accepts, as plain data: the parser, the help text and completion are all made from it.
#pragma once

#include <concepts>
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
class Setter {
 public:
  Setter() = default;
  template <std::invocable<std::string_view> Set>
  Setter(Set set, std::vector<std::string> choices = {})
      : set_(std::move(set)), choices_(std::move(choices)) {}

  void operator()(std::string_view text) const { set_(text); }

  /// Words that it takes, for completion and for a guess after a mistake. It may take others too.
  const std::vector<std::string>& choices() const { return choices_; }

 private:
  std::function<void(std::string_view)> set_;
  std::vector<std::string> choices_;
};

struct Flag {
  std::string name;     ///< Such as `--output`.
  char letter = 0;      ///< Its short form, if it has one.
  std::string alias{};  ///< Another program's spelling of it, such as `-txe`.
  /// What the help calls its value. Empty for a toggle. One that ends in `,...` is a list, and one that ends
  /// in `FILE` may be a file as well as one of its choices. One with a blank, such as `W H`, takes two words,
  /// which `set` gets with a blank between them.
  std::string value{};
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
        if (word == flag.name || (!flag.alias.empty() && word == flag.alias) ||
            (flag.letter != 0 && word == std::string{'-', flag.letter})) {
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

/// Stores what `parse` makes of the text. The names of a `one_of` become the choices.
template <class Target, class Parse>
Setter store(Target& target, Parse parse) {
  const auto set = [&target, parse](std::string_view text) { target = parse(text); };
  if constexpr (requires { parse.names(); }) {
    return {set, parse.names()};
  } else {
    return set;
  }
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
