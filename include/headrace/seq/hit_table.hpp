// A search's hits in BLAST's tabular form. docs/seq/search.md lists the columns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "headrace/seq/search.hpp"

namespace headrace::seq {

class HitTable {
 public:
  using Field = std::variant<std::int64_t, double, std::string>;

  /// Takes what BLAST's `-outfmt` does: `6` or `7`, and then the columns, by default `std`. Form 7 has
  /// comment lines before each query's rows. Throws InputError, listing the columns, for one that is unknown.
  explicit HitTable(std::string_view format = "6");

  /// All that there are, with spaces between them.
  static std::string column_names();

  /// If not, a search may be `score_only`.
  bool needs_alignments() const;
  bool has_comments() const { return comments_; }

  /// Those that were chosen, in order.
  std::vector<std::string_view> names() const;
  /// The value in one of them, not rounded. A column has one type for all hits, and a missing E-value is NaN.
  Field field(std::size_t place, const Hit& hit, Alphabet alphabet) const;

  /// Adds the hit's line. The alphabet is that of the scoring.
  void append_row(const Hit& hit, Alphabet alphabet, std::string& text) const;
  /// Adds what form 7 has before a query's rows.
  void append_comments(const Record& query, std::string_view database, std::int64_t hits,
                       std::string& text) const;

 private:
  bool comments_ = false;
  std::vector<std::size_t> columns_;
};

}  // namespace headrace::seq
