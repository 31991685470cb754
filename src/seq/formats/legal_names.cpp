#include "seq/formats/legal_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <unordered_map>
#include <unordered_set>

#include "headrace/io/line_reader.hpp"
#include "seq/letters.hpp"

namespace headrace::seq {
namespace {

constexpr std::size_t longest_query_name = 254;

// By the SAM specification, 1.2.1 and 1.4, which VCF follows for contigs.
std::string with_legal_characters(std::string name, NameRole role) {
  const std::string_view forbidden = role == NameRole::query ? "@" : "\\,\"'`()[]{}<>";
  std::ranges::replace_if(
      name,
      [forbidden](char character) {
        return character < '!' || character > '~' || is_one_of(character, forbidden);
      },
      '_');
  if (name.empty() || name == "*") {
    return "_";
  }
  if (role == NameRole::query) {
    return name.substr(0, longest_query_name);
  }
  // In VCF, a line that starts with # would be a comment.
  if (is_one_of(name[0], "*=#")) {
    name[0] = '_';
  }
  return name;
}

class NameMaker {
 public:
  // Names that need no change are reserved first, so that they stay with their records.
  NameMaker(std::span<const Record> records, NameRole role) : role_(role) {
    for (const Record& record : records) {
      reserved_.insert(record.name);
    }
  }

  std::string name_for(const Record& record) {
    const std::string stem = with_legal_characters(record.name, role_);
    std::string name = stem;
    while ((name != record.name && reserved_.contains(name)) || !given_.insert(name).second) {
      const std::string suffix = fmt::format("_{}", ++repeats_[stem] + 1);
      name = (role_ == NameRole::query ? stem.substr(0, longest_query_name - suffix.size()) : stem) + suffix;
    }
    return name;
  }

 private:
  NameRole role_;
  std::unordered_set<std::string_view> reserved_;
  std::unordered_set<std::string> given_;
  std::unordered_map<std::string, std::int64_t> repeats_;
};

}  // namespace

std::vector<std::string> legal_names(std::span<const Record> records, NameRole role,
                                     std::vector<std::string>& notes) {
  NameMaker maker(records, role);
  std::vector<std::string> names;
  std::string example;
  std::int64_t changed = 0;
  for (const Record& record : records) {
    names.push_back(maker.name_for(record));
    if (names.back() != record.name && changed++ == 0) {
      example = fmt::format("{} is written as {}", io::quote(record.name), io::quote(names.back()));
    }
  }
  if (changed > 0) {
    notes.push_back(fmt::format("changed {} {} name{} repeated or not allowed in this format: {}", changed,
                                role == NameRole::query ? "query" : "target",
                                changed == 1 ? " that is" : "s that are", example));
  }
  return names;
}

}  // namespace headrace::seq
