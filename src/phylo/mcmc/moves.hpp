// The proposals. Each changes a state in place, and returns the log of its Hastings ratio with any Jacobian,
// or minus infinity if there is nothing to evaluate.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "phylo/mcmc/parsimony.hpp"
#include "phylo/model/analysis.hpp"

namespace headrace::phylo {

enum class MoveKind : std::uint8_t {
  // Of a parameter.
  dirichlet,
  share_slider,
  multiplier,
  slider,
  wide_split_merge,
  narrow_split_merge,
  matrix_jump,
  // Of a tree's lengths.
  branch_multiplier,
  node_slider,
  tree_multiplier,
  // Of a topology.
  extending_spr,
  extending_tbr,
  nni,
  parsimony_spr,
  parsimony_tbr,
};

struct Move {
  MoveKind kind{};
  int target = 0;  ///< Which parameter, tree or topology.
  double weight = 1;
  std::string name{};
  std::string_view step_name{};  ///< Empty if it has no step to tune.
  double first_step = 0;
  double largest_step = 0;

  bool changes_parameter() const { return kind < MoveKind::branch_multiplier; }
  bool changes_topology() const { return kind > MoveKind::tree_multiplier; }
};

/// With MrBayes's weights for parameters, lengths and all topology moves together. Checkpoints depend on
/// their order.
std::vector<Move> moves_for(const Analysis& analysis);

double propose_value(MoveKind kind, double step, const Parameter& parameter, std::vector<double>& value,
                     Random& random);
double propose_lengths(MoveKind kind, double step, Tree& tree, Random& random);

/// All trees of one topology change alike.
class TopologyMover {
 public:
  /// `warp` is the log of how much likelier the parsimony moves make a place with one change fewer.
  double propose(MoveKind kind, const Topology& topology, const ParsimonyData& guide, double warp,
                 State& state, Random& random);

 private:
  /// Takes one of the ways that have been found.
  double reconnect(const Topology& topology, double warp, State& state, Random& random);

  Reconnections ways_;
};

}  // namespace headrace::phylo
