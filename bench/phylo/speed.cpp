// Generations a second: 2 runs of 4 chains, from random trees.
#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "phylo/benchmarks.hpp"
#include "phylo/workload.hpp"

namespace headrace::bench {
namespace {

struct Large {
  std::string_view matrix;
  std::string_view model;
  double beagle_on_h100;  ///< MrBayes 3.2.7a's rates on the host of an H100.
  double vector_build;
};

constexpr Large mammals{"mammals128", gtr_gamma, 46.6, 3.1};
constexpr Large cynipoids{"cynipoid32k", lg_gamma, 113, 1.4};

double rate_of(const Trial& trial, Context& context, std::string_view matrix, std::string_view model,
               int generations, int repetitions) {
  const PhyloWorkload workload(matrix, fmt::format("{} mcmc ngen={};", model, generations));
  return generations / trial.median([&] { return workload.run(context).seconds; }, {repetitions, false});
}

void time_on_gpu(Trial& trial) {
  Context context = trial.gpu();
  const auto rate = [&](const Large& set, std::string_view more) {
    return rate_of(trial, context, set.matrix, fmt::format("{} {}", more, set.model), 5000, 3);
  };
  for (const Large& set : {mammals, cynipoids}) {
    trial.report({.name = std::string(set.matrix),
                  .value = rate(set, ""),
                  .unit = "generations/s",
                  .peers = {{"MrBayes with BEAGLE 4 on an H100", set.beagle_on_h100, true}}});
  }
  trial.report({.name = "mammals128 by genes, unlinked",
                .value = rate(mammals,
                              "set partition=genes; prset ratepr=variable;"
                              "lset nst=6 rates=gamma; unlink revmat=(all) statefreq=(all) shape=(all);"),
                .unit = "generations/s",
                .peers = {{"unsplit", trial.figures().front().value}}});
  for (const Large& set : {mammals, cynipoids}) {
    trial.report({fmt::format("{} in double precision", set.matrix), rate(set, "set beagleprecision=double;"),
                  "generations/s"});
  }
}

void time_on_cpu(Trial& trial, int threads) {
  Context context = trial.cpu(threads);
  for (const Large& set : {mammals, cynipoids}) {
    trial.report(
        {.name = std::string(set.matrix),
         .value = rate_of(trial, context, set.matrix, set.model, threads == 1 ? 200 : 500, 1),
         .unit = "generations/s",
         .peers = {{"MrBayes's vector build on a thread of an H100's host", set.vector_build, true}}});
  }
}

void time_beside_mrbayes(Trial& trial) {
  Context context = trial.cpu(1);
  for (const auto& [matrix, generations] : {std::pair("primates", 20'000), {"DS1", 10'000}}) {
    for (const auto& [name, model] : {std::pair("JC", jukes_cantor), {"GTR+G", gtr_gamma}}) {
      const PhyloWorkload workload(matrix, fmt::format("{} mcmc ngen={};", model, generations));
      const double own_calculator = workload.run_mrbayes(false);
      const auto [ours, with_beagle] = trial.medians_in_turn(
          [&](int which) { return which == 0 ? workload.run(context).seconds : workload.run_mrbayes(); },
          {3, false});
      trial.report({.name = fmt::format("{}, {}", matrix, name),
                    .value = generations / ours,
                    .unit = "generations/s",
                    .peers = {{"mb with BEAGLE", generations / with_beagle},
                              {"mb without", generations / own_calculator}}});
    }
  }
}

}  // namespace

std::vector<Benchmark> sampling_speed_benchmarks() {
  return {
      {"phylo/speed/gpu", "5,000 generations of 8 chains on 29,198 bases and on 32,307 residues",
       time_on_gpu},
      {"phylo/speed/one-thread", "200 generations of the same", [](Trial& trial) { time_on_cpu(trial, 1); }},
      {"phylo/speed/threads", "500 generations of the same, on all threads",
       [](Trial& trial) { time_on_cpu(trial, 0); }},
      {"phylo/speed/mrbayes", "Two small alignments on one thread, beside mb", time_beside_mrbayes}};
}

}  // namespace headrace::bench
