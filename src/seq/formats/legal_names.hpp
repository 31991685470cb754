// SAM and VCF restrict the characters in names and need them to be distinct. FASTA does neither.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "headrace/seq/record.hpp"

namespace headrace::seq {

enum class NameRole : std::uint8_t { query, target };

/// A name for each record. Forbidden characters become `_`, and a repeated name gets `_2`, `_3` and so on.
/// If any name changes, a warning is added to `notes`.
std::vector<std::string> legal_names(std::span<const Record> records, NameRole role,
                                     std::vector<std::string>& notes);

/// The same for names that come one at a time, and are too many to keep. Only targets are made distinct, as a
/// header cannot list one twice. That takes a hash of each.
class StreamedNames {
 public:
  explicit StreamedNames(NameRole role) : role_(role) {}

  /// Valid until the next call.
  std::string_view name_for(std::string_view name);
  void add_note(std::vector<std::string>& notes) const;

 private:
  bool is_new(std::string_view name);
  bool insert(std::uint64_t hash);

  NameRole role_;
  std::vector<std::uint64_t> hashes_;  // By open addressing, where 0 is free.
  std::size_t given_ = 0;
  std::unordered_map<std::string, std::int64_t> repeats_;
  std::string changed_name_;
  std::int64_t changed_ = 0;
  std::string example_;
};

}  // namespace headrace::seq
