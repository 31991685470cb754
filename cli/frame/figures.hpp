// A result's named figures, for `--json`. Commands use this, so that only one file compiles a JSON library.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace headrace::cli {

/// Names and values in the order in which they were added.
class Figures {
 public:
  struct Entry;

  /// Adds a truth value, a number, text, nested figures, a list of numbers, texts or figures, or an
  /// optional of any.
  template <class Value>
  void add(std::string_view name, Value value);

  /// Adds null if there is no value.
  template <class Value>
  void add(std::string_view name, std::optional<Value> value);

  const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
};

struct Figures::Entry {
  std::string name;
  std::variant<std::monostate, bool, std::int64_t, double, std::string, Figures, std::vector<Figures>,
               std::vector<std::int64_t>, std::vector<double>, std::vector<std::string>>
      value;
};

template <class Value>
void Figures::add(std::string_view name, Value value) {
  if constexpr (std::integral<Value> && !std::same_as<Value, bool>) {
    entries_.push_back({.name = std::string(name), .value = static_cast<std::int64_t>(value)});
  } else if constexpr (std::same_as<Value, std::string_view>) {
    entries_.push_back({.name = std::string(name), .value = std::string(value)});
  } else {
    entries_.push_back({.name = std::string(name), .value = std::move(value)});
  }
}

template <class Value>
void Figures::add(std::string_view name, std::optional<Value> value) {
  if (value) {
    add(name, std::move(*value));
  } else {
    add(name, std::monostate());
  }
}

/// One JSON object on one line. A number that is not finite becomes null, and bytes that are not UTF-8 become
/// U+FFFD.
std::string to_json(const Figures& figures);

}  // namespace headrace::cli
