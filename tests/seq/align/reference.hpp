// Gotoh's algorithm on the full matrix, as in a textbook: the definition of the right answer.
#pragma once

#include <string>
#include <string_view>

#include "headrace/seq/align.hpp"

namespace headrace::seq::test {

inline Scoring dna(int match, int mismatch, int gap_open, int gap_extend) {
  return {SubstitutionMatrix::uniform(match, mismatch, Alphabet::nucleotide), gap_open, gap_extend};
}

/// `options.scoring` must be set.
Alignment reference_align(std::string_view query, std::string_view target, const AlignOptions& options);

/// The score, ranges, strand and CIGAR, for comparing two alignments.
std::string describe(const Alignment& alignment);

/// The score of an alignment's CIGAR. Throws if it does not spell the two ranges.
double rescore(const Alignment& alignment, std::string_view query, std::string_view target,
               const Scoring& scoring);

}  // namespace headrace::seq::test
