// Summaries of sampled parameters, from our `.p` files or MrBayes's.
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

struct SumpOptions {
  BurnIn burn_in{};
  bool hpd = true;  ///< The shortest interval, and not the central one.
  double least_model_probability = 0.05;
};

struct ParameterSummary {
  std::string name;
  Distribution distribution{};
  /// Effective sample sizes: the least of the runs, and their mean. A constant has none.
  std::optional<double> least_ess{};
  std::optional<double> mean_ess{};
};

/// One of the models that `nst=mixed` or `aamodelpr=mixed` has visited.
struct ModelSummary {
  std::string name;
  std::vector<double> probabilities{};  ///< In each run.
};

struct Sump {
  std::string id{};
  std::vector<std::string> columns{};                      ///< Of the files, from `Gen` on.
  std::vector<std::vector<std::vector<double>>> traces{};  ///< By run, column and sample, with the burn-in.
  std::int64_t burn_in = 0;                                ///< Samples in each run.
  std::int64_t samples = 0;                                ///< In each run, after those.
  ParameterSummary lnl{};
  std::vector<ParameterSummary> parameters{};
  std::vector<ModelSummary> models{};
  std::vector<std::string> notes{};
};

/// Each file is a run. They may still be growing: a last line that is not whole is left out, and all runs are
/// cut to the length of the shortest.
Sump sump(Context& context, const std::vector<std::filesystem::path>& files, const SumpOptions& options = {});

/// Writes `NAME.pstat`, `NAME.lstat` and, if there are models, `NAME.mstat`.
void write(const Sump& summary, const std::filesystem::path& name, int digits = 6);

/// A table for people to read.
std::string describe(const Sump& summary);

/// The traces of the likelihood and the first parameters.
io::Figure plot(const Sump& summary);

}  // namespace headrace::phylo
