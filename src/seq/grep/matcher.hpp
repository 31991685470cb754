#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/seq/grep.hpp"
#include "seq/grep/lines.hpp"
#include "seq/match/engine.hpp"

namespace headrace::seq::grepping {

/// Says what counts as a match. All workers share one. Its texts are whole lines, each ended by `\n`.
///
/// A pattern is trivial if it is no longer than the errors, as the empty one always is. It then occurs
/// everywhere, so it is kept from the engine.
class Matcher {
 public:
  Matcher(std::vector<std::string> patterns, const GrepOptions& options);

  /// Null if it would have no patterns, or nothing to add to the trivial ones.
  const match::Engine* engine() const { return engine_.get(); }
  std::int64_t length_of(std::int32_t pattern) const { return std::ssize(patterns_[pattern]); }

  /// Whether the engine's occurrence that ends here covers a word or a line, if it must.
  bool accepts(std::string_view text, std::int64_t end, std::int32_t pattern) const {
    return extent_ == GrepExtent::any || covers_enough(text, end, patterns_[pattern]);
  }

  /// The same without errors, for a match that begins where another was printed to its end. With several
  /// patterns grep does not look back from there, so that `-o -w -e a -e -b` finds both in `a-b`.
  bool accepts_as_sequel(std::string_view text, std::int64_t end) const {
    return has_several_patterns() && is_border(text[end]);
  }

  bool has_several_patterns() const { return patterns_.size() + trivial_.size() > 1; }
  bool has_trivial_patterns() const { return !trivial_.empty(); }
  bool matches_every_line() const { return has_trivial_patterns() && extent_ == GrepExtent::any; }
  /// The line includes its `\n`.
  bool matches_trivially(std::string_view text, Span line) const;

 private:
  bool is_border(char byte) const;
  bool may_start_at(std::string_view text, std::int64_t start) const;
  bool covers_enough(std::string_view text, std::int64_t end, std::string_view pattern) const;
  bool starts_well_with_errors(std::string_view text, std::int64_t end, std::string_view pattern) const;

  int errors_;
  bool ignore_case_;
  GrepExtent extent_;
  std::vector<std::string> patterns_;
  std::vector<std::string> trivial_;
  std::unique_ptr<match::Engine> engine_;
};

}  // namespace headrace::seq::grepping
