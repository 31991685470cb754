#pragma once

#include <array>
#include <span>
#include <vector>

#include "phylo/likelihood/engine.hpp"
#include "phylo/likelihood/walker.hpp"
#include "phylo/model/substitution.hpp"

namespace headrace::phylo {

/// One chain's likelihood. A proposal adds its tasks to a batch, is `finish`ed with the batch's results, and
/// is then accepted or rejected.
class Likelihood {
 public:
  /// `chain` is its place in the engine.
  Likelihood(const Analysis& analysis, int chain);

  /// The first proposal. Without `roots`, each tree has its root in the middle.
  void begin(const State& state, std::span<const int> roots, Batch& batch);
  /// With `recentre` the root moves to the middle, which costs nothing if all lengths have changed.
  void propose_tree(const State& state, int tree, bool recentre, Batch& batch);
  void propose_parameter(const State& state, int parameter, Batch& batch);

  /// The proposal's log likelihood. It may be minus infinity or NaN.
  double finish(std::span<const double> results);
  void accept();
  void reject();

  /// Of the accepted state, or of a proposal that has been finished.
  double of_division(int division) const { return divisions_[division]; }
  std::vector<int> roots() const;

 private:
  struct PartState {
    std::array<std::vector<double>, 2> models{};
    int parity = 0;
    bool all_stale = false;  ///< None of its messages has been kept since its model changed.
  };

  /// A task in hand.
  struct Pending {
    int part;
    int task;
    bool refreshes = false;
    bool has_new_model = false;
  };

  void add_task(Pending pending, Range branches, Range steps, Batch& batch);

  const Analysis* analysis_;
  int chain_;
  ModelMaker maker_;
  std::vector<Walker> walkers_;
  std::vector<PartState> parts_;
  std::vector<double> divisions_;
  std::vector<Pending> pending_;
  std::vector<int> pending_trees_;
  std::vector<std::pair<int, double>> old_divisions_;
};

}  // namespace headrace::phylo
