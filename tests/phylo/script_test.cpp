// MrBayes's commands, and the options that override them.
#include <gmock/gmock.h>

#include <string>

#include "headrace/phylo/check.hpp"
#include "headrace/phylo/run.hpp"
#include "phylo/scripts.hpp"
#include "support/oracle.hpp"

namespace headrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Its commands begin in line 15.
std::string file_with(std::string_view commands) {
  return with_commands(dna_matrix(6, 30), commands);
}

std::string model_of(std::string_view commands, const phylo::ScriptOptions& options = {}) {
  return kernel::to_bytes(first_analysis(script_of(file_with(commands), options)));
}

std::vector<std::int64_t> division_sizes(std::string_view commands) {
  std::vector<std::int64_t> sizes;
  for (const phylo::Division& division : analysis_of(dna_matrix(6, 30), commands).divisions) {
    sizes.push_back(division.characters);
  }
  return sizes;
}

TEST(Script, TakesAbbreviationsInAnyCase) {
  EXPECT_TRUE(model_of("LS NST = 6 Ra=InvG; prs shapep=exp(2); mcmc nch=2 sample=10 temp=.2;") ==
              model_of("lset nst=6 rates=invgamma; prset shapepr=exponential(2.0);"
                       "mcmcp nchains=2 samplefreq=10 temperature=0.2; mcmc;"));
}

TEST(Script, ReadsSetsOfCharacters) {
  EXPECT_THAT(division_sizes(
                  R"(charset a = 1-.\3; charset b = 2 - . \ 3 3-30\3; partition p = 2: a, b; set part=p;)"),
              ElementsAre(10, 20));
  EXPECT_THAT(division_sizes("charset a = 1-10; exclude a 29 30; include 3;"), ElementsAre(19));
  EXPECT_THAT(division_sizes("partition p = 3: 1-4, 5-9, 10-.; set partition=p; exclude 5-9;"),
              ElementsAre(4, 21));
}

TEST(Script, DeletesTaxaAndMovesTheOutgroup) {
  const phylo::Analysis analysis =
      analysis_of(dna_matrix(6, 30), "taxset gone = t1 3-4; delete gone; restore t4; outgroup t5;");
  EXPECT_THAT(analysis.taxa, ElementsAre("t2", "t4", "t5", "t6"));
  EXPECT_EQ(analysis.outgroup, 2);
}

TEST(Script, NamesEachMistakeWithItsLine) {
  for (const auto& [commands, message] : std::vector<std::pair<std::string, std::string>>{
           {"preset x=1;", "unknown command 'preset'; did you mean 'prset'?"},
           {"lset rats=gamma;", "did you mean 'rates'?"},
           {"mcmc n=5;", "'n'"},
           {"mcmc ngen=-5;", "-5"},
           {"prset brlenspr=clock:uniform;", "brlenspr=clock"},
           {"calibrate t1=fixed(1);", "clock"},
           {"lset nucmodel=codon;", "nucmodel=codon"},
           {"lset nucmodel=doublet;", "nucmodel=doublet"},
           {"lset covarion=yes;", "covarion=yes"},
           {"lset applyto=(2) nst=6;", "there is no division '2'"},
           {"charset a = 1-31;", "31"},
           {"partition p = 2: 1-20, 20-30;", "character 20"},
           {"partition p = 2: 1-18, 20-30;", "character 19"},
           {"set partition=genes;", "unknown partition 'genes'"},
           {"outgroup t9;", "'t9'"},
           {"prset statefreqpr=fixed(0.5,0.5,0.5,0.5);", "add up to 2"},
           {"constraint a = 2 3; constraint b = 3 4; prset topologypr=constraints(a,b); mcmc;",
            "the constraints 'a' and 'b' conflict"},
           {"startvals alpha=2; mcmc;", "no parameter alpha"},
           {"ss ngen=1000;", "too few for 50 steps"},
           {"execute nowhere.nex;", "there is no file 'nowhere.nex'"}}) {
    EXPECT_THAT(error_of([&] { script_of(file_with(commands)); }),
                testing::AllOf(testing::StartsWith("test.nex:15: "), HasSubstr(message)));
  }
}

TEST(Script, FindsAMistakeThatComesAfterTheAnalysis) {
  EXPECT_THAT(error_of([] { script_of(file_with("mcmc;\nsump burning=5;\nsumt contyp=all;\nsumy;")); }),
              testing::AllOf(HasSubstr(":16: "), testing::Not(HasSubstr(":17: ")), HasSubstr(":18: ")));
}

TEST(Script, NotesWhatHasNoEffect) {
  const phylo::Script script =
      script_of(file_with("set autoclose=yes beaglescaling=dynamic;\nshowmodel;\npropset "
                          "ExtTBR(Tau,V)$prob=0;\nmcmc; plot; quit; nonsense;"));
  EXPECT_THAT(script.notes(),
              ElementsAre(HasSubstr(":15: beaglescaling has no effect"), HasSubstr(":16: showmodel"),
                          HasSubstr(":17: propset"), HasSubstr(":18: plot")));
}

TEST(Script, ALaterAnalysisDoesNotTakeAnEarliersFiles) {
  const phylo::Script script = script_of(file_with("mcmc filename=a; lset nst=2; mcmc;"));
  EXPECT_EQ(script.plan().analyses()[0]->name, "a.1");
  EXPECT_EQ(script.plan().analyses()[1]->name, "a");
}

TEST(Script, ASummaryKeepsToItsAnalysisUnderAnotherName) {
  const phylo::Script script =
      script_of(file_with("mcmc filename=a; mcmc filename=b; sump filename=a;"), {.output = "o"});
  EXPECT_EQ(script.plan().analyses()[0]->name, "o.1");
  EXPECT_EQ(std::get<phylo::SumpStep>(script.plan().steps.back()).files.name, "o.1");
}

TEST(Script, TheChainsSettingsOutliveAMatrix) {
  const phylo::Script script =
      script_of(file_with("lset nst=2; mcmc ngen=300 nruns=1;") + file_with("mcmc;"));
  const phylo::SampleStep& second = *script.plan().analyses()[1];
  EXPECT_EQ(second.course.generations, 300);
  EXPECT_EQ(second.analysis.sampling.runs, 1);
  EXPECT_EQ(second.analysis.parameters.size(), 1);
}

TEST(Script, TakesOtherSpellings) {
  const std::string thirds = "partition p = 3: 1-10, 11-20, 21-30; set partition=p;";
  EXPECT_TRUE(model_of(thirds + "lset applyto=(2 - .) nst=2; prset clockvarpr=igr; mcmc swapadjacent=no;") ==
              model_of(thirds + "lset applyto=(2,3) nst=2;"));
  const std::string proteins = matrix_of("protein", related_rows(4, 9, residues));
  EXPECT_TRUE(
      kernel::to_bytes(analysis_of(proteins, "lset nucmodel=protein; prset aamodelpr=fixed(Blosum62);")) ==
      kernel::to_bytes(analysis_of(proteins, "prset aamodelpr=fixed(blosum);")));
}

TEST(Script, NotesWhereTheModelOrTheBurnInIsNotAsItWasWritten) {
  const std::string halves = "partition p = 2: 1-10, 11-30; set partition=p;";
  for (const auto& [commands, note] :
       {std::pair("prset applyto=(1) statefreqpr=fixed(equal);", "are unlinked"),
        {"prset ratepr=variable; unlink brlens=(all);", "a variable rate has no effect"},
        {"mcmc ngen=5000; sump relburnin=no burnin=1000;", "would leave none of the 11"}}) {
    EXPECT_THAT(script_of(file_with(halves + commands)).notes(), ElementsAre(HasSubstr(note)));
  }
}

TEST(ScriptOptions, OverrideTheFile) {
  EXPECT_TRUE(model_of("lset nst=2; mcmc nchains=3;",
                       {.set = {"nchains=1 nst=6", "shapepr=exp(2)", "rates=gamma"}}) ==
              model_of("lset nst=6 rates=gamma; prset shapepr=exp(2); mcmc nchains=1;"));
  EXPECT_TRUE(model_of("", {.precision = Precision::full}) == model_of("set beagleprecision=double;"));
  for (const auto& [name, commands] : {std::pair("GTR+I+G", "lset nst=6 rates=invgamma;"),
                                       {"jc", "prset statefreqpr=fixed(equal);"},
                                       {"HKY{5}+F+G8{0.5}",
                                        "lset nst=2 rates=gamma ngammacat=8; prset tratiopr=fixed(5) "
                                        "statefreqpr=fixed(observed) shapepr=fixed(0.5);"}}) {
    EXPECT_TRUE(model_of("", {.model = name}) == model_of(commands)) << name;
  }
  EXPECT_THAT(error_of([] { model_of("", {.model = "GTR+R4"}); }), HasSubstr("'+r4' is not supported"));
  EXPECT_THAT(error_of([] { model_of("", {.model = "LG"}); }), HasSubstr("is a model for protein data"));
}

TEST(ScriptOptions, PartitionFilesUnlinkTheirDivisions) {
  const TemporaryDirectory folder;
  const std::string expected = model_of(
      R"(partition p = 2: 1-.\2, 2-.\2; set partition=p; lset nst=6 rates=gamma; prset ratepr=variable;)"
      "unlink revmat=(all) statefreq=(all) shape=(all);");
  for (const char* text : {"DNA, odd = 1-30\\2\n\nDNA, even = 2-10\\2, 12-30\\2\n",
                           "#nexus\nbegin sets;\ncharset odd = 1-.\\2;\ncharset even = 2-.\\2;\nend;\n"}) {
    EXPECT_TRUE(model_of("", {.model = "GTR+G", .partitions = folder.write("parts", text)}) == expected)
        << text;
  }
}

TEST(UsersFiles, RunAsTheyAre) {
  HEADRACE_NEED_DATA(data_path("phylo/users"));
  Context context({.device = Device::cpu()});
  for (const auto& [name, taxa, characters] : {std::tuple("araneidae_morph.nex", 71, 82),
                                               {"fungi_codons_crlf.nex.gz", 52, 738},
                                               {"sceloporus_codon_parts.nex.gz", 123, 2097},
                                               {"camptoloma_mixed.nex.gz", 73, 8787},
                                               {"mesquite_merged.nex.gz", 32, 2021}}) {
    SCOPED_TRACE(name);
    const TemporaryDirectory folder;
    const phylo::Script script(data_path("phylo/users") / name,
                               {.set = {"ngen=20 samplefreq=5"}, .seed = 1, .output = folder.path()});
    const phylo::Check found = phylo::check(context, script);
    EXPECT_EQ(std::pair(found.taxa, static_cast<int>(found.characters)), std::pair(taxa, characters));
    const phylo::Sump summary = phylo::sump(context, phylo::run(context, script).analyses[0].parameter_files);
    EXPECT_GT(summary.traces[0][1].back(), summary.traces[0][1].front());
  }
  EXPECT_THAT(error_of([] { return phylo::Script(data_path("phylo/users/zoopagales_typos.nex.gz")); }),
              HasSubstr(":920: unknown command 'preset'; did you mean 'prset'?"));
}

}  // namespace
}  // namespace headrace::test
