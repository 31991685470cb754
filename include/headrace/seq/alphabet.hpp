#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace headrace::seq {

enum class Alphabet : std::uint8_t { nucleotide, protein };

/// `nucleotide` or `protein`.
std::string_view to_string(Alphabet alphabet);

/// What the letters of one or many sequences say about their alphabet. N, X and `*` say nothing.
class LetterCensus {
 public:
  /// Long sequences are sampled, so this takes microseconds.
  void add(std::string_view letters);
  void add(const LetterCensus& other);

  /// Nothing if the letters could well be either, as with a short peptide made of IUPAC nucleotide codes.
  std::optional<Alphabet> plain_alphabet() const;
  Alphabet likeliest_alphabet() const;
  /// Whether there are letters such as R, S and Y, which are both nucleotide codes and amino acids.
  bool has_ambiguity_codes() const { return ambiguity_codes_ > 0; }

 private:
  void count(std::string_view letters);

  std::int64_t bases_ = 0;            // A, C, G, T and U.
  std::int64_t ambiguity_codes_ = 0;  // R, Y and the like, which are amino acids too.
  std::int64_t amino_acids_only_ = 0;
};

/// The alphabet of two sets of sequences, such as two files. Throws as the function below does.
Alphabet detect_alphabet(const LetterCensus& queries, const LetterCensus& targets);

/// The alphabet of a pair of sequences. Throws InputError if one is plainly nucleotide and the other plainly
/// protein.
Alphabet detect_alphabet(std::string_view query, std::string_view target);

/// Keeps letter case, and complements IUPAC letters. RNA (U and no T) stays RNA.
std::string reverse_complement(std::string_view letters);

}  // namespace headrace::seq
