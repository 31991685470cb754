#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "headrace/core/error.hpp"
#include "headrace/io/line_reader.hpp"
#include "headrace/seq/align_pairs.hpp"
#include "headrace/seq/reader.hpp"
#include "seq/align/random_cases.hpp"
#include "seq/align/reference.hpp"
#include "seq/pairs/batch_aligner.hpp"
#include "support/backends.hpp"
#include "support/files.hpp"

namespace headrace::seq {
namespace {

using test::describe;
using test::RandomCases;

#ifdef NDEBUG
constexpr int effort = 4;
#else
constexpr int effort = 1;
#endif

class Pairs {
 public:
  void add(std::string query, std::string target) {
    letters_.emplace_back(std::move(query), std::move(target));
  }

  std::vector<SequencePair> views() const {
    std::vector<SequencePair> pairs;
    pairs.reserve(letters_.size());
    for (const auto& [query, target] : letters_) {
      pairs.push_back({.query = query, .target = target});
    }
    return pairs;
  }

 private:
  std::vector<std::pair<std::string, std::string>> letters_;
};

/// Mostly similar ones, some of them shifted or cut, so that the best path runs near the edge of a band.
Pairs random_pairs(RandomCases& random, int count, int shortest, int longest, Alphabet alphabet) {
  const bool protein = alphabet == Alphabet::protein;
  const std::string_view letters = protein            ? "ARNDCQEGHILKMFPSTWYVXb*"
                                   : random.one_in(3) ? "ACGTACGTacguNR"
                                                      : "ACGT";
  Pairs pairs;
  for (int index = 0; index < count; ++index) {
    const int length = random.between(shortest, longest);
    const std::string original =
        random.one_in(3) ? random.repeats(length, letters) : random.letters(length, letters);
    std::string other = random.one_in(8) ? random.letters(random.between(shortest, longest), letters)
                                         : random.mutated(original, random.between(5, 20 + length), letters);
    if (random.one_in(3)) {
      const int shift = random.between(0, 12);
      other += random.letters(random.between(0, 12), letters);
      other.erase(0, shift);
    }
    if (!protein && random.one_in(6)) {
      other = reverse_complement(other);
    }
    random.one_in(2) ? pairs.add(original, other) : pairs.add(other, original);
  }
  return pairs;
}

class AlignPairs : public headrace::test::BackendTest {
 protected:
  /// Returns how many the kernels took, so that a test cannot pass on `align` alone.
  int expect_kernels_agree(const Pairs& letters, const AlignOptions& options) {
    const std::vector<SequencePair> all = letters.views();
    const pairs::Scheme scheme(options);
    const auto arrays = std::make_shared<AlignmentBatch::Arrays>();
    pairs::BatchAligner(context(), scheme, 1).align(all, 1e9, *arrays);
    const AlignmentBatch batch(arrays);
    int taken = 0;
    for (std::int64_t index = 0; index < batch.size() && !HasFailure(); ++index) {
      if (!arrays->entries[index].is_single()) {
        ++taken;
        EXPECT_EQ(describe(batch[index]),
                  describe(test::reference_align(all[index].query, all[index].target, options)))
            << all[index].query << " against " << all[index].target << ", " << describe(options);
      }
    }
    return taken;
  }

  static void expect_as_align(Context& where, const Pairs& letters, const AlignOptions& options) {
    Context cpu({.device = Device::cpu(), .threads = 1});
    const std::vector<SequencePair> all = letters.views();
    const std::vector<Alignment> alignments = align_pairs(where, all, options);
    ASSERT_EQ(alignments.size(), all.size());
    for (std::size_t index = 0; index < all.size(); ++index) {
      ASSERT_EQ(describe(alignments[index]),
                describe(align(cpu, all[index].query, all[index].target, options)))
          << "pair " << index << ", " << describe(options);
    }
  }
};

HEADRACE_TEST_ON_ALL_BACKENDS(AlignPairs);

TEST_P(AlignPairs, KernelsGiveTheReferenceUnderAnyOptions) {
  constexpr int count = 40;
  const int rounds = (emulated() ? 15 : 40) * effort;
  RandomCases random(std::hash<std::string>()(GetParam().name));
  int taken = 0;
  for (int round = 0; round < rounds && !HasFailure(); ++round) {
    const AlignOptions options = random.any_case(0).options;
    const int longest = random.one_in(3) ? 20 : 90;
    taken += expect_kernels_agree(random_pairs(random, count, 0, longest, options.scoring->matrix.alphabet()),
                                  options);
  }
  EXPECT_GT(taken, rounds * count / 2);
}

TEST_P(AlignPairs, KernelsTakeLongReadsAndProteins) {
  RandomCases random(2);
  for (int round = 0; round < 2 * effort && !HasFailure(); ++round) {
    const Alphabet alphabet = round % 2 == 0 ? Alphabet::nucleotide : Alphabet::protein;
    AlignOptions options = round < 2 ? AlignOptions{} : random.any_mode();
    options.scoring = Scoring::default_for(alphabet);
    const int count = emulated() ? 5 : 16;
    const int taken = expect_kernels_agree(random_pairs(random, count, 200, 420, alphabet), options);
    if (on_gpu()) {
      EXPECT_EQ(taken, count);
    }
  }
}

TEST_P(AlignPairs, GivesWhatAlignGivesForAnyMixOfSizes) {
  RandomCases random(3);
  Pairs pairs = random_pairs(random, 70, 0, 160, Alphabet::nucleotide);
  const std::string long_read = random.letters(emulated() ? 1100 : 3000);
  pairs.add(long_read, random.mutated(long_read, 15));
  pairs.add("", "");
  pairs.add(random.mutated(long_read, 40), long_read);
  if (!emulated()) {
    const std::string contig = random.letters(pairs::longest_sequence + 1);
    pairs.add(contig.substr(20000, 40), contig);
    pairs.add(contig.substr(1), contig.substr(20000, 40));
    pairs.add(contig.substr(0, 5000), contig.substr(100, 5000));
  }
  const Scoring scoring = Scoring::default_for(Alphabet::nucleotide);
  expect_as_align(context(), pairs, {.scoring = scoring, .strand = Strand::both});
  expect_as_align(context(), pairs, {.mode = Mode::global, .scoring = scoring});
}

TEST_P(AlignPairs, TakesScoresOfAnyWidth) {
  RandomCases random(4);
  const Pairs pairs = random_pairs(random, 6, 30, 70, Alphabet::nucleotide);
  for (const int factor : {20, 200, 200'000}) {
    const Scoring scoring{.matrix = SubstitutionMatrix::named("NUC.4.4").scaled(factor),
                          .gap_open = 5 * factor,
                          .gap_extend = factor};
    expect_as_align(context(), pairs, {.mode = Mode::overlap, .scoring = scoring});
  }
}

TEST_P(AlignPairs, KeepsWithinAMemoryLimit) {
  RandomCases random(5);
  ContextOptions where = context_options();
  where.max_memory = 2 << 20;
  Context limited(where);
  expect_as_align(limited, random_pairs(random, emulated() ? 100 : 500, 100, 200, Alphabet::nucleotide),
                  {.scoring = Scoring::default_for(Alphabet::nucleotide)});
}

TEST_P(AlignPairs, NamesTheFirstPairWithABadLetter) {
  const std::string good(70, 'A');
  for (const char bad : {'E', '-', '@', '[', '\n', '\xc1'}) {
    std::string letters = good;
    letters[66] = bad;
    const std::vector<SequencePair> pairs{{good, good}, {good, letters}, {letters, good}};
    EXPECT_THAT(
        [&] { align_pairs(context(), pairs, {.scoring = Scoring::default_for(Alphabet::nucleotide)}); },
        testing::ThrowsMessage<InputError>(testing::StartsWith("pair 2: letter 67 of the target")));
  }
}

TEST_P(AlignPairs, GivesParasailsScoresOfRealProteins) {
  using headrace::test::data_path;
  HEADRACE_NEED_DATA(data_path("seq/prot_scores.tsv.gz"));
  const std::vector<Record> queries = read_sequences(data_path("seq/prot_queries.fa.gz")).records;
  const std::vector<Record> targets = read_sequences(data_path("seq/prot_db.fa.gz")).records;
  const std::size_t first_targets = (emulated() ? 1 : 8) * effort;
  io::LineReader lines{io::Input(data_path("seq/prot_scores.tsv.gz"))};
  std::vector<SequencePair> pairs;
  std::vector<double> expected;
  while (const std::optional<std::string_view> line = lines.next()) {
    std::istringstream fields{std::string(*line)};
    std::string name;
    fields >> name;
    const auto query = std::ranges::find(queries, name, &Record::name);
    for (std::size_t target = 0; query != queries.end() && target < first_targets; ++target) {
      pairs.push_back({.query = query->letters, .target = targets[target].letters});
      fields >> expected.emplace_back();
    }
  }
  ASSERT_EQ(pairs.size(), queries.size() * first_targets);
  std::vector<double> scores;
  for (const Alignment& alignment : align_pairs(context(), pairs)) {
    scores.push_back(alignment.score);
  }
  EXPECT_EQ(scores, expected);
}

TEST(AlignPairsOnTheCpu, HandsOverManyBatchesInOrder) {
  const std::string letters = RandomCases(6).letters(16);
  std::vector<SequencePair> pairs(140'000);
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    pairs[index] = {.query = std::string_view(letters).substr(0, index % 7), .target = letters};
  }
  Context context({.device = Device::cpu(), .threads = 3});
  std::int64_t next = 0;
  align_pairs(context, pairs, {}, [&next](std::int64_t first, const AlignmentBatch& batch) {
    ASSERT_EQ(first, next);
    for (std::int64_t index = 0; index < batch.size(); ++index, ++next) {
      ASSERT_EQ(batch.score(index), 2 * (next % 7));
    }
  });
  EXPECT_EQ(next, std::ssize(pairs));
}

TEST(AlignPairsOnTheCpu, RefusesWhatAlignRefusesEvenWithNoPairs) {
  Context context({.device = Device::cpu()});
  EXPECT_THAT(align_pairs(context, {}), testing::IsEmpty());
  EXPECT_THROW(align_pairs(context, {}, {.free_ends = {.query_end = true}}), InputError);
  EXPECT_THROW(
      align_pairs(context, {}, {.scoring = Scoring::default_for(Alphabet::protein), .strand = Strand::both}),
      InputError);
}

}  // namespace
}  // namespace headrace::seq
