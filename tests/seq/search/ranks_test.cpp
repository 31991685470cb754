// Searches that ranks share, against the same on one rank.
#include "seq/search/ranks.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <chrono>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "headrace/seq/assist.hpp"
#include "headrace/seq/hit_table.hpp"
#include "seq/align/random_cases.hpp"
#include "support/backends.hpp"
#include "support/ranks.hpp"

namespace headrace::seq::scan {
namespace {

using headrace::test::ThreadRanks;

struct Job {
  std::vector<Record> queries;
  std::vector<Record> targets;
  SearchOptions options;
};

/// The queries fill more than one block, and the targets several groups. Copies of targets tie.
Job make_job(Translate translate, bool dna) {
  constexpr std::string_view amino_acids = "ARNDCQEGHILKMFPSTWYV";
  test::RandomCases random(5);
  const std::string_view query_letters = dna || translate == Translate::queries ? "ACGT" : amino_acids;
  const std::string_view target_letters = dna || translate == Translate::database ? "ACGT" : amino_acids;
  Job job{.queries = {}, .targets = {}, .options = {.top = 4, .max_evalue = 1e3, .translate = translate}};
  if (dna) {
    job.options.scoring = {SubstitutionMatrix::uniform(3, 5, Alphabet::nucleotide), 7, 1, 2};
  }
  for (int index = 0; index < 9; ++index) {
    job.queries.push_back({.name = fmt::format("q{}", index), .letters = random.letters(270, query_letters)});
  }
  for (int index = 0; index < (translate == Translate::database ? 25 : 140); ++index) {
    job.targets.push_back({.name = fmt::format("t{}", index),
                           .letters = index % 3 == 2
                                          ? job.targets[index / 2].letters
                                          : random.letters(random.between(1, 24), target_letters)});
  }
  return job;
}

/// Each query's best, from chunks of one item or of several. With ranks, rank 0 scores none of them itself.
std::string standings_of(Context& context, const Job& job, double most_work) {
  const Plan plan(job.queries, job.options);
  const QuerySet queries(plan.frame_letters, plan.scoring);
  RecordList database(job.targets);
  TargetReader reader(plan, database, context.cpu());
  Bars bars(plan);
  Standings standings(plan, bars);
  const kernel::Pace pace{.phase = "searching", .per_unit = cell_cost, .most_work = most_work};
  const kernel::Stream<TargetBatch, ChunkScores> stream{
      .read = [&] { return reader.next(10000); },
      .make_worker =
          [&](Context& worker) {
            return [&, scorer = std::make_shared<ChunkWorker>(plan, queries, bars, worker)](
                       const TargetBatch& batch, kernel::Chunk& chunk) {
              while (context.options().ranks != nullptr) {
                worker.checkpoint("waiting", 0);
                std::this_thread::sleep_for(std::chrono::milliseconds(1));
              }
              return scorer->score(batch, chunk);
            };
          },
      .write =
          [&](const TargetBatch& batch, kernel::Chunk, ChunkScores& scores) {
            standings.add(batch, scores.pairs);
            return true;
          }};
  kernel::run(context, pace, stream, courier_for(plan, pace, bars));
  std::string text;
  for (std::int64_t query = 0; query < std::ssize(job.queries); ++query) {
    for (const Candidate& best : standings.take(query)) {
      text += fmt::format("{} {} {}\n", best.frame, best.kept->header, best.score);
    }
  }
  return text;
}

std::string table_of(Context& context, const Job& job) {
  RecordList database(job.targets);
  std::string text;
  for (const Hit& hit : search(context, job.queries, database, job.options)) {
    HitTable().append_row(hit, Alphabet::protein, text);
  }
  return text;
}

using SearchOnRanks = headrace::test::BackendTest;
HEADRACE_TEST_ON_ALL_BACKENDS(SearchOnRanks);

TEST_P(SearchOnRanks, OtherRanksFindWhatRank0Would) {
  const ContextOptions cpu{.device = Device::cpu(), .threads = 1};
  Context alone(cpu);
  ThreadRanks ranks({cpu, context_options(), context_options()}, assist);
  double most_work = 1;
  for (const Job& job : {make_job(Translate::neither, false), make_job(Translate::neither, true),
                         make_job(Translate::queries, false), make_job(Translate::database, false)}) {
    const std::string expected = standings_of(alone, job, most_work);
    EXPECT_GT(expected.size(), 100);
    EXPECT_EQ(standings_of(ranks.context(), job, most_work), expected);
    most_work += 3e6;
  }
}

TEST_P(SearchOnRanks, HitsAreTheSameOnAnyNumber) {
  const Job job = make_job(Translate::neither, false);
  const std::string expected = table_of(context(), job);
  EXPECT_GT(expected.size(), 100);
  for (const int size : {1, 2, 3}) {
    ThreadRanks ranks(std::vector(size, context_options()), assist);
    EXPECT_EQ(table_of(ranks.context(), job), expected);
    EXPECT_NO_THROW(ranks.leader().dismiss());
  }
}

}  // namespace
}  // namespace headrace::seq::scan
