#include <gmock/gmock.h>

#include <algorithm>
#include <string>

#include "headrace/phylo/sump.hpp"
#include "headrace/phylo/sumt.hpp"
#include "phylo/scripts.hpp"
#include "phylo/summary/statistics.hpp"
#include "support/oracle.hpp"

namespace headrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class SummaryTest : public testing::Test {
 protected:
  phylo::Sumt sumt_of(const std::vector<std::string>& runs, phylo::SumtOptions options = {}) {
    std::vector<std::filesystem::path> files;
    files.reserve(runs.size());
    for (const std::string& run : runs) {
      files.push_back(folder.write(fmt::format("{}.t", files.size()), run));
    }
    options.burn_in.samples = options.burn_in.samples.value_or(0);
    return phylo::sumt(context, files, options);
  }

  phylo::Sump sump_of(const std::string& text) { return phylo::sump(context, {folder.write("a.p", text)}); }

  Context context{{.device = Device::cpu()}};
  TemporaryDirectory folder;
};

TEST_F(SummaryTest, GivesMrBayessTablesForItsSamples) {
  const std::filesystem::path name = std::filesystem::absolute(data_path("phylo/layout/lay"));
  HEADRACE_NEED_DATA(name.parent_path());
  write(phylo::sump(context, phylo::sample_files(name, ".p")), folder / "lay");
  write(phylo::sumt(context, phylo::sample_files(name, ".t")), folder / "lay");
  for (const char* view :
       {"cut -f 1-8 $a.pstat", "cat $a.lstat $a.tstat", "head -n 14 $a.parts; cut -f 2 $a.parts | sort",
        "cut -f 2-6,8 $a.vstat | sort", "sed -n '8,21p' $a.trprobs",
        "tr '(),' '\\n' <$a.con.tre | sed 's/length_mean.*//' | sort"}) {
    EXPECT_EQ(run_oracle(folder, fmt::format("a=lay; {}", view)),
              run_oracle(folder, fmt::format("a='{}'; {}", name.string(), view)));
  }
}

TEST_F(SummaryTest, CountsSplitsWhereverTheTreesAreRooted) {
  const std::vector<std::string> runs{
      "((a,b),c,(d,e));\n(((e,d),c),(b,a));\n((a,c),b,(d,e));\n((a,b),d,(c,e));",
      "((a,b),c,(d,e));\n((a,d),b,(c,e));\n((a,b),e,(c,d));\n((a,b),d,(c,e));"};
  const phylo::Sumt summary = sumt_of(runs, {.outgroup = "a"});
  ASSERT_EQ(summary.splits.size(), 5 + 6);
  EXPECT_EQ(summary.splits[5].taxa, "..***");
  EXPECT_EQ(summary.splits[5].probability, 0.75);
  EXPECT_EQ(summary.splits[6].taxa, "...**");
  EXPECT_THAT(summary.splits[6].probabilities, ElementsAre(0.75, 0.25));
  // The runs' frequencies differ by 0, 1/2 and four times 1/4.
  EXPECT_NEAR(summary.mean_deviation.value_or(0), 1.5 / 6 / std::numbers::sqrt2, 1e-12);
  EXPECT_EQ(summary.topologies[0].newick, "(1,2,(3,(4,5)))");
  EXPECT_EQ(summary.topologies[0].probability, 0.375);
  EXPECT_EQ(consensus_newick(summary), "(a,b,(c,(d,e)0.500)0.750);");
  EXPECT_EQ(consensus_newick(sumt_of(runs, {.burn_in = {.samples = 1}, .outgroup = "a"})),
            "(a,b,((c,e)0.500,d)0.667);");
}

TEST_F(SummaryTest, AllCompatibleAddsSplitsBelowAHalf) {
  const std::string trees = "((a,b),c,d);\n((a,b),c,d);\n((a,c),b,d);\n((a,d),b,c);\n(a,b,c,d);\n";
  EXPECT_EQ(consensus_newick(sumt_of({trees}, {.outgroup = "a"})), "(a,b,c,d);");
  EXPECT_EQ(consensus_newick(sumt_of({trees}, {.all_compatible = true, .outgroup = "a"})),
            "(a,b,(c,d)0.400);");
}

TEST_F(SummaryTest, PruningJoinsTheBranchesThatAreLeft) {
  const phylo::Sumt summary = sumt_of({"((a:1,x:9):2,b:1,((c:1,d:1):4,(y:9,z:9):9):3);"},
                                      {.outgroup = "a", .deleted = {"x", "y", "z", "w"}});
  EXPECT_EQ(consensus_newick(summary),
            "(a:3.000000e+00,b:1.000000e+00,(c:1.000000e+00,d:1.000000e+00)1.000:7.000000e+00);");
  EXPECT_THAT(summary.notes, ElementsAre(HasSubstr("'w' is to be deleted")));
}

TEST_F(SummaryTest, TellsOfRunsThatAreLeftFromAnotherAnalysis) {
  EXPECT_THAT(sumt_of({"[ID: 1]\n(a,b,c);", "[ID: 2]\n(a,b,c);"}).notes,
              ElementsAre(HasSubstr("1.t has another ID")));
  folder.write("a.p", "");
  folder.write("a.run1.p", "");
  EXPECT_THAT(error_of([&] { phylo::sample_files(folder / "a", ".p"); }),
              HasSubstr("are of different analyses"));
}

TEST_F(SummaryTest, ReadsFilesThatAreStillGrowing) {
  const std::string head = "#NEXUS\nbegin trees;\ntranslate 1 a, 2 b, 3 c;\ntree x = (1:1,2:1,3:1);\n";
  const phylo::Sumt trees = sumt_of({head + "tree y = (1:1,2:", head + "tree y = (1:1,2:1,3:1);\n"});
  EXPECT_EQ(trees.samples, 1);
  EXPECT_THAT(trees.notes,
              ElementsAre(HasSubstr("its last line has no end"), HasSubstr("from 1 to 2 samples")));
  const phylo::Sump numbers = sump_of("[ID: 1]\nGen\tLnL\tTL\n0\t-9\t1\n5\t-7\t3\n10\t-7\t2.");
  EXPECT_EQ(numbers.parameters[0].distribution.mean, 2);
}

TEST_F(SummaryTest, NamesWhatIsWrongWithSamples) {
  EXPECT_THAT(error_of([&] { sump_of("Gen\tLnL\n0\tx\n"); }),
              HasSubstr("a.p:2: expected a number in column 2"));
  EXPECT_THAT(error_of([&] { sump_of("Gen\tLnL\n0\t1\t2\n"); }), HasSubstr("a.p:2: the line has 3 numbers"));
  EXPECT_THAT(error_of([&] { sump_of("Gen\tLnL\n"); }), HasSubstr("has 0 samples"));
  EXPECT_THAT(error_of([&] { sumt_of({"(a,b,(c,d));\n(a,b,c);\n"}); }),
              HasSubstr("0.t:2: the tree has 3 of the 4 taxa"));
  EXPECT_THAT(error_of([&] { sumt_of({"(a,b,c);"}, {.burn_in = {.samples = 1}}); }),
              HasSubstr("leaves none"));
  EXPECT_THAT(error_of([&] { phylo::sample_files(folder / "b", ".t"); }), HasSubstr("no samples named"));
}

TEST_F(SummaryTest, NamesStayTextInThePlot) {
  const std::string picture =
      io::render(plot(sumt_of({"('<a&b>':1,c:1,(d:1,e:2):1);"})), io::ImageFormat::svg);
  EXPECT_THAT(picture, HasSubstr("&lt;a&amp;b&gt;"));
}

TEST(Statistics, EffectiveSizeIsThatOfAnAutoregression) {
  phylo::Random random(1, 0);
  std::vector<double> values(100'000);
  for (std::size_t index = 1; index < values.size(); ++index) {
    values[index] = 0.9 * values[index - 1] + random.normal();
  }
  EXPECT_NEAR(phylo::effective_size(values).value_or(0), 100'000 * 0.1 / 1.9, 400);
  EXPECT_EQ(phylo::effective_size(std::vector(5, 0.1)), std::nullopt);
}

TEST(Statistics, ScaleReductionIsGelmanAndRubins) {
  const std::vector<double> first{1, 2, 3};
  const std::vector<double> second{2, 4, 6};
  // The variance within the runs is 2.5, and that of their means 2.
  EXPECT_NEAR(phylo::distribution_of({first, second}, true).psrf.value_or(0),
              std::sqrt(2.0 / 3 + 1.5 * 2 / 2.5), 1e-12);
}

}  // namespace
}  // namespace headrace::test
