#pragma once

#include <cstdint>
#include <vector>

#include "phylo/likelihood/engine.hpp"
#include "phylo/tree/tree.hpp"

namespace headrace::phylo {

/// Plans the steps for one tree of one chain.
///
/// Most proposals are rejected, and writing their messages would be the larger part of the traffic to memory.
/// So a message that a proposal changes lives only on the stack, and a rejection has nothing to undo. After
/// an acceptance those messages are stale, and a later walk that needs them unchanged computes and keeps
/// them.
class Walker {
 public:
  explicit Walker(int taxa);

  /// Compares a proposal with the tree that was last accepted. Returns whether it leaves any message as it
  /// was.
  bool propose(const Tree& tree);
  /// The branches whose lengths it has changed.
  Range add_new_branches(Batch& batch) const;
  /// The steps to its root.
  Range add_proposal(Batch& batch);
  /// The steps that keep all of the accepted tree's messages, which may stand just before those.
  Range add_refresh(Batch& batch);
  void accept();
  void reject();

  /// These two are for the accepted tree under another model. Nothing is kept.
  Range add_all_branches(Batch& batch) const;
  Range add_all_steps(Batch& batch);

  /// The node from which the paths to all others are shortest in sum. A walk is as long as such a path.
  int middle_of(const Tree& tree);
  /// That of the accepted tree. The rounding depends on it, so a checkpoint has it.
  int root() const { return current_.root; }
  void set_root_of_proposal(int node) { next_root_ = node; }

 private:
  struct Node {
    std::int32_t left = -1;  ///< Its children, the lower first.
    std::int32_t right = -1;
    double length = -1;
    bool side = false;     ///< Of its table.
    bool changed = false;  ///< Whether the accepted tree has another message here.
    bool needed = false;
    std::uint8_t depth = 0;  ///< How much of the stack it takes.
  };

  struct Rooted {
    std::vector<Node> nodes;
    std::vector<int> order;  ///< Of the inner nodes but the root. Children come before parents.
    int root;
    int third = -1;  ///< The root's child beside `left` and `right`.
  };

  enum class Keep : std::uint8_t { nothing, unchanged, all };

  void measure_depths(Rooted& rooted) const;
  std::int32_t add_message(const Rooted& rooted, int index, int stack, Keep keep, Batch& batch) const;
  std::int32_t add_product(const Rooted& rooted, int first, int second, Step step, int stack, Keep keep,
                           Batch& batch) const;
  Range add_walk(Rooted& rooted, Keep keep, Batch& batch) const;
  void need_all(Rooted& rooted) const;

  int taxa_;
  Rooted current_;
  Rooted proposed_;
  int next_root_;
  std::vector<std::uint8_t> stale_;  ///< If a node is, so is its parent.
  std::vector<int> entries_;
  std::vector<int> relengthened_;
};

}  // namespace headrace::phylo
