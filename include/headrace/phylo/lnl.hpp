#pragma once

#include <string>
#include <vector>

#include "headrace/core/context.hpp"
#include "headrace/phylo/script.hpp"

namespace headrace::phylo {

struct LogLikelihood {
  double lnl = 0;
  double lnpr = 0;                  ///< The log of the prior density.
  std::vector<double> divisions{};  ///< Their parts of `lnl`.
  /// Parameters that were neither fixed nor given a value, and stand at their defaults.
  std::vector<std::string> unset{};
  Device device{};
};

/// The likelihood at the start of the script's first analysis. Throws InputError unless the script, or its
/// `tree` option, gives a tree with branch lengths.
LogLikelihood lnl(Context& context, const Script& script);

}  // namespace headrace::phylo
