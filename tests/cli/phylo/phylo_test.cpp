#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>
#include <string>

#include "cli/json.hpp"
#include "cli/mpirun.hpp"
#include "cli/shell.hpp"
#include "support/oracle.hpp"

namespace headrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

class PhyloCommands : public ShellTest {
 protected:
  PhyloCommands() { write("in.nex", read_file(source_path("examples/phylo/simulated.nex"))); }

  /// Its files go into that folder.
  static std::string sampling(std::string_view folder, std::int64_t generations) {
    return fmt::format("headrace phylo run in.nex --device cpu --seed 7 --set ngen={} -o {}/ ", generations,
                       folder);
  }
};

TEST_F(PhyloCommands, CheckCountsAndWritesNothing) {
  const Json figures(output_of("headrace phylo check in.nex --json"));
  EXPECT_EQ(figures["taxa"] + ' ' + figures["characters"] + ' ' + figures["divisions"], "10 300 2");
  EXPECT_THAT(output_of("gzip <in.nex | headrace phylo check -"), HasSubstr("Memory: "));
  EXPECT_THAT(files(), ElementsAre("in.nex"));
}

TEST_F(PhyloCommands, AMistakeAnywhereStopsTheRunBeforeItStarts) {
  EXPECT_TRUE(
      fails_with(run("sed 's/sumt;/sunt;/' in.nex | headrace phylo run -"), 2, "did you mean 'sumt'?"));
  EXPECT_TRUE(fails_with(run("headrace phylo run in.nex --plot a.doc"), 2, "png"));
  EXPECT_TRUE(fails_with(run("headrace phylo run in.nex -o none/a"), 2, "there is no folder none"));
  EXPECT_THAT(files(), ElementsAre("in.nex"));
}

TEST_F(PhyloCommands, RunWritesIntoTheWorkingFolderWhatSumpAndSumtRead) {
  const Json figures(
      output_of("mkdir a; cd a; headrace phylo run ../in.nex --set ngen=2000 --json --plot run.svg"));
  EXPECT_EQ(figures["generations"], "2000");
  EXPECT_THAT(read("a/run.svg"), HasSubstr("sp_j"));
  EXPECT_EQ(Json(output_of("headrace phylo sump a/simulated -o b --json"))["parameters/1/mean"],
            figures["sump/parameters/1/mean"]);
  EXPECT_THAT(output_of("headrace phylo sumt a/simulated.run?.t -o b"),
              HasSubstr(figures.text("sumt/consensus")));
  EXPECT_EQ(read("b.con.tre"), read("a/simulated.con.tre"));
  EXPECT_TRUE(fails_with(run("cd a; headrace phylo run ../in.nex"), 2, "--resume, --overwrite"));
}

TEST_F(PhyloCommands, ARunThatIsKilledGoesOnToTheSameBytes) {
  output_of("mkdir whole broken");
  const std::string long_run = "exec " + sampling("broken", 5'000'000) + "--resume";
  for (const int signal : {SIGKILL, SIGINT, SIGKILL, SIGTERM}) {
    Process process = start(long_run + " >&2");
    ASSERT_TRUE(process.await_errors("with seed 7"));
    // Summaries can be made meanwhile, and no second run can begin.
    for (const auto& [command, words] : {std::pair("sumt", "The consensus has"), {"sump", "kappa{all}"}}) {
      EXPECT_THAT(output_of(fmt::format("for attempt in $(seq 200); do headrace phylo {} broken/simulated -o "
                                        "meanwhile && break; sleep 0.05; done",
                                        command)),
                  HasSubstr(words));
    }
    EXPECT_TRUE(fails_with(run(long_run + " --quiet"), 2, "is being written by another run"));
    process.send(signal);
    EXPECT_EQ(process.wait().status, signal == SIGKILL ? -SIGKILL : 130);
  }
  const int generations = 1000 + std::stoi(output_of("tail -n 1 broken/simulated.run1.p | cut -f 1"));
  output_of(sampling("broken", generations) + "--resume");
  output_of(sampling("whole", generations));
  EXPECT_EQ(output_of("diff -rq whole broken || true"), "");
}

TEST_F(PhyloCommands, AFullDiskIsAnErrorAndTheRunCanBeResumed) {
  output_of("mkdir whole broken");
  const std::string dense = "--set samplefreq=10 --quiet";
  EXPECT_TRUE(fails_with(run("trap '' XFSZ; ulimit -f 30; " + sampling("broken", 2000) + dense), 3,
                         "cannot write broken/simulated.run"));
  EXPECT_THAT(read("broken/simulated.run1.t"), testing::EndsWith(");\n"));
  EXPECT_THAT(read("broken/simulated.run1.p"), testing::EndsWith("\n"));
  output_of(sampling("broken", 2000) + dense + " --resume");
  output_of(sampling("whole", 2000) + dense);
  EXPECT_EQ(output_of("diff -rq whole broken || true"), "");
}

TEST_F(PhyloCommands, RanksWriteTheSameBytes) {
  HEADRACE_NEED_OPEN_MPI();
  output_of("mkdir alone shared; " + sampling("alone", 500));
  EXPECT_EQ(Json(output_of(on_ranks(3, sampling("shared", 500) + "--json")))["ranks"], "3");
  EXPECT_EQ(output_of("diff -rq alone shared || true"), "");
}

TEST_F(PhyloCommands, LnlPrintsOneNumber) {
  write("tree", read_file(source_path("examples/phylo/simulated.nwk")));
  write("in.fa", read_file(source_path("examples/phylo/simulated.fa")));
  const std::string command = "headrace phylo lnl in.fa --tree tree --model 'K80{4}+G{0.5}'";
  EXPECT_THAT(output_of(command),
              StartsWith(fmt::format("{:.6f}\n", Json(output_of(command + " --json")).number("lnl"))));
  EXPECT_TRUE(fails_with(run("headrace phylo lnl in.fa"), 2, "--tree"));
}

}  // namespace
}  // namespace headrace::test
