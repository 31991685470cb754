#include "seq/search/chunk_worker.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "support/backends.hpp"

namespace headrace::seq::scan {
namespace {

std::vector<Record> random_records(int count, std::size_t least, std::size_t most, std::mt19937& random) {
  std::vector<Record> records(count, {.name = "r"});
  for (Record& record : records) {
    record.letters.resize(std::uniform_int_distribution(least, most)(random));
    std::ranges::generate(record.letters, [&] { return "ACDEFGHIKL"[random() % 10]; });
  }
  return records;
}

using ChunkWorkerTest = test::BackendTest;
HEADRACE_TEST_ON_ALL_BACKENDS(ChunkWorkerTest);

// The scheduler may cut anywhere: within a group, and with many or no whole groups between the cuts.
TEST_P(ChunkWorkerTest, ChunksOfAnySizeCoverEveryPair) {
  std::mt19937 random(1);
  const std::vector<Record> queries = random_records(9, 500, 510, random);
  const std::vector<Record> targets = random_records(11 * targets_side_by_side - 5, 1, 2, random);
  const Plan plan(queries, {.scoring = Scoring::default_for(Alphabet::protein), .top = 1000});
  RecordList database(targets);
  const std::shared_ptr<const TargetBatch> batch =
      TargetReader(plan, database, context().cpu()).next(1 << 20);
  ASSERT_EQ(batch->blocks(), 3);
  const QuerySet query_set(plan.frame_letters, plan.scoring);
  const Bars bars(plan);
  ChunkWorker worker(plan, query_set, bars, context());

  const auto pairs_with_cuts = [&](const std::vector<std::int64_t>& ends) {
    std::vector<PairScore> pairs;
    kernel::Chunk chunk;
    for (const std::int64_t end : ends) {
      chunk = {.begin = chunk.end, .end = end};
      std::ranges::copy(worker.score(*batch, chunk).pairs, std::back_inserter(pairs));
    }
    std::ranges::sort(pairs);
    pairs.erase(std::ranges::unique(pairs).begin(), pairs.end());
    return pairs;
  };
  const std::vector<PairScore> whole = pairs_with_cuts({33});
  EXPECT_EQ(whole.size(), queries.size() * targets.size());
  EXPECT_TRUE(pairs_with_cuts({1, 2, 4, 29, 33}) == whole);

  EXPECT_EQ(batch->work_before(33), plan.query_letters() * batch->records.total_letters());
  EXPECT_LT(batch->work_before(3), batch->work_before(4));
}

}  // namespace
}  // namespace headrace::seq::scan
