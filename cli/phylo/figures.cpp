#include "phylo/figures.hpp"

#include <numeric>

namespace headrace::cli {
namespace {

Figures figures_of(const phylo::ParameterSummary& parameter) {
  Figures figures;
  figures.add("name", parameter.name);
  figures.add("mean", parameter.distribution.mean);
  figures.add("variance", parameter.distribution.variance);
  figures.add("median", parameter.distribution.median);
  figures.add("lower", parameter.distribution.lower);
  figures.add("upper", parameter.distribution.upper);
  figures.add("min_ess", parameter.least_ess);
  figures.add("mean_ess", parameter.mean_ess);
  figures.add("psrf", parameter.distribution.psrf);
  return figures;
}

}  // namespace

void add_figures(Figures& figures, const phylo::Sump& summary) {
  figures.add("runs", summary.traces.size());
  figures.add("burn_in", summary.burn_in);
  figures.add("samples", summary.samples);
  std::vector<Figures> parameters{figures_of(summary.lnl)};
  for (const phylo::ParameterSummary& parameter : summary.parameters) {
    parameters.push_back(figures_of(parameter));
  }
  figures.add("parameters", parameters);
  std::vector<Figures> models;
  for (const auto& [name, probabilities] : summary.models) {
    models.emplace_back().add("name", name);
    models.back().add("probability", std::reduce(probabilities.begin(), probabilities.end()) /
                                         static_cast<double>(probabilities.size()));
  }
  figures.add("models", models);
}

void add_figures(Figures& figures, const phylo::Sumt& summary) {
  figures.add("taxa", summary.taxa.size());
  figures.add("runs", summary.runs);
  figures.add("burn_in", summary.burn_in);
  figures.add("samples", summary.samples);
  figures.add("split_deviation", summary.mean_deviation);
  figures.add("largest_split_deviation", summary.largest_deviation);
  figures.add("topologies",
              summary.topologies.empty() ? std::nullopt : std::optional(summary.topologies.size()));
  figures.add("consensus", phylo::consensus_newick(summary));
}

}  // namespace headrace::cli
