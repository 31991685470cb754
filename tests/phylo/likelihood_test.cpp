#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <string>

#include "headrace/phylo/lnl.hpp"
#include "phylo/mcmc/team.hpp"
#include "phylo/model/special_functions.hpp"
#include "phylo/reference.hpp"
#include "phylo/scripts.hpp"
#include "support/backends.hpp"
#include "support/oracle.hpp"

namespace headrace::test {
namespace {

using phylo::Analysis;
using phylo::ChainRecord;
using phylo::Sampler;

class LikelihoodTest : public BackendTest {
 protected:
  std::vector<ChainRecord> advance(const Sampler& sampler, const std::vector<ChainRecord>& records,
                                   int generations) {
    return phylo::Team(sampler, context(), executor(), 0, records).advance(0, generations).chains;
  }

  /// Two chains take some generations in each precision, and must then know their likelihoods.
  void expect_reference(Analysis analysis, int generations) {
    analysis.sampling.runs = 1;
    analysis.sampling.chains = 2;
    for (const auto& [precision, tolerance] : {std::pair(Precision::mixed, 1e-6), {Precision::full, 1e-10}}) {
      analysis.sampling.precision = precision;
      const Sampler sampler(analysis, {1, 2}, phylo::moves_for(analysis));
      const std::vector<ChainRecord> records =
          advance(sampler, {sampler.first_record(0), sampler.first_record(1)},
                  emulated() ? generations / 10 : generations);
      const double expected = reference_lnl(analysis, records[1].state);
      EXPECT_NEAR(records[1].lnl, expected, -tolerance * expected);
    }
  }
};
HEADRACE_TEST_ON_ALL_BACKENDS(LikelihoodTest);

TEST_P(LikelihoodTest, NucleotideModels) {
  const std::string matrix = matrix_of("dna", related_rows(9, 150, "AAACCCGGGTTTRYKMSWBDHVN-"));
  for (const char* model :
       {"nst=1", "nst=2 rates=propinv", "nst=6 rates=invgamma", "nst=mixed rates=gamma"}) {
    SCOPED_TRACE(model);
    expect_reference(analysis_of(matrix, fmt::format("lset {};", model)), 300);
  }
}

TEST_P(LikelihoodTest, AnyNumberOfCategories) {
  for (const int categories : {1, 2, 3, 5, 9}) {
    SCOPED_TRACE(categories);
    expect_reference(analysis_of(mixed_matrix(4), fmt::format("lset rates=gamma ngammacat={};", categories)),
                     40);
  }
}

TEST_P(LikelihoodTest, AnyNumberOfPatterns) {
  for (const int patterns : {1, 15, 16, 17, 63, 64, 65, 128, 129, 256, 257, 512, 513, 1100}) {
    SCOPED_TRACE(patterns);
    // Each column spells its number.
    std::vector<std::string> rows(6);
    for (int pattern = 0; pattern < patterns; ++pattern) {
      for (int taxon = 0; taxon < 6; ++taxon) {
        rows[taxon] += "ACGT"[pattern >> (2 * taxon) & 3];
      }
    }
    expect_reference(analysis_of(matrix_of("dna", rows), "lset rates=gamma;"), 20);
    expect_reference(analysis_of(matrix_of("protein", rows)), 10);
  }
}

TEST_P(LikelihoodTest, ProteinModels) {
  const std::string matrix = matrix_of("protein", related_rows(5, 140, "ARNDCQEGHILKMFPSTWYVBZX-"));
  for (const char* model : {"prset aamodelpr=mixed; lset rates=invgamma;", "prset aamodelpr=fixed(gtr);",
                            "prset aamodelpr=fixed(equalin);"}) {
    SCOPED_TRACE(model);
    expect_reference(analysis_of(matrix, model), 100);
  }
}

TEST_P(LikelihoodTest, MorphologyAndRestrictionSites) {
  const std::string morphology = matrix_of("standard", related_rows(7, 60, "00001111222334569?"));
  for (const char* model : {"lset coding=all;", "lset coding=informative rates=gamma;"}) {
    SCOPED_TRACE(model);
    expect_reference(analysis_of(morphology, model), 100);
  }
  expect_reference(
      analysis_of(matrix_of("standard", related_rows(7, 60, "0001112234?")), "ctype ordered: 1-40;"), 100);
  expect_reference(analysis_of(matrix_of("restriction", related_rows(7, 60, "0001111?"))), 100);
}

TEST_P(LikelihoodTest, DivisionsWithTreesOfTheirOwn) {
  for (const char* model : {"prset ratepr=variable;", "unlink brlens=(1,3);", "unlink topology=(2);"}) {
    SCOPED_TRACE(model);
    expect_reference(analysis_of(mixed_matrix(6), model), 300);
  }
}

TEST_P(LikelihoodTest, ThreeTaxa) {
  expect_reference(analysis_of(dna_matrix(3, 50), "lset nst=6 rates=gamma;"), 100);
}

TEST_P(LikelihoodTest, AThousandTaxaDoNotUnderflow) {
  std::vector<std::string> rows = related_rows(1000, 4, "ACGT");
  const Analysis analysis = analysis_of(matrix_of("dna", rows), "lset rates=invgamma;");
  expect_reference(analysis, 30);
  // A column's likelihood is far below the least double.
  EXPECT_LT(reference_lnl(analysis, Sampler(analysis, {}, {}).first_record(0).state), 4 * -750);
}

TEST_P(LikelihoodTest, ThreeHundredDivisions) {
  std::string commands = "partition many = 300: 1-2";
  for (int first = 3; first < 600; first += 2) {
    commands += fmt::format(", {}-{}", first, first + 1);
  }
  commands += "; set partition=many; lset nst=2; unlink tratio=(all); prset ratepr=variable;";
  expect_reference(analysis_of(dna_matrix(4, 600), commands), emulated() ? 10 : 200);
}

TEST_P(LikelihoodTest, WhatIsCachedHasTheBitsOfAFreshLikelihood) {
  const Analysis analysis =
      analysis_of(mixed_matrix(14),
                  "lset applyto=(1) nst=6 rates=invgamma; lset applyto=(3) rates=gamma;"
                  "prset ratepr=variable aamodelpr=mixed; unlink brlens=(4); mcmc nruns=1 nchains=2;");
  const Sampler sampler(analysis, {3, 4}, phylo::moves_for(analysis));
  phylo::Team team(sampler, context(), executor(), 0,
                   std::vector{sampler.first_record(0), sampler.first_record(1)});
  for (int generation = 0; generation < (emulated() ? 60 : 5000);) {
    const int from = generation;
    generation += 1 + generation / 8;
    const std::vector<ChainRecord> cached = team.advance(from, generation).chains;
    const std::vector<ChainRecord> fresh = advance(sampler, cached, 0);
    ASSERT_EQ(cached[0].lnl, fresh[0].lnl) << generation;
    ASSERT_EQ(cached[1].lnl, fresh[1].lnl) << generation;
    ASSERT_EQ(cached[1].lnpr, fresh[1].lnpr) << generation;
  }
}

TEST_P(LikelihoodTest, ImpossibleDataGiveMinusInfinity) {
  const std::string fasta = ">a\nAA\n>b\nAC\n>c\nAC\n";
  EXPECT_EQ(phylo::lnl(context(), script_of(fasta, {.tree = "(a:0,b:0,c:1);"})).lnl, -HUGE_VAL);
  // The branch to `a` is all that has a length, and Jukes and Cantor give its two chances.
  const double change = (1 - std::exp(-4.0 / 3 * 0.3)) / 4;
  EXPECT_NEAR(phylo::lnl(context(), script_of(fasta, {.tree = "(a:0.3,b:0,c:0);"})).lnl,
              std::log((1 - 3 * change) / 4 * change / 4), 1e-6);
}

struct Published {
  std::string_view file;
  double lnl;
  double lnpr;
};

// MrBayes 3.2.7a's, and for the two largest IQ-TREE's.
constexpr std::array<Published, 19> published{{
    {"primates.JC", -6442.232935, 14.276271},
    {"primates.HKY_G", -5852.635729, 14.276271},
    {"primates.GTR_I_G", -5835.449504, 14.276271},
    {"DS1.JC", -7029.304136, 131.961332},
    {"DS1.GTR_I_G", -7164.635102, 131.961332},
    {"cynmix_morph.Mk", -3674.579970, 71.024404},
    {"cynmix_morph.Mkv", -3628.073661, 71.024404},
    {"cynmix_morph.Mkv_G", -3292.579313, 71.024404},
    {"cynmix_morph.Mk_informative", -3519.683547, 71.024404},
    {"cynmix_morph.Mkv_ordered", -3885.547084, 71.024404},
    {"avian_ovomucoids.WAG_G", -3194.439774, 54.232049},
    {"avian_ovomucoids.LG_G", -3220.717327, 54.232049},
    {"avian_ovomucoids.JTT", -3205.375752, 54.232049},
    {"cynmix.Mkv_and_GTR_G", -30736.094490, 71.024404},
    {"kim.GTR_G_WAG_Mkv", -19369.243454, 76.016149},
    {"papilloma140.WAG_G", -123324.662243, -189.763875},
    {"papilloma140.LG_G", -122749.617984, -189.763875},
    {"mammals128.GTR_I_G", -842408.0404, 0},
    {"cynipoid32k.LG_G", -501458.6488, 0},
}};

TEST_P(LikelihoodTest, GivesThePublishedValues) {
  HEADRACE_NEED_DATA(data_path("phylo/lnl"));
  const TemporaryDirectory folder;
  for (const auto& file : std::filesystem::directory_iterator(data_path("phylo/data"))) {
    std::filesystem::create_symlink(std::filesystem::absolute(file),
                                    folder / file.path().filename().string());
  }
  // The last four are slow on the emulator, and on the CPU's lesser targets.
  const bool takes_all = !emulated() && GetParam().vector_target == 0;
  for (const auto& [file, lnl, lnpr] : std::span(published).first(takes_all ? published.size() : 15)) {
    SCOPED_TRACE(file);
    const auto path = folder.write("lnl.nex", read_file(data_path(fmt::format("phylo/lnl/{}.nex", file))));
    for (const auto& [precision, tolerance] : {std::pair(Precision::mixed, 1e-6), {Precision::full, 1e-7}}) {
      const phylo::LogLikelihood found = phylo::lnl(context(), phylo::Script(path, {.precision = precision}));
      EXPECT_NEAR(found.lnl, lnl, -tolerance * lnl);
      EXPECT_NEAR(lnpr == 0 ? 0 : found.lnpr, lnpr, 1e-6);
    }
  }
}

TEST(ProteinMatrices, GiveMrBayessLikelihoods) {
  HEADRACE_NEED_DATA(data_path("phylo/data"));
  Context context({.device = Device::cpu()});
  for (const auto& [model, lnl] : {std::pair("JTT", -3205.37575162),
                                   {"Dayhoff", -3312.11314768},
                                   {"mtREV", -3446.14377338},
                                   {"mtMAM", -3534.66170734},
                                   {"WAG", -3260.49905643},
                                   {"rtREV", -3348.12426751},
                                   {"cpREV", -3311.00611714},
                                   {"VT", -3326.57495738},
                                   {"Blosum62", -3328.31148338},
                                   {"LG", -3281.43342951}}) {
    const phylo::Script script(data_path("phylo/data/avian_ovomucoids.nex"),
                               {.precision = Precision::full,
                                .model = model,
                                .tree = data_path("phylo/trees/avian_ovomucoids.nwk")});
    EXPECT_NEAR(phylo::lnl(context, script).lnl, lnl, -1e-7 * lnl) << model;
  }
}

TEST(GammaRates, AreTheMeansOfEqualSlices) {
  std::vector<double> rates(4);
  phylo::gamma_rates(0.5, rates);
  // Yang (1994).
  EXPECT_THAT(rates, testing::Pointwise(testing::DoubleNear(5e-5), {0.0334, 0.2519, 0.8203, 2.8944}));
  // A shape of 1 is the exponential distribution, whose mean above its median is 1 + ln 2.
  rates.resize(2);
  phylo::gamma_rates(1, rates);
  EXPECT_NEAR(rates[1], 1 + std::numbers::ln2, 1e-12);
  for (const double shape : {1e-5, 1e-3, 0.05, 30.0, 1e4}) {
    rates.resize(8);
    phylo::gamma_rates(shape, rates);
    EXPECT_TRUE(std::ranges::is_sorted(rates) && rates[0] >= 0) << shape;
    EXPECT_NEAR(std::reduce(rates.begin(), rates.end()), 8, 1e-9) << shape;
  }
}

}  // namespace
}  // namespace headrace::test
