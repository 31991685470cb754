#pragma once

#include <nanobind/nanobind.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace headrace::python {

namespace nb = nanobind;

/// The arguments of a public function, by name. A wrong type is a TypeError and a wrong value an InputError,
/// each with the argument's name.
class Keywords {
 public:
  template <class Value>
  using Choices = std::initializer_list<std::pair<std::string_view, Value>>;

  explicit Keywords(nb::dict values) : values_(std::move(values)) {}

  /// Whether it is not None.
  bool has(const char* name) const { return !get(name).is_none(); }
  bool is_text(const char* name) const { return nb::isinstance<nb::str>(get(name)); }

  bool flag(const char* name) const;
  std::int64_t integer(const char* name, std::int64_t least, std::int64_t most) const;
  int count(const char* name, int least) const { return static_cast<int>(integer(name, least, INT32_MAX)); }
  double number(const char* name) const;
  std::optional<double> number_if_given(const char* name) const {
    return has(name) ? std::optional(number(name)) : std::nullopt;
  }
  /// From any sequence of numbers.
  std::vector<double> numbers(const char* name) const;
  std::string text(const char* name) const;
  /// From a `str`, `bytes` or `os.PathLike`.
  std::string path(const char* name) const;

  /// The value of a word, in any letter case.
  template <class Value>
  Value choice(const char* name, Choices<Value> choices) const {
    return choose(name, text(name), choices);
  }

  template <class Value>
  static Value choose(const char* name, std::string_view word, Choices<Value> choices) {
    std::vector<std::string_view> words;
    words.reserve(choices.size());
    for (const auto& choice : choices) {
      words.push_back(choice.first);
    }
    return choices.begin()[place_among(name, word, words)].second;
  }

  static std::size_t place_among(const char* name, std::string_view word,
                                 const std::vector<std::string_view>& words);

 private:
  nb::object get(const char* name) const { return values_[name]; }
  [[noreturn]] void refuse_type(const char* name, std::string_view wanted) const;

  nb::dict values_;
};

}  // namespace headrace::python
