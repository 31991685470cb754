// SAM and VCF restrict the characters in names and need them to be distinct. FASTA does neither.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "headrace/seq/record.hpp"

namespace headrace::seq {

enum class NameRole : std::uint8_t { query, target };

/// A name for each record. Forbidden characters become `_`, and a repeated name gets `_2`, `_3` and so on.
/// If any name changes, a warning is added to `notes`.
std::vector<std::string> legal_names(std::span<const Record> records, NameRole role,
                                     std::vector<std::string>& notes);

}  // namespace headrace::seq
