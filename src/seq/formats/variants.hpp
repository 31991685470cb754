// The differences in an alignment, as VCF wants them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "headrace/seq/align.hpp"
#include "headrace/seq/record.hpp"

namespace headrace::seq {

struct Variant {
  std::int64_t position = 0;  ///< 0-based, in the target.
  std::string reference;
  std::string alternative;

  std::int64_t end() const { return position + std::ssize(reference); }
  auto operator<=>(const Variant&) const = default;
};

/// A, C, G, T or N, which are all the letters that VCF has.
char vcf_base(char letter);

/// Variants in order, none overlapping another, that turn the aligned part of the target into that of the
/// query. Each is normalised as Tan, Abecasis and Kang (2015) define it: as short and as far left as it can
/// be, with no empty allele. The exception is the loss or gain of an entire sequence, which leaves no letter
/// to fill the empty allele.
std::vector<Variant> find_variants(const Record& query, const Record& target, const Alignment& alignment);

}  // namespace headrace::seq
