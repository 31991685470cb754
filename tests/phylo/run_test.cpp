#include "headrace/phylo/run.hpp"

#include <gmock/gmock.h>

#include <map>
#include <string>

#include "headrace/io/growing_file.hpp"
#include "phylo/scripts.hpp"
#include "support/backends.hpp"
#include "support/oracle.hpp"
#include "support/ranks.hpp"

namespace headrace::test {
namespace {

using testing::HasSubstr;
using Files = std::map<std::string, std::string>;

/// A folder into which scripts write.
class Folder {
 public:
  explicit Folder(std::string matrix = mixed_matrix(7)) : matrix_(std::move(matrix)) {}

  phylo::RunReport run(Context& context, const std::string& commands,
                       const phylo::RunOptions& options = {}) const {
    return phylo::run(context, script_of(with_commands(matrix_, commands), {.output = directory_.path()}),
                      options);
  }

  Files files() const {
    Files found;
    for (const auto& entry : std::filesystem::directory_iterator(directory_.path())) {
      found[entry.path().filename()] = read_file(entry);
    }
    return found;
  }

  const TemporaryDirectory* operator->() const { return &directory_; }

 private:
  TemporaryDirectory directory_;
  std::string matrix_;
};

std::string analysis(int generations, std::string_view more = "") {
  return fmt::format(
      "set seed=5; lset applyto=(1) nst=mixed rates=invgamma; prset ratepr=variable; unlink brlens=(2);"
      "mcmc ngen={} nchains=3 samplefreq=4 diagnfreq=10 tunefreq=3 filename=a {}; sump; sumt;",
      generations, more);
}

using SamplingTest = BackendTest;
HEADRACE_TEST_ON_ALL_BACKENDS(SamplingTest);

TEST_P(SamplingTest, AnExtendedRunHasTheBytesOfAnUnbrokenOne) {
  const int scale = emulated() ? 1 : 21;
  const Folder whole;
  whole.run(context(), analysis(13 * scale));
  const Folder pieces;
  pieces.run(context(), analysis(scale), {.resume = true});
  EXPECT_EQ(pieces.run(context(), analysis(10 * scale), {.resume = true}).analyses[0].resumed_at, scale);
  pieces.run(context(), analysis(13 * scale, "append=yes"));
  EXPECT_EQ(pieces.files(), whole.files());
  EXPECT_EQ(pieces.run(context(), analysis(13 * scale), {.resume = true}).analyses[0].resumed_at, 13 * scale);
  EXPECT_EQ(pieces.files(), whole.files());
}

TEST_P(SamplingTest, ThreadsAndRanksChangeNoByte) {
  // Large enough for threads to share its patterns.
  const std::string matrix = emulated() ? dna_matrix(5, 20) : dna_matrix(20, 2000);
  const std::string commands =
      fmt::format("set seed=9; lset nst=2 rates=gamma; mcmc nchains=3 temp=0.001 samplefreq=5 ngen={};",
                  emulated() ? 10 : 30);
  const Folder alone(matrix);
  alone.run(context(), commands);
  for (const int count : {1, 2, 4, 7}) {
    ContextOptions options = context_options();
    options.threads = count == 1 ? 4 : 1;
    const Folder shared(matrix);
    if (count == 1) {
      Context threads(options);
      shared.run(threads, commands);
    } else {
      ThreadRanks ranks(std::vector(count, options), phylo::assist);
      shared.run(ranks.context(), commands);
      EXPECT_GT(ranks.bytes_from(1), 1000);
    }
    EXPECT_EQ(shared.files(), alone.files()) << count;
  }
}

TEST_P(SamplingTest, RefusesChainsThatDoNotFitInMemory) {
  ContextOptions options = context_options();
  options.max_memory = 1 << 20;
  Context small(options);
  EXPECT_THAT(error_of<MemoryError>([&] { Folder(dna_matrix(40, 1000)).run(small, "mcmc;"); }),
              HasSubstr("8 chains need"));
}

class RunTest : public testing::Test {
 protected:
  std::string error_from(const std::string& commands, const phylo::RunOptions& options = {}) {
    const Files before = folder.files();
    const std::string message = error_of([&] { folder.run(context, commands, options); });
    EXPECT_EQ(folder.files(), before);
    return message;
  }

  Context context{{.device = Device::cpu()}};
  Folder folder;
};

TEST_F(RunTest, WritesMrBayessNames) {
  folder.run(context,
             "log start filename=log.txt; mcmc ngen=10 filename=a; sump; sumt;"
             "mcmc nruns=1 filename=b checkpoint=no mcmcdiagn=no;");
  std::string names;
  for (const auto& [name, content] : folder.files()) {
    names += name + ' ';
  }
  EXPECT_EQ(names,
            "a.ckp a.con.tre a.lstat a.mcmc a.parts a.pstat a.run1.p a.run1.t a.run2.p a.run2.t a.trprobs "
            "a.tstat a.vstat b.p b.t log.txt ");
  EXPECT_THAT(folder.files()["log.txt"], HasSubstr("Finished at generation 10"));
}

TEST_F(RunTest, KeepsEarlierSamplesUnlessItIsToldOtherwise) {
  folder.run(context, analysis(20));
  const Files first = folder.files();
  EXPECT_THAT(error_from(analysis(20)), HasSubstr("a.run1.p is there already"));
  folder.run(context, analysis(8), {.overwrite = true});
  EXPECT_LT(folder.files()["a.run1.p"].size(), first.at("a.run1.p").size());
  std::filesystem::remove(folder->path() / "a.ckp");
  EXPECT_THAT(error_from(analysis(20), {.resume = true}), HasSubstr("a.ckp to resume it from"));
}

TEST_F(RunTest, OverwritingOutweighsAppendingButNotWithinAFile) {
  folder.run(context, "mcmc ngen=50;");
  const phylo::RunReport report =
      folder.run(context, "lset nst=2; mcmc ngen=10 append=yes; mcmc ngen=20;", {.overwrite = true});
  EXPECT_EQ(report.analyses[0].resumed_at, 0);
  EXPECT_EQ(report.analyses[1].resumed_at, 10);
}

TEST_F(RunTest, ASummaryWithoutSamplesIsFoundBeforeTheSampling) {
  EXPECT_THAT(error_from("mcmc ngen=10; sumt filename=typo;"),
              HasSubstr("sumt reads typo.run1.t, which is not there"));
}

TEST_F(RunTest, SumtHeedsALaterDeleteAndOutgroup) {
  const phylo::Sumt summary = folder.run(context, "delete t7; mcmc ngen=10; delete t1; outgroup t3; sumt;")
                                  .trees.value_or(phylo::Sumt());
  EXPECT_THAT(summary.taxa, testing::ElementsAre("t2", "t3", "t4", "t5", "t6"));
  EXPECT_EQ(summary.splits.at(1).taxa, "*.***");
  EXPECT_THAT(summary.notes, testing::IsEmpty());
}

TEST_F(RunTest, RefusesToResumeWhatHasChanged) {
  folder.run(context, analysis(20));
  const auto resume = [&](const std::string& commands) { return error_from(commands, {.resume = true}); };
  EXPECT_THAT(resume("exclude 1;" + analysis(40)), HasSubstr("the data"));
  EXPECT_THAT(resume("prset shapepr=exp(3);" + analysis(40)), HasSubstr("the model"));
  EXPECT_THAT(resume(analysis(40, "temp=0.3")), HasSubstr("the chains' settings"));
  EXPECT_THAT(resume(analysis(40, "seed=6")), HasSubstr("its seed is 5"));
  const Files sound = folder.files();
  folder->write("a.run2.p", sound.at("a.run2.p").substr(0, 100));
  EXPECT_THAT(resume(analysis(40)), HasSubstr("a.run2.p is missing or shorter"));
  folder->write("a.ckp", sound.at("a.ckp").substr(0, 1000));
  EXPECT_THAT(resume(analysis(40)), HasSubstr("damaged or cut off"));
  folder->write("a.ckp", "#NEXUS\nbegin trees;\n");
  EXPECT_THAT(resume(analysis(40)), HasSubstr("a checkpoint of MrBayes"));
  folder->write("a.ckp", "headrace phylo checkpoint 2\n");
  EXPECT_THAT(resume(analysis(40)), HasSubstr("from a newer headrace"));
}

TEST_F(RunTest, DropsWhatWasWrittenAfterTheCheckpoint) {
  const Folder whole;
  whole.run(context, analysis(200));
  folder.run(context, analysis(50));
  const std::string checkpoint = folder.files()["a.ckp"];
  folder.run(context, analysis(120), {.resume = true});
  folder->write("a.ckp", checkpoint);
  folder->write("a.run1.p", folder.files()["a.run1.p"] + "124\t-1.2");
  folder.run(context, analysis(200), {.resume = true});
  EXPECT_EQ(folder.files(), whole.files());
}

TEST_F(RunTest, ARunThatIsStoppedGoesOnToTheSameBytes) {
  const std::string commands =
      "set seed=3; mcmc ngen=300 samplefreq=7; ss ngen=2400 nsteps=5 samplefreq=10 filename=s;";
  const Folder whole;
  whole.run(context, commands);
  for (const std::string_view cue : {"Starting", "ss "}) {
    const Cancellation stop;
    Context stoppable({.device = Device::cpu(), .cancellation = stop});
    const auto watch = [&](std::string_view text) {
      if (text.starts_with(cue)) {
        stop.request();
      }
    };
    EXPECT_THROW(folder.run(stoppable, commands, {.resume = true, .on_text = watch}), Cancelled);
  }
  folder.run(context, commands, {.resume = true});
  EXPECT_EQ(folder.files(), whole.files());
}

TEST_F(RunTest, TwoRunsCannotWriteOneSetOfFiles) {
  folder.run(context, analysis(20));
  const io::GrowingFile held(folder->path() / "a.run1.p");
  EXPECT_THAT(error_from(analysis(20), {.overwrite = true}), HasSubstr("a.run1.p"));
}

TEST_F(RunTest, StopsByTheRuleOnceTheRunsAgree) {
  const std::string commands =
      "set seed=1; mcmc ngen=1e6 nchains=1 samplefreq=10 diagnfreq=500 stoprule=yes stopval=0.03; sumt;";
  const phylo::RunReport report = folder.run(context, commands);
  EXPECT_TRUE(report.analyses[0].stopped_by_rule);
  EXPECT_EQ(report.analyses[0].generations % 500, 0);
  EXPECT_LE(report.analyses[0].split_deviation, 0.03);
  EXPECT_EQ(report.analyses[0].split_deviation, report.trees.value().mean_deviation);
  const Files stopped = folder.files();
  folder.run(context, commands, {.resume = true});
  EXPECT_EQ(folder.files(), stopped);
}

TEST_F(RunTest, SteppingStonesGiveAMarginalLikelihoodThatIsKnown) {
  // With three taxa, a column's chance is a polynomial in each branch's exp(-4t/3). Here is its integral.
  const std::vector<std::string> rows{"AAAAAACC", "AAAAACAC", "AAAACAAG"};
  constexpr int cells = 60;
  double sum = 0;
  for (int cell = 0; cell < cells * cells * cells; ++cell) {
    double chance = 1;
    for (int column = 0; column < 8; ++column) {
      double for_column = 0;
      for (const char centre : std::string_view("ACGT")) {
        double term = 0.25;
        for (int taxon = 0, rest = cell; taxon < 3; ++taxon, rest /= cells) {
          const double decay = std::pow((rest % cells + 0.5) / cells, 4.0 / 3 / 2);
          term *= (1 - decay) / 4 + (rows[taxon][column] == centre ? decay : 0);
        }
        for_column += term;
      }
      chance *= for_column;
    }
    sum += chance / (cells * cells * cells);
  }
  for (const char* direction : {"yes", "no"}) {
    const phylo::RunReport report =
        Folder(matrix_of("dna", rows))
            .run(context, fmt::format("set seed=2; prset statefreqpr=fixed(equal) brlenspr=uncon:exp(2);"
                                      "ss ngen=110000 nsteps=10 nchains=1 samplefreq=10 fromprior={};",
                                      direction));
    EXPECT_NEAR(report.analyses[0].marginal_likelihood.value_or(0), std::log(sum), 0.06);
  }
}

TEST_F(RunTest, SamplesMrBayessPosteriorOfThePrimates) {
  HEADRACE_NEED_DATA(data_path("phylo/data"));
  const phylo::RunReport report =
      Folder(read_file(data_path("phylo/data/primates.nex")))
          .run(context,
               "set seed=1; lset nst=6 rates=invgamma; mcmc ngen=60000 nchains=1 samplefreq=50; sump; sumt;");
  EXPECT_NEAR(report.parameters.value().lnl.distribution.mean, -5724.48, 1.5);
  EXPECT_NEAR(report.parameters.value().parameters[0].distribution.mean, 3.18, 0.25);
  EXPECT_EQ(report.trees.value().topologies[0].newick, "(1,2,((((((3,4),5),6),7),(((8,9),10),11)),12))");
}

// These files are of format 1. They must stay as they are, and every later release must resume them.
TEST_F(RunTest, ResumesACheckpointOfFormat1) {
  std::filesystem::copy(source_path("tests/phylo/format1"), folder->path());
  const Files before = folder.files();
  const auto resume_to = [&](std::string setting) {
    const phylo::Script script(folder->path() / "old.nex",
                               {.set = {std::move(setting)}, .output = folder->path()});
    return phylo::run(context, script, {.resume = true}).analyses[0];
  };
  // This is computed afresh from the state that was read, and must be the last line's.
  EXPECT_NEAR(resume_to("ngen=60").lnl[0], -216.7394, 1e-3);
  EXPECT_EQ(resume_to("ngen=80").resumed_at, 60);
  EXPECT_THAT(folder.files()["old.run1.p"], testing::StartsWith(before.at("old.run1.p") + "80\t"));
}

}  // namespace
}  // namespace headrace::test
