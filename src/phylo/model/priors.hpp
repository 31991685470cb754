// The logs of prior densities, with the constants that MrBayes's LnPr has.
#pragma once

#include <span>
#include <vector>

#include "phylo/model/analysis.hpp"

namespace headrace::phylo {

/// Where a branch starts unless a tree gives its length.
inline constexpr double default_length = 0.02;

/// No proposal goes beyond these. They cut off a negligible part of any sensible prior.
inline constexpr double shortest_branch = 1e-12;
inline constexpr double longest_branch = 1e4;
inline constexpr double least_share = 1e-10;
inline constexpr double least_shape = 1e-5;
inline constexpr double greatest_shape = 1e4;
inline constexpr double greatest_pinvar = 1 - 1e-6;

double log_dirichlet(std::span<const double> shares, std::span<const double> counts);

/// Minus infinity outside the prior's range or those limits.
double log_prior(const Parameter& parameter, const std::vector<double>& value);

/// Uniform among the topologies that are allowed.
double log_prior(const Topology& topology, int taxa);

class BranchPrior {
 public:
  BranchPrior(Prior prior, int taxa);
  double operator()(const Tree& tree) const;

 private:
  Prior prior_;
  double log_constant_ = 0;
};

}  // namespace headrace::phylo
