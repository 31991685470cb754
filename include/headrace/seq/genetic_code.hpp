#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

namespace headrace::seq {

/// Turns codons into amino acids, and stop codons into `*`. Bases may be in any case, and U is T. A codon
/// with ambiguity letters gives the amino acid that all its readings share, or else X.
class GeneticCode {
 public:
  /// By NCBI's number: 1 is the standard code. Throws InputError, listing the numbers, for any other.
  explicit GeneticCode(int number = 1);

  /// From the first base on. One or two bases that are left over are dropped.
  std::string translate(std::string_view bases) const;

  /// These two write `bases.size() / 3` amino acids. The second reads the other strand, from the last base
  /// on.
  void translate_forward(std::string_view bases, char* amino_acids) const;
  void translate_reverse(std::string_view bases, char* amino_acids) const;

 private:
  /// By three sets of bases, of four bits each.
  std::array<char, std::size_t{1} << 12> amino_acids_{};
};

}  // namespace headrace::seq
