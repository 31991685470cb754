#include "headrace/seq/genetic_code.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

#include "headrace/core/error.hpp"
#include "seq/letters.hpp"

namespace headrace::seq {
namespace {

// Codons count through the bases in this order, the last base fastest.
constexpr std::string_view base_order = "TCAG";
constexpr std::string_view standard_code = "FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG";

struct Variant {
  int number;
  std::string_view changes;
};

// NCBI's translation tables, by how they differ from the standard one.
// clang-format off
constexpr auto variants = std::to_array<Variant>({
    {1, ""},
    {2, "TGA=W ATA=M AGA=* AGG=*"},
    {3, "TGA=W CTT=T CTC=T CTA=T CTG=T ATA=M"},
    {4, "TGA=W"},
    {5, "TGA=W ATA=M AGA=S AGG=S"},
    {6, "TAA=Q TAG=Q"},
    {9, "TGA=W AAA=N AGA=S AGG=S"},
    {10, "TGA=C"},
    {11, ""},
    {12, "CTG=S"},
    {13, "TGA=W ATA=M AGA=G AGG=G"},
    {14, "TAA=Y TGA=W AAA=N AGA=S AGG=S"},
    {15, "TAG=Q"},
    {16, "TAG=L"},
    {21, "TGA=W ATA=M AAA=N AGA=S AGG=S"},
    {22, "TCA=* TAG=L"},
    {23, "TTA=*"},
    {24, "TGA=W AGA=S AGG=K"},
    {25, "TGA=G"},
    {26, "CTG=A"},
    {27, "TAA=Q TAG=Q TGA=W"},
    {28, "TAA=Q TAG=Q TGA=W"},
    {29, "TAA=Y TAG=Y"},
    {30, "TAA=E TAG=E"},
    {31, "TAA=E TAG=E TGA=W"},
    {32, "TAG=W"},
    {33, "TAA=Y TGA=W AGA=S AGG=K"},
});
// clang-format on

using BaseSets = std::array<std::uint8_t, 256>;

// A letter's place in `letters` is its set of bases, with a bit for each of T, C, A and G. Others may be any.
constexpr BaseSets base_sets(std::string_view letters) {
  BaseSets sets{};
  for (std::size_t byte = 0; byte < sets.size(); ++byte) {
    const char letter = upper_case(static_cast<char>(byte));
    const std::size_t place = letters.find(letter == 'U' ? 'T' : letter, 1);
    sets[byte] = static_cast<std::uint8_t>(std::min(place, letters.size() - 1));
  }
  return sets;
}

constexpr BaseSets same_strand = base_sets("-TCYAWMHGKSBRDVN");
constexpr BaseSets other_strand = base_sets("-AGRTWKDCMSVYHBN");

std::size_t codon_of(const BaseSets& sets, char first, char second, char third) {
  const auto set = [&sets](char base) -> std::size_t { return sets[static_cast<unsigned char>(base)]; };
  return set(first) << 8U | set(second) << 4U | set(third);
}

std::string plain_codons(int number) {
  const auto* variant = std::ranges::find(variants, number, &Variant::number);
  if (variant == variants.end()) {
    throw InputError(
        fmt::format("there is no genetic code {}: NCBI's are 1 to 6, 9 to 16 and 21 to 33", number));
  }
  std::string code(standard_code);
  for (std::size_t at = 0; at < variant->changes.size(); at += std::string_view("TGA=W ").size()) {
    const std::string_view change = variant->changes.substr(at);
    code[16 * base_order.find(change[0]) + 4 * base_order.find(change[1]) + base_order.find(change[2])] =
        change[4];
  }
  return code;
}

}  // namespace

GeneticCode::GeneticCode(int number) {
  const std::string code = plain_codons(number);
  for (std::size_t plain = 0; plain < code.size(); ++plain) {
    const std::size_t bits =
        codon_of(same_strand, base_order[plain / 16], base_order[plain / 4 % 4], base_order[plain % 4]);
    // Every codon whose sets hold these three bases.
    for (std::size_t codon = bits; codon < amino_acids_.size(); codon = (codon + 1) | bits) {
      char& shared = amino_acids_[codon];
      shared = shared == 0 || shared == code[plain] ? code[plain] : 'X';
    }
  }
}

std::string GeneticCode::translate(std::string_view bases) const {
  std::string amino_acids(bases.size() / 3, 'X');
  translate_forward(bases, amino_acids.data());
  return amino_acids;
}

void GeneticCode::translate_forward(std::string_view bases, char* amino_acids) const {
  for (std::size_t at = 0; at + 3 <= bases.size(); at += 3) {
    *amino_acids++ = amino_acids_[codon_of(same_strand, bases[at], bases[at + 1], bases[at + 2])];
  }
}

void GeneticCode::translate_reverse(std::string_view bases, char* amino_acids) const {
  for (std::size_t end = bases.size(); end >= 3; end -= 3) {
    *amino_acids++ = amino_acids_[codon_of(other_strand, bases[end - 1], bases[end - 2], bases[end - 3])];
  }
}

}  // namespace headrace::seq
