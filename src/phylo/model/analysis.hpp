// One `mcmc` or `ss` with all that it needs, and no name left to look up.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "headrace/core/precision.hpp"
#include "headrace/kernel/fields.hpp"
#include "phylo/formats/alignment.hpp"
#include "phylo/tree/tree.hpp"

namespace headrace::phylo {

struct Prior {
  enum class Family : std::uint8_t {
    fixed,
    empirical,  ///< Fixed at the data's frequencies. An unknown cell adds its arguments to their counts.
    uniform,
    exponential,
    dirichlet,
    weighted,  ///< Of a choice among models.
    two_exponentials,
    gamma_dirichlet,
    inverse_gamma_dirichlet
  };

  Family family = Family::fixed;
  std::vector<double> arguments{};

  bool is_fixed() const { return family == Family::fixed; }
  bool operator==(const Prior&) const = default;
  HEADRACE_FIELDS(family, arguments)
};

/// In the order of a `.p` file's columns.
enum class Kind : std::uint8_t {
  tratio,        ///< The shares of transitions and of transversions, whose ratio is kappa.
  revmat,        ///< Exchange rates that add up to 1, by rows of the upper triangle.
  mixed_revmat,  ///< The same six, and then for each the number of its group of equal rates.
  frequencies,
  shape,
  pinvar,
  rate_shares,     ///< Each division's rate multiplier, times its share of the characters.
  protein_matrix,  ///< 0 for Poisson, and from 1 those of protein_matrices().
};

struct Parameter {
  Kind kind{};
  Prior prior{};
  std::string label{};           ///< Such as `{1,3}`, or empty if there is one division.
  std::vector<int> divisions{};  ///< Those that depend on it.
  std::vector<double> shares{};  ///< For `rate_shares`: each division's share of their characters.

  HEADRACE_FIELDS(kind, prior, label, divisions, shares)
};

/// Distinct columns of one division that have the same number of states.
struct Part {
  int division = 0;
  int states = 0;
  bool ordered = false;
  /// These are not data, but the patterns that the division's coding cannot have. Their probabilities add up.
  bool unobservable = false;
  std::vector<StateSet> code_sets{};  ///< What each code stands for, from the most frequent down.
  std::vector<std::uint8_t> codes{};  ///< By taxon and pattern.
  std::vector<double> weights{};
  std::vector<StateSet> constant_states{};  ///< Those that every taxon may have.

  int patterns() const { return static_cast<int>(weights.size()); }
  HEADRACE_FIELDS(division, states, ordered, unobservable, code_sets, codes, weights, constant_states)
};

struct Division {
  int number = 0;  ///< In the partition, from 1.
  DataType type{};
  std::int64_t characters = 0;
  int categories = 1;
  int tree = 0;
  std::vector<int> parameters{};
  std::vector<int> parts{};

  HEADRACE_FIELDS(number, type, characters, categories, tree, parameters, parts)
};

struct Topology {
  std::string label{};
  bool fixed = false;
  std::vector<Split> constraints{};  ///< As `nest` takes them.
  std::vector<int> trees{};

  HEADRACE_FIELDS(label, fixed, constraints, trees)
};

/// A set of branch lengths on a topology.
struct TreeModel {
  std::string label{};
  int topology = 0;
  Prior prior{};
  std::vector<int> divisions{};

  HEADRACE_FIELDS(label, topology, prior, divisions)
};

/// Where a chain is. Trees of one topology have the same ports joined.
struct State {
  std::vector<Tree> trees{};
  std::vector<std::vector<double>> values{};

  HEADRACE_FIELDS(trees, values)
};

/// What differs from the defaults at the start of one chain, or of several.
struct Start {
  int run = -1;  ///< From 0, or -1 for all.
  int chain = -1;
  int parameter = -1;  ///< Or -1, and then it is a tree.
  std::vector<double> values{};
  int tree = -1;
  Tree shape{};
  bool with_lengths = false;

  HEADRACE_FIELDS(run, chain, parameter, values, tree, shape, with_lengths)
};

/// The settings that decide what is sampled and written.
struct Sampling {
  int runs = 2;
  int chains = 4;
  double temperature = 0.1;
  std::int64_t swap_every = 1;
  int swaps = 1;
  std::int64_t sample_every = 500;
  bool diagnose = true;
  std::int64_t diagnose_every = 5000;
  bool largest_deviation = false;  ///< Rather than the mean.
  double least_frequency = 0.1;
  bool relative_burn_in = true;
  std::int64_t burn_in = 0;
  double burn_in_fraction = 0.25;
  bool parsimony_start = false;
  int perturbations = 0;
  bool with_data = true;
  bool ordered_taxa = false;
  bool tune = true;
  int tune_every = 100;
  int digits = 6;
  bool scientific = true;
  Precision precision = Precision::mixed;

  HEADRACE_FIELDS(runs, chains, temperature, swap_every, swaps, sample_every, diagnose, diagnose_every,
                  largest_deviation, least_frequency, relative_burn_in, burn_in, burn_in_fraction,
                  parsimony_start, perturbations, with_data, ordered_taxa, tune, tune_every, digits,
                  scientific, precision)
};

/// Stepping stones from the posterior to the prior, or back. `mcmc` has none.
struct Stones {
  int steps = 0;
  double alpha = 0.4;
  bool from_prior = false;
  std::int64_t burn_in = 0;  ///< Generations before the first step.
  std::int64_t length = 0;   ///< Generations of each.

  /// From 1, or 0 during the burn-in.
  int step_of(std::int64_t generation) const;
  /// Of the likelihood, during a step.
  double power(int step) const;
  /// From there to the next higher power.
  double rise(int step) const;

  HEADRACE_FIELDS(steps, alpha, from_prior, burn_in, length)
};

struct Analysis {
  std::vector<std::string> taxa{};
  int outgroup = 0;
  std::vector<Part> parts{};
  std::vector<Division> divisions{};
  std::vector<Parameter> parameters{};
  std::vector<Topology> topologies{};
  std::vector<TreeModel> trees{};
  std::vector<Start> starts{};  ///< Later ones count.
  Sampling sampling{};
  Stones stones{};

  int taxon_count() const { return static_cast<int>(taxa.size()); }
  int chain_count() const { return sampling.runs * sampling.chains; }
  int categories_of(const Part& part) const { return divisions[part.division].categories; }

  HEADRACE_FIELDS(taxa, outgroup, parts, divisions, parameters, topologies, trees, starts, sampling, stones)
};

/// MrBayes's name, such as `Revmat`, without the label.
std::string_view name_of(Kind kind);

/// Where a parameter starts unless it is told otherwise.
std::vector<double> default_value(const Parameter& parameter);

/// From `111111` to `123456`, in the order of their numbers in a `.p` file. Groups are numbered as they first
/// appear, so each of the 203 models has one code.
const std::vector<std::string>& rate_groupings();

/// How many groups of equal rates a value of `mixed_revmat` has.
int rate_groups(const std::vector<double>& value);

/// The headings of a parameter's columns in a `.p` file, and their numbers. Counts and choices are `whole`.
struct Column {
  std::string heading;
  double value = 0;
  bool whole = false;
};
std::vector<Column> columns_of(const Analysis& analysis, const Parameter& parameter,
                               const std::vector<double>& value);

}  // namespace headrace::phylo
