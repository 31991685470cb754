// The flags that the jobs on tables share.
#pragma once

#include "frame/files.hpp"
#include "frame/values.hpp"
#include "headrace/mining/table.hpp"

namespace headrace::cli {

class TableFlags {
 public:
  static Argument argument(std::filesystem::path& path, std::string name, Arity arity = Arity::one);
  FlagGroup group(bool takes_pairwise = false);

  /// Passes on the reader's warnings.
  static mining::Table read(Invocation& invocation, const std::filesystem::path& path,
                            const mining::TableOptions& options);
  /// Also standardises it, if that was asked for: each table by the first one's columns.
  mining::Table read(Invocation& invocation, const std::filesystem::path& path);

  mining::TableOptions options;
  bool standardizes = false;
  std::optional<mining::Scaling> scaling;
};

/// One word for each row of a table: its column of labels, or the lines of a file, which has the dropped rows
/// too.
class RowWords {
 public:
  Flag flag(std::string name, std::string help);
  bool is_given() const { return !source_.empty(); }
  /// Empty for a column.
  std::filesystem::path file() const;
  /// Call it before the table is read.
  void prepare(mining::TableOptions& options) const;
  std::vector<std::string> of(Invocation& invocation, const mining::Table& table) const;

 private:
  std::string source_;
};

/// Columns go by their order, so this refuses the same names in another order, and warns of other names.
void compare_columns(Invocation& invocation, const mining::Table& table, const mining::Table& other,
                     std::string_view others);

Flag columns_flag(std::vector<std::string>& columns, std::string help, std::string by_default);
Flag header_flag(std::optional<bool>& has_header);
Flag count_flag(std::int64_t& count, std::string help, std::string by_default);
Flag seed_flag(std::optional<std::uint64_t>& seed);
/// The one that was given, or else a new one, which is told.
std::uint64_t seed_for(Invocation& invocation, std::optional<std::uint64_t> given);

inline int parse_positive(std::string_view text) {
  return parse_count(text, INT32_MAX);
}
inline int parse_natural(std::string_view text) {
  return parse_whole_number(text, 0, INT32_MAX);
}

}  // namespace headrace::cli
