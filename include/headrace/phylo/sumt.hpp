// Summaries of sampled trees, from our `.t` files or MrBayes's.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "headrace/core/context.hpp"
#include "headrace/io/figure.hpp"
#include "headrace/phylo/summary.hpp"

namespace headrace::phylo {

struct SumtOptions {
  BurnIn burn_in{};
  bool hpd = true;                     ///< The shortest interval, and not the central one.
  double least_frequency = 0.1;        ///< A split is listed if it has this in some run.
  bool all_compatible = false;         ///< The consensus also takes splits below a half.
  bool topologies = true;              ///< Whether they are counted.
  std::string outgroup{};              ///< By default the taxon that the first tree names last.
  std::vector<std::string> deleted{};  ///< Taxa that are pruned from every tree.
};

struct SplitSummary {
  std::string taxa;  ///< `*` for each taxon on the side away from the outgroup, and `.` for the others.
  std::int64_t count = 0;
  double probability = 0;
  std::vector<double> probabilities{};   ///< In each run.
  std::optional<Distribution> length{};  ///< Of its branch, if the trees have lengths.
};

struct ConsensusNode {
  int parent = -1;  ///< It comes earlier. The first node is the root.
  int taxon = -1;   ///< Of a leaf.
  int split = -1;   ///< Of the branch above it.
};

struct TopologySummary {
  std::string newick;  ///< With the taxa's numbers, from 1.
  double probability = 0;
};

struct Sumt {
  std::string id{};
  std::vector<std::string> taxa{};
  int runs = 0;
  std::int64_t burn_in = 0;  ///< Trees in each run.
  std::int64_t samples = 0;  ///< In each run, after those.
  /// One for each taxon's own branch, and then the others from the most frequent down.
  std::vector<SplitSummary> splits{};
  /// The mean and the largest standard deviation of a split's frequency among the runs.
  std::optional<double> mean_deviation{};
  std::optional<double> largest_deviation{};
  bool all_compatible = false;
  std::vector<ConsensusNode> consensus{};
  std::vector<TopologySummary> topologies{};  ///< From the most frequent down.
  std::vector<std::string> notes{};
};

/// Each file is a run, and its trees count as unrooted. They may still be growing: a last tree that is not
/// whole is left out, and all runs are cut to the length of the shortest.
Sumt sumt(Context& context, const std::vector<std::filesystem::path>& files, const SumtOptions& options = {});

enum class ConsensusFormat : std::uint8_t { figtree, simple };

/// Writes `NAME.parts`, `.tstat`, `.con.tre` and, where there is something for them, `.vstat` and `.trprobs`.
void write(const Sumt& summary, const std::filesystem::path& name,
           ConsensusFormat format = ConsensusFormat::figtree, int digits = 6);

/// The consensus with the taxa's names, median lengths, and probabilities as the labels of its nodes.
std::string consensus_newick(const Sumt& summary);

/// A few lines and that tree, for people to read.
std::string describe(const Sumt& summary);

/// The consensus tree.
io::Figure plot(const Sumt& summary);

}  // namespace headrace::phylo
