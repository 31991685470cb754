// Bayesian phylogenetics by Metropolis-coupled Markov chains, with MrBayes's commands and files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/context.hpp"
#include "headrace/io/figure.hpp"
#include "headrace/phylo/script.hpp"
#include "headrace/phylo/sump.hpp"
#include "headrace/phylo/sumt.hpp"

namespace headrace::phylo {

/// With neither of the first two, samples that are there already are an error.
struct RunOptions {
  bool resume = false;  ///< Goes on from the checkpoints, or begins if nothing has been written.
  bool overwrite = false;
  /// Whole lines for the user, which the script's `log` also keeps: the model, progress and summaries.
  std::function<void(std::string_view)> on_text{};
  std::function<void(std::string_view)> on_warning{};
};

/// Of one `mcmc` or `ss`.
struct AnalysisReport {
  std::filesystem::path name{};  ///< Its files begin so.
  std::vector<std::filesystem::path> parameter_files{};
  std::vector<std::filesystem::path> tree_files{};  ///< Of the first tree, if it has several.
  std::uint64_t seed = 0;
  std::int64_t generations = 0;
  std::int64_t resumed_at = 0;
  double seconds = 0;                       ///< Of the generations that this call ran.
  std::vector<double> lnl{};                ///< Of each run's cold chain, at the end.
  std::optional<double> split_deviation{};  ///< The runs' last mean standard deviation of split frequencies.
  bool stopped_by_rule = false;
  std::vector<double> marginal_likelihoods{};  ///< For `ss`: the log of each run's estimate.
  std::optional<double> marginal_likelihood{};
  Device device{};
};

struct RunReport {
  std::vector<AnalysisReport> analyses{};
  /// The last of each kind that the script asked for.
  std::optional<Sump> parameters{};
  std::optional<Sumt> trees{};
};

/// Runs a script's analyses and summaries in turn, and writes their files. When it is asked to stop it writes
/// a checkpoint, and throws Cancelled. The context's ranks share the chains.
RunReport run(Context& context, const Script& script, const RunOptions& options = {});

/// The last analysis's traces beside its consensus tree. It reads the samples for a summary that the script
/// did not ask for.
io::Figure plot(Context& context, const RunReport& report);

/// For ranks other than 0: runs the chains that they are given, until they are dismissed.
void assist(Context& context);

}  // namespace headrace::phylo
