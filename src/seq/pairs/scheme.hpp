// A job's options in the form that the batch kernels take.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "headrace/seq/align.hpp"
#include "seq/pairs/engine.hpp"

namespace headrace::seq::pairs {

/// The code of `*`, then those of A to Z. The others, and letters that cannot be scored, have `no_code`.
using CodeTable = std::array<std::uint8_t, 32>;
inline constexpr std::uint8_t no_code = 0x80;

struct Scheme {
  /// The options must have a scoring. Throws InputError for those that `align` refuses.
  explicit Scheme(AlignOptions given);

  int strands() const { return options.strand == Strand::both ? 2 : 1; }

  AlignOptions options;
  Rules rules;
  PairTable table{};
  CodeTable query_codes{};
  CodeTable complement_codes{};  ///< Of a query letter's complement.
  CodeTable target_codes{};
};

/// Writes a code for each letter. False if one has none.
bool encode(std::string_view letters, const CodeTable& table, std::uint8_t* codes);
/// The same from the last letter to the first.
bool encode_backwards(std::string_view letters, const CodeTable& table, std::uint8_t* codes);

}  // namespace headrace::seq::pairs
