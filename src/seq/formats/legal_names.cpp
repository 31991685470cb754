#include "seq/formats/legal_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "headrace/io/line_reader.hpp"
#include "seq/letters.hpp"

namespace headrace::seq {
namespace {

constexpr std::size_t longest_query_name = 254;

// By the SAM specification, 1.2.1 and 1.4, which VCF follows for contigs.
constexpr std::array<bool, 256> allowed_but(std::string_view forbidden) {
  std::array<bool, 256> allowed{};
  for (char character = '!'; character <= '~'; ++character) {
    allowed[character] = !is_one_of(character, forbidden);
  }
  return allowed;
}

bool is_allowed(char character, NameRole role) {
  static constexpr std::array<bool, 256> in_queries = allowed_but("@");
  static constexpr std::array<bool, 256> in_targets = allowed_but("\\,\"'`()[]{}<>");
  return (role == NameRole::query ? in_queries : in_targets)[static_cast<unsigned char>(character)];
}

/// True of most names, and only of those that `with_legal_characters` keeps.
bool is_plainly_legal(std::string_view name, NameRole role) {
  return !name.empty() && name.size() <= longest_query_name && !is_one_of(name[0], "*=#") &&
         std::ranges::all_of(name, [role](char character) { return is_allowed(character, role); });
}

std::string with_legal_characters(std::string name, NameRole role) {
  std::ranges::replace_if(name, [role](char character) { return !is_allowed(character, role); }, '_');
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

std::string describe_change(std::string_view name, std::string_view written) {
  return fmt::format("{} is written as {}", io::quote(name), io::quote(written));
}

void note_changes(std::int64_t changed, NameRole role, std::string_view example,
                  std::vector<std::string>& notes) {
  if (changed > 0) {
    notes.push_back(fmt::format("changed {} {} name{} repeated or not allowed in this format: {}", changed,
                                role == NameRole::query ? "query" : "target",
                                changed == 1 ? " that is" : "s that are", example));
  }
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
      example = describe_change(record.name, names.back());
    }
  }
  note_changes(changed, role, example, notes);
  return names;
}

std::string_view StreamedNames::name_for(std::string_view name) {
  if (is_plainly_legal(name, role_) && is_new(name)) {
    return name;
  }
  const std::string stem = with_legal_characters(std::string(name), role_);
  changed_name_ = stem;
  while (!is_new(changed_name_)) {
    changed_name_ = fmt::format("{}_{}", stem, ++repeats_[stem] + 1);
  }
  if (changed_name_ != name && changed_++ == 0) {
    example_ = describe_change(name, changed_name_);
  }
  return changed_name_;
}

void StreamedNames::add_note(std::vector<std::string>& notes) const {
  note_changes(changed_, role_, example_, notes);
}

// Should two names share a hash, the second gets a suffix that it does not need, and the warning says so.
bool StreamedNames::is_new(std::string_view name) {
  if (role_ == NameRole::query) {
    return true;
  }
  if (4 * given_ >= 3 * hashes_.size()) {
    const std::size_t size = std::max<std::size_t>(2 * hashes_.size(), 1024);
    for (const std::uint64_t hash : std::exchange(hashes_, std::vector<std::uint64_t>(size))) {
      if (hash != 0) {
        insert(hash);
      }
    }
  }
  const bool inserted = insert(std::max<std::uint64_t>(std::hash<std::string_view>()(name), 1));
  given_ += inserted ? 1 : 0;
  return inserted;
}

bool StreamedNames::insert(std::uint64_t hash) {
  for (std::size_t index = hash;; ++index) {
    std::uint64_t& slot = hashes_[index & (hashes_.size() - 1)];
    if (slot == 0 || slot == hash) {
      return std::exchange(slot, hash) == 0;
    }
  }
}

}  // namespace headrace::seq
