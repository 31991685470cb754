// Beside the programs that people trust: `mb` and `iqtree2`.
#include <gmock/gmock.h>

#include <sstream>
#include <string>

#include "headrace/phylo/lnl.hpp"
#include "headrace/phylo/run.hpp"
#include "phylo/scripts.hpp"
#include "support/oracle.hpp"

namespace headrace::test {
namespace {

constexpr std::string_view tree =
    "(t1:0.1,t2:0.2,((t3:0.05,t4:0.3):0.07,((t5:0.2,t6:0.1):0.02,t7:0.4):0.11):0.15);";

class OracleTest : public testing::Test {
 protected:
  /// MrBayes wants a line for each command.
  std::filesystem::path write(const std::string& matrix, const std::string& commands) const {
    std::string lines = "set autoclose=yes nowarn=yes seed=1 precision=9;\n";
    for (const char character : commands) {
      lines += character;
      lines += character == ';' ? "\n" : "";
    }
    return folder.write(
        "in.nex",
        with_commands(fmt::format("{}begin trees;\ntree given = [&U] {}\nend;\n", matrix, tree), lines));
  }

  void run_mrbayes() const { run_oracle(folder, "mb in.nex </dev/null >log || tail -n 30 log >&2"); }

  /// The first line of a .p file must have the same headings and numbers.
  void expect_same_start(const std::string& matrix, const std::string& commands,
                         const std::string& starts = "tau=given V=given") {
    SCOPED_TRACE(commands);
    const auto path =
        write(matrix, fmt::format("{} mcmcp ngen=1 nruns=1 nchains=1 filename=theirs; startvals {}; mcmc;",
                                  commands, starts));
    run_mrbayes();
    phylo::run(context, phylo::Script(path, {.output = folder / "ours"}), {.overwrite = true});
    const phylo::Sump theirs = phylo::sump(context, {folder / "theirs.p"});
    const phylo::Sump ours = phylo::sump(context, {folder / "ours.p"});
    ASSERT_EQ(ours.columns, theirs.columns);
    for (std::size_t column = 0; column < ours.columns.size(); ++column) {
      const double expected = theirs.traces[0][column][0];
      EXPECT_NEAR(ours.traces[0][column][0], expected, 2e-6 * std::abs(expected)) << ours.columns[column];
    }
  }

  Context context{{.device = Device::cpu()}};
  TemporaryDirectory folder;
};

TEST_F(OracleTest, NucleotideModelsAndPriorsAreMrBayess) {
  HEADRACE_NEED_ORACLE("mb");
  for (const char* commands :
       {"", "lset nst=2 rates=gamma ngammacat=6;", "lset nst=6 rates=invgamma;", "lset nst=mixed;",
        "prset statefreqpr=fixed(empirical);", "prset brlenspr=unconstrained:exp(10);",
        "prset brlenspr=unconstrained:gammadir(2,0.5,0.7,2);",
        "prset brlenspr=unconstrained:invgamdir(3,0.5,0.7,2);", "prset brlenspr=unconstrained:uniform(0,5);",
        "prset brlenspr=unconstrained:twoexp(20,5);",
        "lset rates=gamma; prset shapepr=uniform(0.1,50) statefreqpr=dirichlet(8);",
        "lset nst=2; prset tratiopr=beta(3,2);", "lset nst=6; prset revmatpr=dirichlet(1,2,1,1,2,1);",
        "constraint a = t3 t4; constraint b = 5-7; prset topologypr=constraints(a,b);", "exclude 1-20;"}) {
    expect_same_start(dna_matrix(7, 80), commands);
  }
  expect_same_start(dna_matrix(7, 80), "lset nst=2 rates=invgamma;",
                    "tau=given V=given tratio=(3) alpha=(0.4) pinvar=(0.2) pi=(0.1,0.2,0.3,0.4)");
}

TEST_F(OracleTest, OtherDataAreReadAsInMrBayes) {
  HEADRACE_NEED_ORACLE("mb");
  for (const char* commands :
       {"", "prset aamodelpr=fixed(equalin);", "prset aamodelpr=fixed(wag); lset rates=invgamma;"}) {
    expect_same_start(matrix_of("protein", related_rows(7, 60, residues)), commands);
  }
  for (const char* commands : {"", "lset coding=all;", "lset coding=variable;", "lset coding=informative;",
                               "prset statefreqpr=fixed(0.3,0.7); lset coding=noabsencesites;"}) {
    expect_same_start(matrix_of("restriction", related_rows(7, 60, "0011")), commands);
  }
  // MrBayes heeds `ctype` only if another command on the model follows.
  for (const char* commands : {"", "lset coding=all;", "lset coding=informative rates=gamma;",
                               "ctype ordered: 1-60; lset coding=variable;"}) {
    expect_same_start(matrix_of("standard", related_rows(7, 60, "00011123?")), commands);
  }
}

TEST_F(OracleTest, DivisionsShareWhatTheyShareInMrBayes) {
  HEADRACE_NEED_ORACLE("mb");
  for (const char* commands :
       {"", "lset rates=gamma; prset ratepr=variable;",
        "lset nst=6 rates=invgamma; unlink shape=(all) pinvar=(1) revmat=(all);",
        "lset applyto=(1,2) nst=2; lset applyto=(3) nst=6; unlink statefreq=(all); link statefreq=(1,3);",
        "prset applyto=(1,2,4) ratepr=dirichlet(1,2,3);"}) {
    expect_same_start(
        mixed_matrix(7),
        fmt::format(R"(partition p = 6: 1-60\3, 2-60\3, 3-60\3, 61-80, 81-95, 96-110; set partition=p; {})",
                    commands),
        "tau{all}=given V{all}=given");
  }
}

TEST_F(OracleTest, MrBayesSummarisesOurSamplesAsWeDo) {
  HEADRACE_NEED_ORACLE("mb");
  const std::string matrix = dna_matrix(7, 40);
  const phylo::RunReport report = phylo::run(
      context, phylo::Script(write(matrix, "lset nst=mixed; mcmc ngen=3000 samplefreq=10; sump; sumt;"),
                             {.output = folder / "a"}));
  const auto summaries = [&] {
    // The splits may come in any order, and MrBayes's PSRF weighs the first run double.
    return run_oracle(
        folder, R"((cut -f 1-8 a.pstat; cat a.lstat; sort a.mstat) | grep -v ID:; for table in tstat vstat; do
        awk '/ID|Param/ { next } NR == FNR { taxa[$1] = taxa["length[" $1 "]"] = $2; next } { print taxa[$1], $2, $3, $4, $5, $6 }' \
          a.parts a.$table | sort; done)");
  };
  const std::string ours = summaries();
  write(matrix, "set precision=9; lset nst=mixed; sump filename=a; sumt filename=a;");
  run_oracle(folder, "rm a.pstat a.lstat a.mstat a.parts a.tstat a.vstat");
  run_mrbayes();
  std::istringstream own(ours);
  std::istringstream theirs(summaries());
  int words = 0;
  for (std::string one, other; own >> one; ++words) {
    theirs >> other;
    if (one != other) {
      ASSERT_TRUE(std::isdigit(one[0]) != 0) << ours << "beside\n" << theirs.str();
      ASSERT_NEAR(std::stod(one), std::stod(other), 1e-5 * std::stod(one)) << "word " << words << " of\n"
                                                                           << ours;
    }
  }
  EXPECT_GT(words, 200);
}

TEST_F(OracleTest, ModelNamesMeanWhatTheyDoToIqTree) {
  HEADRACE_NEED_ORACLE("iqtree2");
  folder.write("tree", tree);
  for (const auto& [symbols, model] : {std::pair(bases, "K80{3}+I{0.2}"),
                                       {bases, "GTR{1.5,6,1.2,0.6,9}+F{0.3,0.26,0.14,0.3}+I{0.2}+G6{0.8}"},
                                       {residues, "LG+FQ+G4{0.7}"},
                                       {residues, "WAG+F"},
                                       {residues, "Poisson"}}) {
    std::string fasta;
    for (int taxon = 0; const std::string& row : related_rows(7, 200, symbols)) {
      fasta += fmt::format(">t{}\n{}\n", ++taxon, row);
    }
    const double ours = phylo::lnl(context, phylo::Script(folder.write("in.fa", fasta),
                                                          {.model = model, .tree = folder / "tree"}))
                            .lnl;
    const std::string theirs = run_oracle(
        folder,
        fmt::format(
            "iqtree2 -s in.fa -te tree -blfix -redo -nt 1 -m '{}' | sed -n 's/^BEST SCORE FOUND ://p'",
            model));
    EXPECT_NEAR(ours, std::stod(theirs), 0.002) << model;
  }
}

}  // namespace
}  // namespace headrace::test
