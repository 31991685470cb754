// The statistics of sump and sumt, by MrBayes's definitions.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "headrace/phylo/summary.hpp"

namespace headrace::phylo {

double mean_of(std::span<const double> values);
/// With one degree of freedom fewer than values. It is 0 for a single one.
double variance_of(std::span<const double> values);

/// At least one run must have a value.
Distribution distribution_of(const std::vector<std::span<const double>>& runs, bool hpd);

/// From the sum of autocovariances, for as long as pairs of them are positive (Geyer 1992), up to a lag of
/// 2,000. A constant has none.
std::optional<double> effective_size(std::span<const double> values);

}  // namespace headrace::phylo
