#pragma once

#include <array>
#include <vector>

#include "flow/case/fluid.hpp"
#include "flow/lbm/boundaries.hpp"

namespace headrace::flow {

/// This rank's links. Those of a direction follow one another in the order of their cells.
template <class T>
struct LinkLists {
  std::vector<WallLink> resting{};
  std::vector<MovingLink<T>> moving{};
  std::vector<CurvedLink<T>> curved{};
  std::vector<int> obstacles{};  ///< Of the curved ones, from 0.
};

/// As Collision has them.
std::array<int, 2> walled_columns(const Case& problem);

/// `speed_unit` is the case's speed of a cell a step.
template <class T>
LinkLists<T> find_links(const Stage& stage, double speed_unit);

}  // namespace headrace::flow
