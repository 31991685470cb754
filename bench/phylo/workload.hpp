// One set of commands, for headrace and for MrBayes.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "harness/program.hpp"
#include "headrace/phylo/run.hpp"
#include "phylo/mcmc/sampler.hpp"

namespace headrace::bench {

inline constexpr std::string_view gtr_gamma = "lset nst=6 rates=gamma;";
inline constexpr std::string_view lg_gamma = "prset aamodelpr=fixed(lg); lset rates=gamma;";
/// That of the published runs on DS1 to DS3.
inline constexpr std::string_view jukes_cantor =
    "lset nst=1; prset statefreqpr=fixed(equal) brlenspr=unconstrained:exp(10.0);";

class PhyloWorkload {
 public:
  /// `matrix` is a name in phylo/data without its endings, and `commands` end with `mcmc` or `ss`.
  PhyloWorkload(std::string_view matrix, const std::string& commands, int seed = 1);

  phylo::Script script() const;
  /// Fails the benchmark unless the CPU, in double precision, finds the first chain's last likelihood too.
  phylo::AnalysisReport run(Context& context) const;
  /// Where the last run has left the chains.
  std::vector<phylo::ChainRecord> chains() const;

  /// Returns its seconds.
  double run_mrbayes(bool with_beagle = true) const;
  /// Of whichever ran last.
  std::vector<std::filesystem::path> samples(std::string_view ending) const;

 private:
  void write_commands(std::string_view settings) const;

  ScratchFolder folder_{"phylo"};
  std::string commands_;
};

}  // namespace headrace::bench
