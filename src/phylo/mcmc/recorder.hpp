#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "headrace/io/growing_file.hpp"
#include "phylo/mcmc/checkpoint.hpp"
#include "phylo/mcmc/team.hpp"
#include "phylo/summary/splits.hpp"

namespace headrace::phylo {

/// The files that grow during an analysis: each run's `.p`, each run's `.t` for each tree, and then `.mcmc`
/// and `.ss` if it has them.
std::vector<std::filesystem::path> growing_paths(const Analysis& analysis, const std::filesystem::path& name);

/// Writes those files, in MrBayes's layouts, and keeps the diagnostics that go into them.
class Recorder {
 public:
  /// Cuts the files to the ledger's sizes and reads their trees again. With an empty ledger it starts them.
  Recorder(const Sampler& sampler, std::vector<io::GrowingFile> files, const Ledger& ledger,
           std::int64_t generation);

  /// In order, and whole generations of them.
  void add(const std::vector<Sample>& samples);
  void diagnose(std::int64_t generation, const std::vector<ChainRecord>& chains);
  /// Returns once the files are on the disk.
  const Ledger& settle();
  /// Ends the blocks of trees.
  void close();

  const Ledger& ledger() const { return ledger_; }

 private:
  std::size_t tree_file(int run, int tree) const;
  void write_headings(const std::string& id);
  void read_trees_again(std::int64_t samples);
  std::string number(double value) const;
  std::int64_t burn_in_of(std::int64_t samples) const;
  std::vector<std::optional<double>> deviations(std::int64_t generation);
  void add_to_stone(const Sample& sample);

  const Sampler* sampler_;
  const Analysis* analysis_;
  std::vector<io::GrowingFile> files_;
  Ledger ledger_;
  std::vector<SplitWatch> watches_;  ///< For each topology, if there are runs to compare.
};

}  // namespace headrace::phylo
