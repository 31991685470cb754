#pragma once

#include <string_view>

namespace headrace::seq {

/// Whether the query's reverse complement shares far more k-mers with the target than the query does, and far
/// more than chance would give. For nucleotides. False for unrelated, palindromic or very short sequences.
bool other_strand_fits_better(std::string_view query, std::string_view target);

}  // namespace headrace::seq
