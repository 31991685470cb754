#pragma once

#include <map>
#include <string>
#include <string_view>

namespace headrace::test {

/// The values in a JSON object, by paths such as `seconds/total` or `alignments/0/score`. Only json.cpp has
/// to compile a JSON library.
class Json {
 public:
  /// Throws unless the text is exactly one valid object.
  explicit Json(std::string_view text);

  bool has(const std::string& path) const { return values_.contains(path); }
  /// The value as JSON spells it: `12`, `12.5`, `null`, `"name"`.
  const std::string& operator[](const std::string& path) const;
  double number(const std::string& path) const { return std::stod((*this)[path]); }
  std::string text(const std::string& path) const;

 private:
  std::map<std::string, std::string> values_;
};

}  // namespace headrace::test
