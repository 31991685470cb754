// Long runs that must give what MrBayes's gave, and mix as well.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <map>
#include <sstream>

#include "phylo/benchmarks.hpp"
#include "phylo/workload.hpp"

namespace headrace::bench {
namespace {

using Row = std::vector<std::string>;
using Frequencies = std::map<std::string, double>;

std::vector<Row> rows_of(const std::string& name, int headings) {
  std::ifstream file(data_file(name));
  std::vector<Row> rows;
  for (std::string line; std::getline(file, line);) {
    if (std::istringstream words(line); --headings < 0) {
      rows.emplace_back(std::istream_iterator<std::string>(words), std::istream_iterator<std::string>());
    }
  }
  return rows;
}

double largest_difference(Context& context, const PhyloWorkload& workload, Frequencies expected) {
  const phylo::Sumt summary =
      phylo::sumt(context, workload.samples(".t"), {.least_frequency = 0, .topologies = false});
  for (const phylo::SplitSummary& split : std::span(summary.splits).subspan(summary.taxa.size())) {
    expected[split.taxa] -= split.probability;
  }
  double largest = 0;
  for (const auto& [split, difference] : expected) {
    const auto size = std::ranges::count(split, '*');
    largest = size > 1 && size + 1 < std::ssize(split) ? std::max(largest, std::abs(difference)) : largest;
  }
  return largest;
}

struct Recorded {
  std::string_view name;
  std::string_view matrix;
  std::string_view commands;
  double lnl;
  double lnl_error;
  double split_tolerance;  ///< Mostly for the error of the recorded run, which was short.
};

// The models of phylo/posterior, with longer runs.
constexpr std::array<Recorded, 5> recorded{{
    {"primates_gtr_ig", "primates", "lset nst=6 rates=invgamma; mcmcp ngen=1200000;", -5724.4827, 0.0864,
     0.02},
    {"primates_part", "primates",
     R"(charset p1=2-457\3 660-896\3; charset p2=3-457\3 661-896\3; charset p3=4-457\3 662-896\3;)"
     "charset nc=1 458-659 897 898; partition c=4:p1,p2,p3,nc; set partition=c; lset nst=2 rates=gamma;"
     "unlink tratio=(all) statefreq=(all) shape=(all); prset ratepr=variable; mcmcp ngen=800000;",
     -5445.0257, 0.1643, 0.04},
    {"primates_prior", "primates", "lset nst=6 rates=invgamma; mcmcp data=no ngen=1200000;", 0, 0, 0.03},
    {"cynmix_mkv", "cynmix_morph", "lset coding=variable; mcmcp ngen=2000000;", -2516.8182, 0.2728, 0.15},
    {"papilloma8_wag", "papilloma140", "delete 9-.; prset aamodelpr=fixed(wag); mcmcp ngen=200000;",
     -10219.5569, 0.2303, 0.2},
}};

void compare_with_record(Trial& trial, const Recorded& record) {
  Context context = trial.cpu();
  const PhyloWorkload workload(record.matrix,
                               fmt::format("{} mcmc nchains=1 samplefreq=100;", record.commands));
  workload.run(context);
  const phylo::Sump summary = phylo::sump(context, workload.samples(".p"));
  const auto errors_from = [](const phylo::ParameterSummary& ours, double mean, double variance_of_mean) {
    const double own = ours.distribution.variance / (2 * ours.mean_ess.value_or(1));
    return ours.distribution.mean == mean
               ? 0
               : std::abs(ours.distribution.mean - mean) / std::sqrt(own + variance_of_mean);
  };
  double largest = errors_from(summary.lnl, record.lnl, record.lnl_error * record.lnl_error);
  const std::string stem = fmt::format("phylo/posterior/{}.", record.name);
  const std::vector<Row> rows = rows_of(stem + "pstat", 2);
  check_answer("the parameters", std::ranges::equal(
                                     rows, summary.parameters, {}, [](const Row& row) { return row[0]; },
                                     &phylo::ParameterSummary::name));
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const Row& row = rows[index];
    largest = std::max(largest, errors_from(summary.parameters[index], std::stod(row[1]),
                                            std::stod(row[2]) / (2 * std::stod(row[7]))));
  }
  check_answer("the means", largest < 4);
  trial.report({"largest difference of a mean", largest, "standard errors", true});

  const std::vector<Row> splits = rows_of(stem + "parts", 2);
  Frequencies expected;
  for (const Row& row : rows_of(stem + "tstat", 2)) {
    expected[splits.at(std::stoi(row[0]) - 1)[1]] = std::stod(row[2]);
  }
  largest = largest_difference(context, workload, expected);
  check_answer(fmt::format("the splits, which differ by {:.3f},", largest), largest < record.split_tolerance);
  trial.report({"of a split's frequency", largest, "", true});
}

void compare_with_golden(Trial& trial, std::string_view matrix, int generations, double tolerance) {
  Context context = trial.cpu();
  const PhyloWorkload workload(matrix,
                               fmt::format("{} mcmc ngen={} samplefreq=200;", jukes_cantor, generations));
  Frequencies golden;
  for (const Row& row : rows_of(fmt::format("phylo/golden/{}.splits.tsv", matrix), 1)) {
    golden[row[0]] = std::stod(row[1]);
  }
  workload.run(context);
  const double largest = largest_difference(context, workload, golden);
  check_answer(fmt::format("the splits, which differ by {:.3f},", largest), largest < tolerance);
  trial.report({"largest difference of a split's frequency", largest, "", true});
}

void step_on_stones(Trial& trial) {
  Context context = trial.cpu();
  const PhyloWorkload workload("DS1",
                               fmt::format("{} ss ngen=5100000 nchains=1 samplefreq=20;", jukes_cantor));
  const double found = workload.run(context).marginal_likelihood.value_or(0);
  check_answer(fmt::format("{:.2f}, for the published -7108.42,", found), std::abs(found + 7108.42) < 1);
  trial.report({"log marginal likelihood, less the published -7108.42", found + 7108.42, ""});
}

/// The mean of 8 runs of one chain.
void compare_mixing(Trial& trial, std::string_view matrix, std::string_view model) {
  constexpr int generations = 300'000;
  Context context = trial.cpu();
  const PhyloWorkload workload(
      matrix, fmt::format("{} mcmc ngen={} nruns=8 nchains=1 samplefreq=50;", model, generations));
  workload.run_mrbayes();
  const phylo::Sump theirs = phylo::sump(context, workload.samples(".p"));
  workload.run(context);
  const phylo::Sump ours = phylo::sump(context, workload.samples(".p"));
  const auto per_million = [](const phylo::ParameterSummary& parameter) {
    return parameter.mean_ess.value_or(0) * 1e6 / (0.75 * generations);
  };
  for (const auto& [own, peer] :
       {std::pair(ours.lnl, theirs.lnl), {ours.parameters[0], theirs.parameters[0]}}) {
    trial.report({.name = own.name,
                  .value = per_million(own),
                  .unit = "effective samples in a million generations",
                  .peers = {{"mb", per_million(peer)}}});
  }
}

}  // namespace

std::vector<Benchmark> posterior_benchmarks() {
  std::vector<Benchmark> all;
  all.reserve(recorded.size());
  for (const Recorded& record : recorded) {
    all.push_back({fmt::format("phylo/posterior/{}", record.name), "Means and splits beside a run of MrBayes",
                   [&](Trial& trial) { compare_with_record(trial, record); }});
  }
  const std::string golden = "Splits beside those of ten very long runs of MrBayes";
  const std::string mixing = "Effective samples beside mb's";
  all.insert(
      all.end(),
      {{"phylo/golden/DS1", golden, [](Trial& trial) { compare_with_golden(trial, "DS1", 2'000'000, 0.05); }},
       {"phylo/golden/DS2", golden, [](Trial& trial) { compare_with_golden(trial, "DS2", 1'000'000, 0.02); }},
       {"phylo/golden/DS3", golden, [](Trial& trial) { compare_with_golden(trial, "DS3", 1'000'000, 0.02); }},
       {"phylo/stones", "The marginal likelihood of DS1", step_on_stones},
       {"phylo/mixing/primates", mixing, [](Trial& trial) { compare_mixing(trial, "primates", gtr_gamma); }},
       {"phylo/mixing/DS1", mixing, [](Trial& trial) { compare_mixing(trial, "DS1", jukes_cantor); }}});
  return all;
}

}  // namespace headrace::bench
