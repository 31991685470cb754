#include "headrace/seq/grep.hpp"

#include <fmt/core.h>

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "frame/session.hpp"
#include "frame/text.hpp"
#include "seq/lines.hpp"
#include "seq/seq.hpp"

namespace headrace::python {
namespace {

using Paths = std::vector<std::filesystem::path>;
using seq::GrepReport;

GrepReport report_of(const Keywords& keywords) {
  if (keywords.flag("files_with_matches")) {
    return GrepReport::names;
  }
  if (keywords.flag("count")) {
    return GrepReport::counts;
  }
  return keywords.flag("only_matching") ? GrepReport::matches : GrepReport::lines;
}

seq::GrepOptions options_of(const Keywords& keywords) {
  using seq::GrepAlgorithm;
  using seq::GrepExtent;
  const GrepExtent within_line = keywords.flag("word_regexp") ? GrepExtent::word : GrepExtent::any;
  const GrepReport report = report_of(keywords);
  const bool has_places = report == GrepReport::lines || report == GrepReport::matches;
  return {.errors = keywords.count("errors", 0),
          .ignore_case = keywords.flag("ignore_case"),
          .extent = keywords.flag("line_regexp") ? GrepExtent::line : within_line,
          .invert = keywords.flag("invert_match"),
          .report = report,
          .file_names = true,
          .line_numbers = has_places,
          .byte_offsets = has_places,
          .algorithm = keywords.choice<GrepAlgorithm>("algorithm", {{"auto", GrepAlgorithm::automatic},
                                                                    {"wu-manber", GrepAlgorithm::wu_manber},
                                                                    {"filter", GrepAlgorithm::filter}})};
}

template <class Text>
std::vector<Text> texts_of(const nb::list& list) {
  std::vector<Text> texts;
  texts.reserve(list.size());
  for (const nb::handle text : list) {
    texts.emplace_back(text_of(text));
  }
  return texts;
}

/// Turns printed lines into rows.
class LineRows {
 public:
  LineRows(const Paths& files, GrepReport report, Table& table)
      : files_(&files),
        report_(report),
        separator_(report == GrepReport::names ? '\n' : ':'),
        table_(&table) {
    check_names();
    table.add_columns(Table::Kind::text, {"file"});
    if (report == GrepReport::counts) {
      table.add_columns(Table::Kind::integer, {"count"});
    } else if (report != GrepReport::names) {
      table.add_columns(Table::Kind::integer, {"line_number", "byte_offset"});
      table.add_columns(Table::Kind::text, {"text"});
    }
  }

  void add(std::string_view text) {
    while (!text.empty()) {
      table_->add({take_name(text)});
      if (report_ == GrepReport::counts) {
        table_->add({number_in(take_first(text, '\n'))});
      } else if (report_ != GrepReport::names) {
        table_->add(
            {number_in(take_first(text, ':')), number_in(take_first(text, ':')), take_first(text, '\n')});
      }
    }
  }

 private:
  /// A line of `a:1` could pass for line 1 of `a`.
  void check_names() const {
    std::unordered_set<std::string_view> names;
    for (const std::filesystem::path& file : *files_) {
      names.insert(file.native());
    }
    for (const std::string_view name : names) {
      for (std::size_t end = name.find(separator_); end < name.size(); end = name.find(separator_, end + 1)) {
        if (names.contains(name.substr(0, end))) {
          throw InputError(
              fmt::format("the lines of {} and of {} cannot be told apart: search them in two calls",
                          name.substr(0, end), name));
        }
      }
    }
  }

  /// Files come in their order.
  std::string_view take_name(std::string_view& text) {
    for (;; ++file_) {
      const std::string_view name = files_->at(file_).native();
      if (text.starts_with(name) && text.substr(name.size()).starts_with(separator_)) {
        text.remove_prefix(name.size() + 1);
        return name;
      }
    }
  }

  const Paths* files_;
  GrepReport report_;
  char separator_;
  Table* table_;
  std::size_t file_ = 0;
};

}  // namespace

Table seq_grep(const nb::list& patterns, const nb::list& pattern_files, const nb::list& files,
               nb::dict arguments) {
  const Keywords keywords(std::move(arguments));
  const seq::GrepOptions options = options_of(keywords);
  std::vector<std::string> all_patterns = texts_of<std::string>(patterns);
  const Paths pattern_paths = texts_of<std::filesystem::path>(pattern_files);
  const Paths paths = texts_of<std::filesystem::path>(files);

  Table table;
  Session(keywords).run(Session::unknown_seconds, [&](Context& context) {
    const seq::Adviser adviser = adviser_for(context, table);
    for (const std::filesystem::path& path : pattern_paths) {
      seq::read_grep_patterns(io::Input(path, adviser.cancellation), all_patterns, adviser);
    }
    LineRows rows(paths, options.report, table);
    const seq::GrepCallbacks callbacks{.print = [&](std::string_view text) { rows.add(text); }};
    table.device = seq::grep(context, std::move(all_patterns), paths, options, callbacks).stream.device;
  });
  return table;
}

}  // namespace headrace::python
