#pragma once

#include <functional>
#include <vector>

#include "headrace/core/executor.hpp"
#include "linalg/ldlt/assembly_tree.hpp"

namespace headrace::linalg {

/// Visits a tree on the CPU's threads. Each small subtree is one thread's, in postorder, so that a child's
/// tail is still in the cache for its parent. The nodes above those go level by level, and may use threads
/// themselves.
class TreeWalk {
 public:
  TreeWalk(CpuExecutor& cpu, const AssemblyTree& tree);

  void upward(const std::function<void(Index)>& visit) const;
  void downward(const std::function<void(Index)>& visit) const;

 private:
  using Lists = std::vector<std::vector<Index>>;

  void visit_level(const std::vector<Index>& level, const std::function<void(Index)>& visit) const;
  void visit_subtrees(bool upward, const std::function<void(Index)>& visit) const;

  CpuExecutor* cpu_;
  Lists subtrees_;  ///< The costliest first.
  Lists levels_;    ///< From the roots down.
};

}  // namespace headrace::linalg
