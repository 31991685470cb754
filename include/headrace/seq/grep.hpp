// The lines of any text that hold one of many fixed strings, exactly or with errors.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/context.hpp"
#include "headrace/core/stream_report.hpp"

namespace headrace::seq {

/// What a match must cover.
enum class GrepExtent : std::uint8_t {
  any,
  word,  ///< The bytes on both sides of it are not ASCII letters, digits or `_`.
  line,
  /// As `line`, but for a quirk of grep's: the match of a lone pattern is printed with its line's end.
  word_and_line,
};

/// What is printed.
enum class GrepReport : std::uint8_t {
  lines,
  matches,  ///< Each on a line of its own: the leftmost, of those the longest, and so on after it.
  counts,   ///< Of the selected lines, for each file.
  names,    ///< Of the files with a selected line. A file is read no further than that.
  nothing,  ///< The search ends at the first selected line.
};

enum class GrepAlgorithm : std::uint8_t { automatic, wu_manber, filter };

struct GrepOptions {
  /// How many bytes may be inserted, deleted or replaced. A match then has no one start and end, so this
  /// excludes GrepReport::matches.
  int errors = 0;
  bool ignore_case = false;  ///< In ASCII.
  GrepExtent extent = GrepExtent::any;
  bool invert = false;  ///< Selects the lines without a match.
  GrepReport report = GrepReport::lines;

  // What goes before each line of the output, in this order.
  bool file_names = false;
  bool line_numbers = false;  ///< From 1.
  bool byte_offsets = false;  ///< From 0, after decompression.

  GrepAlgorithm algorithm = GrepAlgorithm::automatic;  ///< For a search without errors.
};

/// Both are called on the caller's thread, in the order of the input.
struct GrepCallbacks {
  /// Whole lines of what `LC_ALL=C grep -F -a` prints.
  std::function<void(std::string_view)> print{};
  /// The message for a file that cannot be read to its end, after which the search goes on. Without this,
  /// such a file throws InputError.
  std::function<void(std::string_view)> complain{};
};

struct GrepResult {
  /// With GrepReport::names or nothing, only a file's first counts.
  std::int64_t selected_lines = 0;
  std::int64_t selected_files = 0;
  std::int64_t failed_files = 0;
  StreamReport stream{};
};

/// Searches the files' raw bytes, after decompression. `-` is standard input. No pattern may hold a `\n`, and
/// an empty one matches everywhere. As with grep, no file is opened if the patterns rule out every line.
GrepResult grep(Context& context, std::vector<std::string> patterns,
                std::span<const std::filesystem::path> files, const GrepOptions& options,
                const GrepCallbacks& callbacks);

/// Adds each line of a text to the patterns, byte for byte. The last line need not end in `\n`.
void add_grep_patterns(std::string_view lines, std::vector<std::string>& patterns);

}  // namespace headrace::seq
