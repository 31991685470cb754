// The command under Open MPI's mpirun, with all ranks on this host.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>
#include <string>
#include <string_view>

#include "cli/mpirun.hpp"
#include "cli/seq/fixture.hpp"

namespace headrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class MpirunTest : public AlignTest {
 protected:
  void SetUp() override { HEADRACE_NEED_OPEN_MPI(); }

  /// Three ranks are busy for hours. Once rank 0 has opened its output, `action` runs with each rank's
  /// process in the file `../ids/RANK`, and mpirun's in `$!`.
  Finished disturb(std::string_view action, std::string_view variables = "") const {
    write_pair(random_bases(3'000'000, 1), random_bases(3'000'000, 2));
    return run(fmt::format(
        "mkdir ../ids; {} {} & until [ -e .out.paf.partial ]; do sleep 0.05; done; sleep 0.3; {}; wait $!",
        variables,
        on_ranks(3,
                 "sh -c 'echo $$ > ../ids/$OMPI_COMM_WORLD_RANK; "
                 "exec headrace seq align query.fa target.fa --device cpu --threads 1 -o out.paf'"),
        action));
  }

  void expect_no_output_file() const { EXPECT_THAT(files(), ElementsAre("query.fa", "target.fa")); }
};

TEST_F(MpirunTest, AlignsALongPairAsOneRankDoes) {
  // Just large enough to be shared. The chain of matches finds its score, so that pruning keeps it quick.
  const std::string letters = random_bases(66'000, 1);
  write_pair(letters, letters.substr(0, 20'000) + "GATTACA" + letters.substr(20'300));
  const std::string expected = align_output("query.fa target.fa");
  for (const int ranks : {1, 2, 3}) {
    const Json json(
        output_of(on_ranks(ranks, "headrace seq align - target.fa --json -o out.paf < query.fa")));
    EXPECT_EQ(json.number("ranks"), ranks);
    EXPECT_EQ(read("out.paf"), expected);
  }
}

TEST_F(MpirunTest, SearchesAsOneRankDoesThoughOnlyRank0SeesTheFiles) {
  write_records("queries.fa", 10, 300);
#ifdef NDEBUG
  write_records("database.fa", 3000, 300);
#else
  write_records("database.fa", 200, 300);
#endif
  const std::string search = "headrace seq search queries.fa database.fa --evalue 1e6 --top 5";
  const std::string expected = output_of(search);
  EXPECT_GT(expected.size(), 1000);
  EXPECT_EQ(output_of(on_ranks(1, search)), expected);
  for (const int others : {1, 2}) {
    EXPECT_EQ(output_of(fmt::format("{} : -n {} --wdir / {}", on_ranks(1, search), others, search)),
              expected);
  }
}

TEST_F(MpirunTest, SaysEverythingOnce) {
  EXPECT_EQ(output_of(on_ranks(3, "headrace --version")), output_of("headrace --version"));
  const Finished unshared = run(on_ranks(2, "headrace seq grep -c GATC query.fa"));
  EXPECT_EQ(unshared.output, "1\n");
  EXPECT_EQ(unshared.errors,
            "headrace: warning: seq grep does not share its work between ranks, so rank 0 does it all\n");

  const Finished missing = run(on_ranks(3, "headrace seq align query.fa missing.fa -o out.paf"));
  EXPECT_EQ(missing.status, 2);
  EXPECT_EQ(missing.errors, align("query.fa missing.fa").errors);
  EXPECT_EQ(run(on_ranks(2, "headrace seq align --misspelt")).errors, align("--misspelt").errors);
  expect_no_output_file();
}

TEST_F(MpirunTest, ReportsAnotherRanksFailure) {
  const std::string line = "headrace seq align query.fa target.fa -o out.paf";
  const Finished finished = run(fmt::format("{} : -n 1 {} --device gpu:99", on_ranks(2, line), line));
  EXPECT_TRUE(fails_with(finished, 3, "headrace: error: rank 2: cannot use the GPU"));
  EXPECT_EQ(finished.errors.find('\n'), finished.errors.size() - 1);
  expect_no_output_file();
}

TEST_F(MpirunTest, RunsDifferentCommandsOnlyWhenToldToKeepThemApart) {
  EXPECT_TRUE(fails_with(run(on_ranks(2, "sh -c 'exec headrace seq align query.fa $OMPI_COMM_WORLD_RANK'")),
                         2, "rank 1 was given another command"));
  EXPECT_EQ(output_of("HEADRACE_MPI_PLUGIN=none " + on_ranks(2, "headrace seq grep -c GATC query.fa")),
            "1\n1\n");
}

TEST_F(MpirunTest, NeedsThePlugInOnlyForSeveralRanks) {
  const std::string without = "export HEADRACE_MPI_PLUGIN=/missing.so; ";
  EXPECT_TRUE(fails_with(run(without + on_ranks(2, "headrace seq align query.fa target.fa")), 3,
                         "need the MPI plug-in, which cannot be loaded: /missing.so"));
  EXPECT_EQ(output_of(without + "headrace seq align query.fa target.fa"), align_output("query.fa target.fa"));
}

TEST_F(MpirunTest, EndsWhenARankIsKilled) {
  const Finished finished = disturb("kill -KILL $(cat ../ids/1)");
  EXPECT_TRUE(fails_with(finished, 128 + SIGKILL, "headrace: error: "));
  expect_no_output_file();
}

TEST_F(MpirunTest, EndsWhenARankIsInterrupted) {
  const Finished finished = disturb("kill -TERM $(cat ../ids/2)");
  EXPECT_EQ(finished.status, 130);
  EXPECT_EQ(finished.errors, "headrace: error: interrupted\n");
  expect_no_output_file();
}

TEST_F(MpirunTest, EndsWhenMpirunIsInterrupted) {
  EXPECT_NE(disturb("kill -TERM $!").status, 0);
  expect_no_output_file();
}

TEST_F(MpirunTest, EndsWhenARankFallsSilent) {
  const Finished finished = disturb("kill -STOP $(cat ../ids/1)", "HEADRACE_RANK_TIMEOUT=2");
  EXPECT_EQ(finished.status, 3);
  EXPECT_THAT(finished.errors, HasSubstr("headrace: error: rank 1 has not answered for 2 s"));
  expect_no_output_file();
}

}  // namespace
}  // namespace headrace::test
