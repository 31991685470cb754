#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace headrace::seq {

enum class Alphabet : std::uint8_t { nucleotide, protein };

/// The alphabet of a pair of sequences. Throws InputError if one is plainly nucleotide and the other plainly protein.
Alphabet detect_alphabet(std::string_view query, std::string_view target);

/// Keeps letter case, and complements IUPAC letters.
std::string reverse_complement(std::string_view letters);

}  // namespace headrace::seq
