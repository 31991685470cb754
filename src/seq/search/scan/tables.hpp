// The queries and the scoring of a search, in the form that its kernels take.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "seq/search/scorer.hpp"

namespace headrace::seq::scan {

/// There are 27 letters at most, and the padding.
inline constexpr int most_codes = 32;
/// Fills out queries and targets. It scores 0 or less against everything, so it never raises a best score.
inline constexpr std::uint8_t padding_code = 0;

struct QuerySet::Tables {
  Tables(std::span<const std::string_view> queries, Scoring given);

  /// With a scale of 1, so that `align` gives scores in its own units.
  Scoring scoring;
  /// Letters that score alike share a code.
  std::array<std::uint8_t, 256> code_of{};
  int codes = 1;
  /// Indexed by the query's code, and then the target's.
  std::array<std::array<std::int32_t, most_codes>, most_codes> scores{};
  int best_pair = 0;   ///< At least 0.
  int worst_pair = 0;  ///< At most 0.

  std::vector<char> letters;  ///< Of all queries.
  std::vector<std::uint8_t> letter_codes;
  std::vector<std::int64_t> starts{0};

  /// The cost of a gap's first letter.
  int gap_first() const { return scoring.gap_open + scoring.gap_extend; }
  std::int64_t length(std::int32_t query) const { return starts[query + 1] - starts[query]; }
  std::string_view query(std::int32_t query) const {
    return {letters.data() + starts[query], letters.data() + starts[query + 1]};
  }

 private:
  void assign_codes();
};

using Tables = QuerySet::Tables;

}  // namespace headrace::seq::scan
