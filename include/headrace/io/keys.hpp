// The keys of a TOML file, behind an interface that is light to compile.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace headrace::io {

/// Keys have their whole paths, such as `fluid.viscosity` or `obstacle.1.radius`. Each getter throws
/// InputError, with the place, for a value of the wrong kind.
class Keys {
 public:
  /// Each setting is `key=value`, and replaces what the text says.
  Keys(std::string_view text, std::string name, const std::vector<std::string>& settings);

  /// Whether any key begins so.
  bool has_table(const std::string& path) const;
  bool has_text(const std::string& key) const;
  bool is_setting(const std::string& key) const;

  std::optional<double> number(const std::string& key) const;
  std::optional<std::string> text(const std::string& key) const;
  /// Text, a number or a list of numbers, as a flag would give it.
  std::optional<std::string> as_text(const std::string& key) const;
  /// The position of the text among the words.
  std::optional<int> word(const std::string& key, const std::vector<std::string>& words) const;
  std::optional<std::vector<double>> numbers(const std::string& key) const;
  std::vector<std::vector<double>> lists(const std::string& key) const;

  /// Throws for the first key that is not among these, with a guess at what was meant.
  void allow_only(const std::string& table, const std::vector<std::string>& names) const;
  [[noreturn]] void fail(const std::string& key, std::string_view cause) const;

  struct Value {
    enum class Kind : std::uint8_t { number, text, numbers, lists, other };

    Kind kind = Kind::other;
    std::string text{};
    std::vector<std::vector<double>> lists{};
    int line = 0;  ///< 0 for a setting.
  };

 private:
  const Value* find(const std::string& key, Value::Kind kind, std::string_view wanted) const;
  void apply(const std::string& setting);

  std::string name_;
  std::map<std::string, Value> values_;
};

}  // namespace headrace::io
