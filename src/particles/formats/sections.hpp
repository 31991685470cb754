#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "headrace/io/line_reader.hpp"

namespace headrace::particles {

/// The `%FLAG` sections of an AMBER topology, whose fields have fixed widths. A getter throws InputError
/// unless the section is there and has `count` sound values.
class Sections {
 public:
  explicit Sections(io::LineReader& lines);

  std::vector<std::string> flags() const;
  bool has(const std::string& flag) const { return sections_.contains(flag); }
  std::int64_t size(const std::string& flag) const { return std::ssize(find(flag, -1).fields); }

  std::vector<std::string> texts(const std::string& flag, std::int64_t count) const {
    return find(flag, count).fields;
  }
  std::vector<double> numbers(const std::string& flag, std::int64_t count) const;
  std::vector<int> wholes(const std::string& flag, std::int64_t count, std::int64_t least,
                          std::int64_t most) const;

  /// `field` tells the line.
  [[noreturn]] void fail(const std::string& flag, std::string_view cause, std::size_t field = 0) const;

 private:
  struct Section {
    std::size_t width = 0;
    std::vector<std::string> fields{};
    std::vector<std::int64_t> lines{};  ///< Of each field, and then of the flag or the last.
  };

  const Section& find(const std::string& flag, std::int64_t count) const;

  std::string name_;
  std::map<std::string, Section> sections_;
};

}  // namespace headrace::particles
