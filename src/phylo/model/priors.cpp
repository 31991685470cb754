#include "phylo/model/priors.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "phylo/model/special_functions.hpp"

namespace headrace::phylo {
namespace {

using Family = Prior::Family;
constexpr double impossible = -HUGE_VAL;

bool is_within(double value, double least, double most) {
  return value >= least && value <= most;
}

/// All 203 groupings are equally likely, and the groups' sums are Dirichlet by their sizes (Huelsenbeck,
/// Larget and Alfaro 2004).
double log_grouped_rates(const std::vector<double>& value, double count_per_rate) {
  std::vector<double> sums(rate_groups(value));
  std::vector<double> counts(sums.size());
  for (int rate = 0; rate < 6; ++rate) {
    const auto group = static_cast<int>(value[6 + rate]);
    sums[group] += value[rate];
    counts[group] += count_per_rate;
  }
  return log_dirichlet(sums, counts) - std::log(203.0);
}

double log_scalar(const Prior& prior, double value) {
  const std::vector<double>& arguments = prior.arguments;
  if (prior.family == Family::exponential) {
    return std::log(arguments[0]) - arguments[0] * value;
  }
  return is_within(value, arguments[0], arguments[1]) ? -std::log(arguments[1] - arguments[0]) : impossible;
}

}  // namespace

double log_dirichlet(std::span<const double> shares, std::span<const double> counts) {
  double density = log_gamma(std::accumulate(counts.begin(), counts.end(), 0.0));
  for (std::size_t index = 0; index < counts.size(); ++index) {
    if (std::isnan(shares[index]) || shares[index] < least_share) {
      return impossible;
    }
    if (counts[index] != 1) {
      density += (counts[index] - 1) * std::log(shares[index]) - log_gamma(counts[index]);
    }
  }
  return density;
}

double log_prior(const Parameter& parameter, const std::vector<double>& value) {
  const Prior& prior = parameter.prior;
  if (prior.is_fixed()) {
    return 0;
  }
  switch (parameter.kind) {
    case Kind::mixed_revmat:
      return log_grouped_rates(value, prior.arguments[0]);
    case Kind::shape:
      return is_within(value[0], least_shape, greatest_shape) ? log_scalar(prior, value[0]) : impossible;
    case Kind::pinvar:
      return value[0] <= greatest_pinvar ? log_scalar(prior, value[0]) : impossible;
    case Kind::protein_matrix:
      return std::log(prior.arguments[static_cast<int>(value[0])] / std::ranges::max(prior.arguments));
    default:
      break;
  }
  double density = log_dirichlet(value, prior.arguments);
  // Rates have their density as multipliers, and not as shares.
  for (std::size_t index = 0; index + 1 < parameter.shares.size(); ++index) {
    density += std::log(parameter.shares[index]);
  }
  return density;
}

double log_prior(const Topology& topology, int taxa) {
  if (topology.fixed) {
    return 0;
  }
  // A node with k branches can be resolved in 1 * 3 * ... * (2k - 5) ways.
  const std::vector<std::vector<int>> children = children_of(nest(topology.constraints, taxa));
  double log_count = 0;
  for (std::size_t clade = 0; clade < children.size(); ++clade) {
    const auto branches = static_cast<int>(children[clade].size()) + (clade == 0 ? 0 : 1);
    for (int factor = 3; factor <= 2 * branches - 5; factor += 2) {
      log_count += std::log(factor);
    }
  }
  return -log_count;
}

BranchPrior::BranchPrior(Prior prior, int taxa) : prior_(std::move(prior)) {
  const std::vector<double>& arguments = prior_.arguments;
  const int inner = taxa - 3;
  if (prior_.family == Family::uniform) {
    log_constant_ = -(taxa + inner) * std::log(arguments[1] - arguments[0]);
  } else if (prior_.family == Family::exponential || prior_.family == Family::two_exponentials) {
    log_constant_ = inner * std::log(arguments.front()) + taxa * std::log(arguments.back());
  } else if (!prior_.is_fixed()) {
    const double tip_count = arguments[2];
    const double inner_count = arguments[2] * arguments[3];
    log_constant_ = arguments[0] * std::log(arguments[1]) - log_gamma(arguments[0]) +
                    log_gamma(taxa * tip_count + inner * inner_count) - taxa * log_gamma(tip_count) -
                    inner * log_gamma(inner_count);
  }
}

double BranchPrior::operator()(const Tree& tree) const {
  if (prior_.is_fixed()) {
    return 0;
  }
  const std::vector<double>& arguments = prior_.arguments;
  const std::vector<double>& lengths = tree.lengths();
  const auto tips_end = lengths.begin() + tree.taxa();
  const double total = tree.total_length();
  if (prior_.family == Family::uniform) {
    const auto [least, most] = std::ranges::minmax(lengths);
    return least >= arguments[0] && most <= arguments[1] ? log_constant_ : impossible;
  }
  if (prior_.family == Family::exponential) {
    return log_constant_ - arguments[0] * total;
  }
  if (prior_.family == Family::two_exponentials) {
    const double tips = std::accumulate(lengths.begin(), tips_end, 0.0);
    return log_constant_ - arguments[0] * (total - tips) - arguments[1] * tips;
  }
  // Rannala, Zhu and Yang (2012): the tree's length, and its shares among the branches.
  const double tip_count = arguments[2];
  const double inner_count = arguments[2] * arguments[3];
  const double counts = tree.taxa() * tip_count + (tree.taxa() - 3) * inner_count;
  double density = log_constant_ + (prior_.family == Family::gamma_dirichlet
                                        ? (arguments[0] - counts) * std::log(total) - arguments[1] * total
                                        : (-arguments[0] - counts) * std::log(total) - arguments[1] / total);
  if (tip_count != 1 || inner_count != 1) {
    for (int port = 0; port < tree.ports(); ++port) {
      if (port < tree.mate(port)) {
        density += ((tree.is_tip(port) ? tip_count : inner_count) - 1) * std::log(lengths[port]);
      }
    }
  }
  return density;
}

}  // namespace headrace::phylo
