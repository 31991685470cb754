#pragma once

#include <vector>

#include "headrace/particles/md.hpp"
#include "particles/engine/motion.hpp"

namespace headrace::particles {

/// The groups of a topology. A system without one has none.
class Rigging {
 public:
  Rigging(const System& system, Constraints constraints);

  /// Those of one shape are together, and the largest come first.
  const std::vector<Group>& groups() const { return groups_; }
  std::int64_t constraints() const;
  /// Whether the distance between two atoms is fixed.
  bool holds(int one, int other) const;

 private:
  std::vector<Group> groups_;
  std::vector<int> group_of_;
};

}  // namespace headrace::particles
