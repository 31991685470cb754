#pragma once

#include <cstdint>
#include <string_view>

#include "headrace/seq/record.hpp"

namespace headrace::seq {

/// A record that someone else owns.
struct RecordView {
  RecordView() = default;
  RecordView(const Record& record) : name(record.name), letters(record.letters), quality(record.quality) {}

  std::int64_t length() const { return static_cast<std::int64_t>(letters.size()); }

  std::string_view name;
  std::string_view letters;
  std::string_view quality;
};

}  // namespace headrace::seq
