#include "phylo/commands.hpp"

#include "headrace/phylo/run.hpp"

namespace headrace::cli {

std::vector<CommandEntry> phylo_commands() {
  return {
      {.name = "phylo run",
       .summary = "Sample phylogenies by Bayesian MCMC, from a MrBayes file or an alignment",
       .example = "headrace phylo run examples/phylo/simulated.nex --overwrite --plot run.png",
       .make = make_phylo_run,
       .assist = phylo::assist},
      {.name = "phylo check",
       .summary = "Check such a file, and print its model, memory and time",
       .example = "headrace phylo check examples/phylo/simulated.nex",
       .make = make_phylo_check},
      {.name = "phylo lnl",
       .summary = "Give the log likelihood of one tree",
       .example = "headrace phylo lnl examples/phylo/simulated.fa --tree examples/phylo/simulated.nwk",
       .make = make_phylo_lnl},
      {.name = "phylo sump",
       .summary = "Summarise sampled parameters, from our .p files or MrBayes's",
       .example = "headrace phylo sump examples/phylo/sampled -o summary",
       .make = make_phylo_sump},
      {.name = "phylo sumt",
       .summary = "Summarise sampled trees, and find their consensus",
       .example = "headrace phylo sumt examples/phylo/sampled -o summary --plot consensus.svg",
       .make = make_phylo_sumt},
  };
}

}  // namespace headrace::cli
