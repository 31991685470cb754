#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "headrace/seq/record.hpp"

namespace headrace::seq {

/// A part of one record, 0-based and half-open.
struct Region {
  std::size_t record = 0;  ///< Its index.
  std::int64_t begin = 0;
  std::int64_t end = 0;

  bool operator==(const Region&) const = default;
};

/// Finds `NAME:START-END` (1-based and inclusive), `NAME:START-`, `NAME:START`, `NAME:-END` or `NAME`.
/// Numbers may have commas. A name may have colons; where that is ambiguous it goes in braces, as in
/// samtools: `{NAME}:START-END`. Throws InputError if no record or several have the name, or if the range is
/// not within the record.
Region find_region(std::string_view text, std::span<const Record> records);

}  // namespace headrace::seq
