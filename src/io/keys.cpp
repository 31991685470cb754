#include "headrace/io/keys.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>

#include "headrace/core/error.hpp"
#include "headrace/io/line_reader.hpp"
#include "headrace/io/nearest.hpp"
#include "headrace/io/text.hpp"

namespace headrace::io {
namespace {

using Kind = Keys::Value::Kind;

std::optional<std::vector<double>> numbers_in(const toml::node& node) {
  if (!node.is_array()) {
    return std::nullopt;
  }
  std::vector<double> numbers;
  for (const toml::node& element : *node.as_array()) {
    if (!element.is_number() || !std::isfinite(element.value_or(HUGE_VAL))) {
      return std::nullopt;
    }
    numbers.push_back(*element.value<double>());
  }
  return numbers;
}

Keys::Value value_of(const toml::node& node) {
  if (node.is_number() && std::isfinite(node.value_or(HUGE_VAL))) {
    return {Kind::number, {}, {{*node.value<double>()}}};
  }
  if (node.is_string()) {
    return {Kind::text, node.as_string()->get()};
  }
  if (const auto numbers = numbers_in(node)) {
    return {Kind::numbers, {}, {*numbers}};
  }
  if (!node.is_array()) {
    return {};
  }
  Keys::Value value{Kind::lists};
  for (const toml::node& element : *node.as_array()) {
    const auto numbers = numbers_in(element);
    if (!numbers) {
      return {};
    }
    value.lists.push_back(*numbers);
  }
  return value;
}

void flatten(const toml::node& node, const std::string& path, bool has_lines,
             std::map<std::string, Keys::Value>& values) {
  if (const toml::table* const table = node.as_table()) {
    for (const auto& [key, part] : *table) {
      flatten(part, (path.empty() ? "" : path + ".") + std::string(key.str()), has_lines, values);
    }
  } else if (node.is_array_of_tables()) {
    for (int number = 0; const toml::node& part : *node.as_array()) {
      flatten(part, fmt::format("{}.{}", path, ++number), has_lines, values);
    }
  } else {
    (values[path] = value_of(node)).line = has_lines ? static_cast<int>(node.source().begin.line) : 0;
  }
}

}  // namespace

Keys::Keys(std::string_view text, std::string name, const std::vector<std::string>& settings)
    : name_(std::move(name)) {
  try {
    flatten(toml::parse(text), "", true, values_);
  } catch (const toml::parse_error& error) {
    throw InputError(
        fmt::format("{}:{}: it is not TOML: {}", name_, error.source().begin.line, error.description()));
  }
  for (const std::string& setting : settings) {
    apply(setting);
  }
}

void Keys::apply(const std::string& setting) {
  const std::size_t sign = setting.find('=');
  const std::string key(trim(std::string_view(setting).substr(0, sign)));
  if (sign == std::string::npos || key.empty()) {
    throw InputError(fmt::format("the setting {} must be key=value, such as time.end=10", quote(setting)));
  }
  const std::string value(trim(std::string_view(setting).substr(sign + 1)));
  std::erase_if(values_,
                [&](const auto& entry) { return entry.first == key || entry.first.starts_with(key + "."); });
  // A shell takes the quotes off a word, and people leave the brackets off a list.
  for (const std::string& written : {value, "[" + value + "]"}) {
    try {
      const toml::table table = toml::parse("value = " + written);
      return flatten(*table.get("value"), key, false, values_);
    } catch (const toml::parse_error&) {  // NOLINT(bugprone-empty-catch): the next form is tried
    }
  }
  const std::optional<double> number = to_number<double>(value);
  values_[key] = number ? Value{Kind::number, {}, {{*number}}} : Value{Kind::text, value};
}

void Keys::fail(const std::string& key, std::string_view cause) const {
  const auto found = values_.lower_bound(key);
  const bool is_there = found != values_.end() && found->first.starts_with(key);
  throw InputError(fmt::format("{}: {} {}",
                               !is_there                ? name_
                               : found->second.line > 0 ? fmt::format("{}:{}", name_, found->second.line)
                                                        : "in the settings",
                               key, cause));
}

bool Keys::has_table(const std::string& path) const {
  const auto found = values_.lower_bound(path + ".");
  return found != values_.end() && found->first.starts_with(path + ".");
}

bool Keys::has_text(const std::string& key) const {
  return values_.contains(key) && values_.at(key).kind == Kind::text;
}

bool Keys::is_setting(const std::string& key) const {
  return values_.contains(key) && values_.at(key).line == 0;
}

const Keys::Value* Keys::find(const std::string& key, Kind kind, std::string_view wanted) const {
  const auto found = values_.find(key);
  if (found != values_.end() ? found->second.kind != kind : has_table(key)) {
    fail(key, fmt::format("must be {}", wanted));
  }
  return found == values_.end() ? nullptr : &found->second;
}

std::optional<double> Keys::number(const std::string& key) const {
  const Value* const value = find(key, Kind::number, "a finite number");
  return value != nullptr ? std::optional(value->lists[0][0]) : std::nullopt;
}

std::optional<std::string> Keys::text(const std::string& key) const {
  const Value* const value = find(key, Kind::text, "text in quotes");
  return value != nullptr ? std::optional(value->text) : std::nullopt;
}

std::optional<std::string> Keys::as_text(const std::string& key) const {
  const auto found = values_.find(key);
  if (found != values_.end() && (found->second.kind == Kind::number || found->second.kind == Kind::numbers)) {
    return fmt::format("{}", fmt::join(found->second.lists[0], ","));
  }
  const Value* const value = find(key, Kind::text, "a number, or text in quotes");
  return value != nullptr ? std::optional(value->text) : std::nullopt;
}

std::optional<int> Keys::word(const std::string& key, const std::vector<std::string>& words) const {
  const std::optional<std::string> given = text(key);
  if (!given) {
    return std::nullopt;
  }
  const auto found = std::ranges::find(words, lower_case(*given));
  if (found == words.end()) {
    fail(key, fmt::format("is {}, and must be one of {}", quote(*given), fmt::join(words, ", ")));
  }
  return static_cast<int>(found - words.begin());
}

std::optional<std::vector<double>> Keys::numbers(const std::string& key) const {
  const Value* const value = find(key, Kind::numbers, "a list of finite numbers, such as [1, 2]");
  return value != nullptr ? std::optional(value->lists[0]) : std::nullopt;
}

std::vector<std::vector<double>> Keys::lists(const std::string& key) const {
  if (const auto found = values_.find(key);
      found != values_.end() && found->second.kind == Kind::numbers && found->second.lists[0].empty()) {
    return {};
  }
  const Value* const value = find(key, Kind::lists, "a list of points, such as [[0.5, 0.5]]");
  return value != nullptr ? value->lists : std::vector<std::vector<double>>();
}

void Keys::allow_only(const std::string& table, const std::vector<std::string>& names) const {
  const std::string start = table.empty() ? "" : table + ".";
  for (auto entry = values_.lower_bound(start); entry != values_.end() && entry->first.starts_with(start);
       ++entry) {
    const std::string rest = entry->first.substr(start.size());
    if (std::ranges::any_of(
            names, [&](const std::string& name) { return rest == name || rest.starts_with(name + "."); })) {
      continue;
    }
    // A key may be right but for its table, or be in a table that is misspelt.
    const std::string last = fmt::format(".{}", rest.substr(rest.rfind('.') + 1));
    std::vector<std::string> guesses;
    std::ranges::copy_if(names, std::back_inserter(guesses),
                         [&](const std::string& name) { return name.ends_with(last); });
    for (const std::string& word : {rest, rest.substr(0, rest.find('.'))}) {
      guesses = guesses.empty() ? nearest(word, names) : guesses;
    }
    fail(entry->first,
         "is not a key" + (guesses.empty() ? fmt::format("; here there are {}", fmt::join(names, ", "))
                                           : did_you_mean(guesses)));
  }
}

}  // namespace headrace::io
