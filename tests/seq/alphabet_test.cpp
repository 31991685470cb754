#include "headrace/seq/alphabet.hpp"

#include <gmock/gmock.h>

#include <random>

#include "headrace/seq/strand.hpp"
#include "support/oracle.hpp"

namespace headrace::seq {
namespace {

constexpr std::string_view dna = "GATCACAGGTCTATCACCCTATTAACCACTCACGGGAGCTCTCCATGCAT";
constexpr std::string_view protein = "MALWMRLLPLLALLALWGPDPAAAFVNQHLCGSHLVEALYLVCGERGFFYTPKT";

std::string random_bases(std::size_t length, unsigned seed) {
  std::mt19937 random(seed);
  std::string bases(length, 'A');
  std::ranges::generate(bases, [&random] { return "ACGT"[random() % 4]; });
  return bases;
}

TEST(Alphabet, NucleotidesInAllTheirForms) {
  for (const std::string_view letters :
       {"", "A", "acgu", "NNNNNNNN", "ACGTRYKMSWBDHVN", "GTGYCAGCMGCCGCGGTAA", "ACXXXXGT*"}) {
    EXPECT_EQ(detect_alphabet(letters, letters), Alphabet::nucleotide) << letters;
    EXPECT_EQ(detect_alphabet(letters, dna), Alphabet::nucleotide) << letters;
  }
}

TEST(Alphabet, AShortPeptideFollowsItsPartner) {
  for (const std::string_view letters : {"", "GATTACA", "MKVHHHHHHSSG", "XXXX", "PEPTIDE"}) {
    EXPECT_EQ(detect_alphabet(letters, protein), Alphabet::protein) << letters;
    EXPECT_EQ(detect_alphabet(protein, letters), Alphabet::protein) << letters;
  }
  EXPECT_EQ(detect_alphabet("MKVHHHHHHSSG", "MKV"), Alphabet::protein);
}

TEST(Alphabet, DnaAgainstProteinIsAnError) {
  const std::string masked = std::string(1'000'000, 'N') + random_bases(100'000, 1);
  EXPECT_EQ(test::error_of([&] { detect_alphabet(masked, protein); }),
            "the query is nucleotide but the target is protein");
}

TEST(Alphabet, AFileGetsOneAlphabet) {
  LetterCensus file;
  file.add("GATTACA");
  EXPECT_EQ(file.plain_alphabet(), std::nullopt);
  file.add(protein);
  EXPECT_EQ(file.plain_alphabet(), Alphabet::protein);
}

TEST(ReverseComplement, KeepsCaseAndRna) {
  EXPECT_EQ(reverse_complement("ACGTRYKMSWBDHVNacgt"), "acgtNBDHVWSKMRYACGT");
  EXPECT_EQ(reverse_complement("AAcgu"), "acgUU");
  EXPECT_EQ(reverse_complement(""), "");
}

TEST(OtherStrand, IsFoundAtEverySize) {
  const std::string genome = random_bases(3'000'000, 1);
  for (const std::size_t length : {60U, 1000U, 100'000U, 2'500'000U}) {
    std::string piece = genome.substr(123'457, length);
    for (std::size_t index = 50; index < length; index += 25) {
      piece[index] = 'A';
    }
    EXPECT_FALSE(other_strand_fits_better(piece, genome)) << length;
    EXPECT_TRUE(other_strand_fits_better(reverse_complement(piece), genome)) << length;
    EXPECT_TRUE(other_strand_fits_better(genome, reverse_complement(piece))) << length;
  }
}

TEST(OtherStrand, IsQuietWithoutEvidence) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    EXPECT_FALSE(
        other_strand_fits_better(random_bases(50 << (seed % 10), seed), random_bases(20'000, seed + 100)))
        << seed;
  }
  const std::string half = random_bases(5000, 1);
  const std::string palindrome = half + reverse_complement(half);
  EXPECT_FALSE(other_strand_fits_better(palindrome, palindrome));
  EXPECT_FALSE(other_strand_fits_better(std::string(5000, 'A'), std::string(5000, 'T')));
  EXPECT_FALSE(other_strand_fits_better(std::string(5000, 'N'), half));
  EXPECT_FALSE(other_strand_fits_better("AACG", "CGTT"));
  EXPECT_FALSE(other_strand_fits_better("", ""));
}

}  // namespace
}  // namespace headrace::seq
