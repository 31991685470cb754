#include "phylo/summary/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "headrace/io/panel.hpp"
#include "phylo/mcmc/moves.hpp"
#include "phylo/model/substitution.hpp"

namespace headrace::phylo {
namespace {

std::string prior_text(const Prior& prior) {
  constexpr std::array<std::string_view, 9> families{
      "fixed", "fixed", "uniform", "exponential", "dirichlet", "mixed", "twoexp", "gammadir", "invgamdir"};
  constexpr std::size_t most_shown = 6;
  const std::span<const double> shown =
      std::span(prior.arguments).first(std::min(prior.arguments.size(), most_shown));
  return fmt::format("{}({:.4g}{})", families[static_cast<int>(prior.family)], fmt::join(shown, ","),
                     prior.arguments.size() > most_shown ? ",..." : "");
}

std::string priors_text(const Analysis& analysis) {
  std::string text = "Priors\n";
  const auto add = [&](std::string_view name, std::string_view label, std::string_view prior) {
    text += fmt::format("  {:<22} {}\n", fmt::format("{}{}", name, label), prior);
  };
  for (const Topology& topology : analysis.topologies) {
    add("Tau", topology.label,
        topology.fixed ? "fixed"
        : topology.constraints.empty()
            ? "uniform"
            : fmt::format("uniform under {} constraints", topology.constraints.size()));
  }
  for (const TreeModel& tree : analysis.trees) {
    add("V", tree.label, tree.prior.is_fixed() ? "fixed" : prior_text(tree.prior));
  }
  for (const Parameter& parameter : analysis.parameters) {
    const std::vector<double>& arguments = parameter.prior.arguments;
    std::string prior = prior_text(parameter.prior);
    if (parameter.kind == Kind::protein_matrix && parameter.prior.is_fixed()) {
      prior = fmt::format("fixed({})", protein_matrix_names()[static_cast<int>(arguments[0])]);
    } else if (parameter.kind == Kind::tratio) {
      prior = parameter.prior.is_fixed() ? fmt::format("fixed({:.4g})", arguments[0] / arguments[1])
                                         : fmt::format("beta({:g})", fmt::join(arguments, ","));
    } else if (parameter.kind == Kind::mixed_revmat) {
      prior = fmt::format("all 203 groupings alike, and symdir({:g})", arguments[0]);
    }
    add(name_of(parameter.kind), parameter.label, prior);
  }
  return text;
}

/// Those of one kind together, as there may be a thousand.
std::string moves_text(const Analysis& analysis) {
  std::vector<std::pair<std::string, double>> kinds;
  double total = 0;
  for (const Move& move : moves_for(analysis)) {
    const std::string name = move.name.substr(0, move.name.find_first_of("{)")) + ")";
    if (std::ranges::count(kinds, name, &decltype(kinds)::value_type::first) == 0) {
      kinds.emplace_back(name, 0);
    }
    std::ranges::find(kinds, name, &decltype(kinds)::value_type::first)->second += move.weight;
    total += move.weight;
  }
  std::string text = "Moves\n";
  for (const auto& [name, weight] : kinds) {
    text += fmt::format("  {:5.1f}%  {}\n", 100 * weight / total, name);
  }
  return text;
}

}  // namespace

std::string duration_text(double seconds) {
  for (const auto& [length, unit] : {std::pair(86400.0, "days"), {3600.0, "h"}, {60.0, "min"}}) {
    if (seconds >= 2 * length) {
      return fmt::format("{:.{}f} {}", seconds / length, seconds < 10 * length ? 1 : 0, unit);
    }
  }
  return fmt::format("{:.0f} s", std::max(seconds, 1.0));
}

std::string describe(const SampleStep& step, bool in_full) {
  const Analysis& analysis = step.analysis;
  const Sampling& sampling = analysis.sampling;
  const auto counted = [](int count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
  };
  std::string text =
      fmt::format("{} {}: {} taxa, {} of {}, {} generation{}{}, {} precision{}\n",
                  analysis.stones.steps > 0 ? "ss" : "mcmc", step.name.string(), analysis.taxon_count(),
                  counted(sampling.runs, "run"), counted(sampling.chains, "chain"),
                  io::format_grouped(static_cast<double>(step.course.generations)),
                  step.course.generations == 1 ? "" : "s",
                  analysis.stones.steps > 0 ? " in " + counted(analysis.stones.steps, "step")
                                            : (step.course.stop_rule ? " at most" : ""),
                  sampling.precision == Precision::mixed ? "mixed" : "double",
                  sampling.with_data ? "" : ", without the data");
  text += fmt::format("Divisions\n  {}\n", fmt::join(step.divisions, "\n  "));
  return in_full ? text + priors_text(analysis) + moves_text(analysis) : text;
}

}  // namespace headrace::phylo
