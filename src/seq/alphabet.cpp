#include "headrace/seq/alphabet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstddef>

#include "headrace/core/error.hpp"
#include "seq/letters.hpp"

namespace headrace::seq {
namespace {

// Fewer letters than this can be all bases, or all IUPAC codes, by chance.
constexpr std::int64_t telling_length = 20;

using ByteCounts = std::array<std::int64_t, 256>;

std::int64_t total_of(const ByteCounts& counts, std::string_view letters) {
  std::int64_t total = 0;
  for (const char letter : letters) {
    total +=
        counts[static_cast<unsigned char>(letter)] + counts[static_cast<unsigned char>(lower_case(letter))];
  }
  return total;
}

constexpr std::array<char, 256> complement_table(char partner_of_a) {
  std::array<char, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) {
    table[byte] = static_cast<char>(byte);
  }
  constexpr std::string_view letters = "ACGTURYKMBVDH";
  constexpr std::string_view partners = "TGCAAYRMKVBHD";
  for (std::size_t index = 0; index < letters.size(); ++index) {
    const char partner = letters[index] == 'A' ? partner_of_a : partners[index];
    table[static_cast<unsigned char>(letters[index])] = partner;
    table[static_cast<unsigned char>(lower_case(letters[index]))] = lower_case(partner);
  }
  return table;
}

}  // namespace

std::string_view to_string(Alphabet alphabet) {
  return alphabet == Alphabet::nucleotide ? "nucleotide" : "protein";
}

void LetterCensus::count(std::string_view letters) {
  ByteCounts counts{};
  for (const char letter : letters) {
    ++counts[static_cast<unsigned char>(letter)];
  }
  bases_ += total_of(counts, "ACGTU");
  ambiguity_codes_ += total_of(counts, "RYSWKMBDHV");
  amino_acids_only_ += total_of(counts, "EFIJLOPQZ");
}

void LetterCensus::add(std::string_view letters) {
  // Windows all along the sequence, since a chromosome may open with megabases of N.
  constexpr std::size_t windows = 64;
  constexpr std::size_t window_length = 1024;
  const std::size_t stride = std::max(window_length, letters.size() / windows);
  for (std::size_t begin = 0; begin < letters.size(); begin += stride) {
    count(letters.substr(begin, window_length));
  }
}

void LetterCensus::add(const LetterCensus& other) {
  bases_ += other.bases_;
  ambiguity_codes_ += other.ambiguity_codes_;
  amino_acids_only_ += other.amino_acids_only_;
}

std::optional<Alphabet> LetterCensus::plain_alphabet() const {
  // A third of a usual protein is letters that no nucleotide code uses, and a fifth is A, C, G or T.
  const std::int64_t total = bases_ + ambiguity_codes_ + amino_acids_only_;
  if (amino_acids_only_ * 50 > total) {
    return Alphabet::protein;
  }
  if (bases_ >= telling_length && bases_ * 4 >= total * 3) {
    return Alphabet::nucleotide;
  }
  return std::nullopt;
}

Alphabet LetterCensus::likeliest_alphabet() const {
  const std::int64_t total = bases_ + ambiguity_codes_ + amino_acids_only_;
  const bool short_peptide = total < 2 * telling_length && bases_ * 4 < total;
  return plain_alphabet().value_or(amino_acids_only_ > 0 || short_peptide ? Alphabet::protein
                                                                          : Alphabet::nucleotide);
}

Alphabet detect_alphabet(const LetterCensus& queries, const LetterCensus& targets) {
  const std::optional<Alphabet> query = queries.plain_alphabet();
  const std::optional<Alphabet> target = targets.plain_alphabet();
  if (query && target && query != target) {
    throw InputError(
        fmt::format("the query is {} but the target is {}", to_string(*query), to_string(*target)));
  }
  LetterCensus both = queries;
  both.add(targets);
  return query.value_or(target.value_or(both.likeliest_alphabet()));
}

Alphabet detect_alphabet(std::string_view query, std::string_view target) {
  LetterCensus query_census;
  LetterCensus target_census;
  query_census.add(query);
  target_census.add(target);
  return detect_alphabet(query_census, target_census);
}

std::string reverse_complement(std::string_view letters) {
  static constexpr std::array<char, 256> dna = complement_table('T');
  static constexpr std::array<char, 256> rna = complement_table('U');
  const auto has = [letters](char base) {
    return is_one_of(base, letters) || is_one_of(lower_case(base), letters);
  };
  const std::array<char, 256>& table = !has('T') && has('U') ? rna : dna;
  std::string result(letters.size(), '\0');
  std::transform(letters.rbegin(), letters.rend(), result.begin(),
                 [&table](char letter) { return table[static_cast<unsigned char>(letter)]; });
  return result;
}

}  // namespace headrace::seq
