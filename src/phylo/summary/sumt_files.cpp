// A summary of trees as text, in MrBayes's layouts.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "headrace/io/panel.hpp"
#include "headrace/phylo/sumt.hpp"
#include "phylo/summary/files.hpp"
#include "phylo/summary/statistics.hpp"
#include "phylo/tree/clades.hpp"

namespace headrace::phylo {
namespace {

/// `branch` gives what follows a leaf's name or an inner node's parenthesis.
template <class Branch>
std::string consensus_text(const Sumt& summary, bool with_names, const Branch& branch) {
  Clades clades;
  for (const ConsensusNode& node : summary.consensus) {
    clades.push_back({.parent = node.parent, .taxon = node.taxon});
  }
  return to_newick(clades,
                   [&](int clade) {
                     const ConsensusNode& node = summary.consensus[clade];
                     const std::string name = node.taxon < 0 ? ""
                                                             : (with_names ? as_word(summary.taxa[node.taxon])
                                                                           : std::to_string(node.taxon + 1));
                     return clade == 0 ? name : name + branch(summary.splits[node.split], node.taxon < 0);
                   }) +
         ";";
}

std::string plain_consensus(const Sumt& summary, bool with_names, bool with_support, int digits) {
  return consensus_text(summary, with_names, [&](const SplitSummary& split, bool is_inner) {
    return (is_inner && with_support ? fmt::format("{:.3f}", split.probability) : "") +
           (split.length ? fmt::format(":{:.{}e}", split.length->median, digits) : "");
  });
}

std::string figtree_branch(const SplitSummary& split, int digits) {
  const double deviation = std::sqrt(variance_of(split.probabilities));
  const auto [least, most] = std::ranges::minmax(split.probabilities);
  std::string text =
      split.probabilities.size() == 1
          ? fmt::format("[&prob={:.8e},prob(percent)=\"{:.0f}\"]", split.probability, 100 * split.probability)
          : fmt::format(
                "[&prob={0:.8e},prob_stddev={1:.8e},prob_range={{{2:.8e},{3:.8e}}},prob(percent)=\"{4:.0f}\","
                "prob+-sd=\"{4:.0f}+-{5:.0f}\"]",
                split.probability, deviation, least, most, 100 * split.probability, 100 * deviation);
  if (const std::optional<Distribution>& length = split.length) {
    text += fmt::format(
        ":{0:.{1}e}[&length_mean={2:.8e},length_median={0:.8e},length_95%HPD={{{3:.8e},{4:.8e}}}]",
        length->median, digits, length->mean, length->lower, length->upper);
  }
  return text;
}

std::string consensus_file(const Sumt& summary, ConsensusFormat format, int digits) {
  std::string labels;
  std::string translation;
  for (std::size_t taxon = 0; taxon < summary.taxa.size(); ++taxon) {
    const std::string word = as_word(summary.taxa[taxon]);
    labels += fmt::format("\t\t{}\n", word);
    translation += fmt::format("\t\t{}\t{}{}\n", taxon + 1, word, taxon + 1 < summary.taxa.size() ? "," : "");
  }
  const std::string_view name = summary.all_compatible ? "con_all_compat" : "con_50_majrule";
  const std::string trees = format == ConsensusFormat::figtree
                                ? fmt::format("   tree {} = [&U] {}\n", name,
                                              consensus_text(summary, false,
                                                             [&](const SplitSummary& split, bool) {
                                                               return figtree_branch(split, digits);
                                                             }))
                                : fmt::format(
                                      "   [With each split's probability, and the median of its branch's "
                                      "length.]\n   tree {0} = {1}\n\n"
                                      "   [The same without the probabilities.]\n   tree {0} = {2}\n",
                                      name, plain_consensus(summary, false, true, digits),
                                      plain_consensus(summary, false, false, digits));
  return fmt::format(
      "#NEXUS\n[ID: {}]\nbegin taxa;\n\tdimensions ntax={};\n\ttaxlabels\n{}\t\t;\nend;\n"
      "begin trees;\n\ttranslate\n{}\t\t;\n{}end;\n",
      summary.id, summary.taxa.size(), labels, translation, trees);
}

std::string topology_file(const Sumt& summary) {
  std::string text = fmt::format(
      "#NEXUS\n[ID: {}]\n[The sampled topologies, from the most probable down.\n"
      "\"p\" is the posterior probability of one, and\n\"P\" the sum of those probabilities\n"
      "up to and with it.]\n\nbegin trees;\n   translate\n",
      summary.id);
  const std::size_t width = fmt::formatted_size("{}", summary.taxa.size());
  for (std::size_t taxon = 1; taxon <= summary.taxa.size(); ++taxon) {
    text += fmt::format("   {:>{}} {}{}\n", taxon, width, as_word(summary.taxa[taxon - 1]),
                        taxon == summary.taxa.size() ? ';' : ',');
  }
  double so_far = 0;
  for (int number = 1; const TopologySummary& topology : summary.topologies) {
    so_far += topology.probability;
    text += fmt::format("   tree tree_{0} [p = {1:.3f}, P = {2:.3f}] = [&W {1:.6f}] {3};\n", number++,
                        topology.probability, so_far, topology.newick);
  }
  return text + "end;\n";
}

}  // namespace

void write(const Sumt& summary, const std::filesystem::path& name, ConsensusFormat format, int digits) {
  const bool several = summary.runs > 1;
  const std::string id = fmt::format("[ID: {}]\n", summary.id);
  std::string parts = id + "ID\tPartition\n";
  std::string frequencies =
      id + "ID\t#obs\tProbability(=s)" + (several ? "\tStddev(s)\tMin(s)\tMax(s)\tNruns\n" : "\n");
  std::string lengths = id + "Parameter\tMean\tVariance\tCredInt_Lower\tCredInt_Upper\tMedian" +
                        (several ? "\tPSRF\tNruns\n" : "\n");
  for (std::size_t number = 1; number <= summary.splits.size(); ++number) {
    const SplitSummary& split = summary.splits[number - 1];
    const auto [least, most] = std::ranges::minmax(split.probabilities);
    const std::string runs =
        fmt::format("\t{}\n", summary.runs - std::ranges::count(split.probabilities, 0.0));
    parts += fmt::format("{}\t{}\n", number, split.taxa);
    if (number > summary.taxa.size()) {
      frequencies += fmt::format("{}\t\t{}{}", number, split.count, cells({split.probability}, digits));
      frequencies +=
          several ? cells({std::sqrt(variance_of(split.probabilities)), least, most}, digits) + runs : "\n";
    }
    if (const std::optional<Distribution>& length = split.length) {
      lengths += fmt::format(
          "length[{}]{}", number,
          cells({length->mean, length->variance, length->lower, length->upper, length->median}, digits));
      lengths += several ? cells({length->psrf}, digits) + runs : "\n";
    }
  }
  write_whole(name, ".parts", parts);
  write_whole(name, ".tstat", frequencies);
  if (summary.splits.front().length) {
    write_whole(name, ".vstat", lengths);
  }
  write_whole(name, ".con.tre", consensus_file(summary, format, digits));
  if (!summary.topologies.empty()) {
    write_whole(name, ".trprobs", topology_file(summary));
  }
}

std::string consensus_newick(const Sumt& summary) {
  return plain_consensus(summary, true, true, 6);
}

std::string describe(const Sumt& summary) {
  std::string text = fmt::format("{} trees from {}, after a burn-in of {}\n",
                                 io::format_grouped(static_cast<double>(summary.samples)),
                                 summary.runs == 1 ? "one run" : fmt::format("each of {} runs", summary.runs),
                                 io::format_grouped(static_cast<double>(summary.burn_in)));
  if (summary.mean_deviation) {
    text += fmt::format("Standard deviation of split frequencies: {:.4f} on average, and {:.4f} at most\n",
                        *summary.mean_deviation, *summary.largest_deviation);
  }
  if (!summary.topologies.empty()) {
    std::size_t credible = 0;
    for (double sum = 0; sum < 0.95 - 1e-9 && credible < summary.topologies.size(); ++credible) {
      sum += summary.topologies[credible].probability;
    }
    text += fmt::format("Topologies: {} sampled, of which {} make up 95%; the first has probability {:.3f}\n",
                        summary.topologies.size(), credible, summary.topologies.front().probability);
  }
  return text + fmt::format("The consensus has {} of {} possible splits:\n{}\n",
                            summary.consensus.size() - summary.taxa.size() - 1, summary.taxa.size() - 3,
                            consensus_newick(summary));
}

}  // namespace headrace::phylo
