// What `align` promises beside the optimum: its defaults, its refusals, its limits.
#include "headrace/seq/align.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "seq/align/random_cases.hpp"
#include "seq/align/reference.hpp"
#include "support/backends.hpp"

namespace headrace::seq::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Align : public headrace::test::BackendTest {
 protected:
  std::string aligned(std::string_view query, std::string_view target, const AlignOptions& options = {}) {
    return describe(align(context(), query, target, options));
  }
};
HEADRACE_TEST_ON_ALL_BACKENDS(Align);

TEST_P(Align, ChoosesTheScoringByAlphabet) {
  EXPECT_EQ(aligned("ttGATTACA", "GAUUACAcc"), "14 query 2-9 target 0-7 7=");
  EXPECT_EQ(aligned("MKWLFE", "KWIF"), "24 query 1-5 target 0-4 2=1X1=");
}

TEST_P(Align, PutsAGapInARepeatLeftmost) {
  EXPECT_EQ(aligned("GATCGCTGCAAAAAGTCCGATGC", "GATCGCTGCAAAGTCCGATGC", {.scoring = dna(5, 4, 12, 4)}),
            "85 query 0-23 target 0-21 9=2I12=");
}

TEST_P(Align, TakesTheFirstOfEqualEnds) {
  EXPECT_EQ(aligned("GATTACA", "GATTACACCCGATTACA"), "14 query 0-7 target 0-7 7=");
  EXPECT_EQ(aligned("GATTACACCCGATTACA", "GATTACA"), "14 query 0-7 target 0-7 7=");
}

TEST_P(Align, FreesEachEndOnItsOwn) {
  const auto with = [&](FreeEnds free) {
    return aligned("CCGATTACA", "GATTACAGGG", {.mode = Mode::global, .free_ends = free});
  };
  EXPECT_EQ(with({}), "-6 query 0-9 target 0-10 2I7=3D");
  EXPECT_EQ(with({.query_start = true}), "3 query 2-9 target 0-10 7=3D");
  EXPECT_EQ(with({.target_end = true}), "5 query 0-9 target 0-7 2I7=");
  EXPECT_EQ(with({.query_start = true, .target_end = true}), "14 query 2-9 target 0-7 7=");
}

TEST_P(Align, AlignsEmptyAndUnrelatedSequences) {
  EXPECT_EQ(aligned("", ""), "0 query 0-0 target 0-0 ");
  EXPECT_EQ(aligned("AAAA", "CCCC"), "0 query 0-0 target 0-0 ");
  EXPECT_EQ(aligned("NNNN", "NNNN"), "0 query 0-0 target 0-0 ");
  EXPECT_EQ(aligned("", "ACG", {.mode = Mode::global}), "-11 query 0-0 target 0-3 3D");
  EXPECT_EQ(aligned("ACG", "", {.mode = Mode::semiglobal}), "-11 query 0-3 target 0-0 3I");
}

TEST_P(Align, ScoresPast32Bits) {
  const std::string letters = RandomCases(1).letters(5000);
  constexpr int most = max_score_magnitude;
  EXPECT_EQ(aligned(letters, letters, {.scoring = dna(most, most, most, most)}),
            "5000000000 query 0-5000 target 0-5000 5000=");
  EXPECT_EQ(align(context(), letters, "N", {.mode = Mode::global, .scoring = dna(1, most, most, most)}).score,
            -5001e6);
}

TEST_P(Align, NamesWhatItRefuses) {
  EXPECT_THAT([&] { aligned("ACGT", "AC-T"); },
              ThrowsMessage<InputError>(HasSubstr("letter 3 of the target is '-'")));
  EXPECT_THAT([&] { aligned("A", "A", {.free_ends = {.query_end = true}}); },
              ThrowsMessage<InputError>(HasSubstr("free ends")));
  EXPECT_THAT([&] { aligned("MKWLFE", "MKWLFE", {.strand = Strand::both}); },
              ThrowsMessage<InputError>(HasSubstr("reverse strand")));
  EXPECT_THROW(aligned("A", "A", {.scoring = dna(1, 1, -1, 1)}), InputError);
  EXPECT_THAT(
      [&] { aligned("A", std::string(9'000'000, 'A'), {.scoring = dna(1, 1, 1, max_score_magnitude)}); },
      ThrowsMessage<InputError>(HasSubstr("2^43")));
}

TEST_P(Align, PrunesMostOfASimilarPair) {
  RandomCases random(2);
  const std::string query = random.letters(8000);
  std::string target = query;
  for (int edit = 0; edit < 100; ++edit) {
    target.replace(random.between(0, 7000), random.between(0, 3), random.letters(random.between(0, 3)));
  }
  const std::int64_t all_cells = std::ssize(query) * std::ssize(target);
  for (const Mode mode : {Mode::local, Mode::global, Mode::semiglobal, Mode::overlap}) {
    const Alignment pruned = align(context(), query, target, {.mode = mode});
    const Alignment whole = align(context(), query, target, {.mode = mode, .prune = false});
    EXPECT_EQ(describe(pruned), describe(whole));
    EXPECT_EQ(whole.cells, all_cells);
    EXPECT_LT(pruned.cells, all_cells / 2);
  }
}

// No seed is unique here, so the chain is no help and the band has to be found by widening.
TEST_P(Align, WidensTheBandOnRepeats) {
  std::string query;
  for (int copy = 0; copy < 1500; ++copy) {
    query += "GATTACA";
  }
  std::string target = query;
  target.erase(9000, 3).insert(100, "CCC");
  const Alignment alignment = pairwise::align(context(), query, target, {.mode = Mode::global},
                                              {.cpu_first_band = 4, .gpu_first_band = 4});
  EXPECT_EQ(alignment.score, 2 * (10500 - 3) - 2 * 11);
  EXPECT_LT(alignment.cells, std::ssize(query) * std::ssize(target) / 4);
}

TEST_P(Align, KeepsToAMemoryLimit) {
  RandomCases random(3);
  const std::string query = random.letters(6000);
  const std::string target = random.mutated(query, 10).substr(0, 5600);
  ContextOptions options = context_options();
  options.max_memory = 10000;
  Context hopeless(options);
  EXPECT_THAT([&] { align(hopeless, query, target); },
              ThrowsMessage<MemoryError>(ContainsRegex("8[0-9][0-9][.0-9]* KiB is enough")));
  options.max_memory = 800 * 1024;
  Context tight(options);
  EXPECT_EQ(describe(align(tight, query, target)), aligned(query, target));
}

TEST_P(Align, PlacesAReadInALongTargetInLittleMemory) {
  if (on_gpu()) {
    GTEST_SKIP() << "a GPU sweeps all blocks at once";
  }
  const std::string target = RandomCases(6).letters(1'000'000);
  ContextOptions options = context_options();
  options.max_memory = std::ssize(target);
  Context tight(options);
  for (const Mode mode : {Mode::local, Mode::semiglobal}) {
    EXPECT_EQ(describe(align(tight, target.substr(900'000, 30), target, {.mode = mode})),
              "60 query 0-30 target 900000-900030 30=");
  }
}

TEST_P(Align, StopsWhenAskedAndCanGoOn) {
  if (emulated()) {
    GTEST_SKIP() << "an emulated kernel ends before its launch returns";
  }
  // Far more than the test's time limit allows.
  const std::string letters = RandomCases(4).letters(on_gpu() ? 100'000'000 : 10'000'000);
  ContextOptions options = context_options();
  options.on_progress = [cancellation = options.cancellation](const Progress&) { cancellation.request(); };
  Context stopped(options);
  EXPECT_THROW(align(stopped, letters, letters, {.score_only = true, .prune = false}), Cancelled);
  EXPECT_EQ(aligned("GATTACA", "GATTACA"), "14 query 0-7 target 0-7 7=");
}

using AlignOnGpu = Align;
HEADRACE_TEST_ON_GPU_BACKENDS(AlignOnGpu);

TEST_P(AlignOnGpu, FinishesWhenItsBlocksAreNotAllResident) {
  // More strips, and more warps, than any GPU holds at once.
  const int strips = emulated() ? 12 : 12000;
  emulator::settings().resident_blocks = 1;
  RandomCases random(5);
  const std::string query = random.letters(512 * strips);
  const std::string target = random.mutated(query.substr(query.size() - 1000), 10);
  Context cpu({.device = Device::cpu()});
  const AlignOptions options{.prune = false};
  EXPECT_EQ(describe(pairwise::align(context(), query, target, options,
                                     {.gpu_lane_rows = 8, .gpu_warps = strips, .gpu_panels = 3})),
            describe(align(cpu, query, target, options)));
}

}  // namespace
}  // namespace headrace::seq::test
