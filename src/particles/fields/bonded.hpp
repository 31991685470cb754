// The terms between named atoms. They are few, and are always in double precision.
#pragma once

#include "particles/engine/pass.hpp"

namespace headrace::particles {

struct SpecialPair {
  std::array<int, 2> atoms;
  double charges;  ///< Their product, with Coulomb's constant.
  double repulsion = 0;
  double dispersion = 0;
};

/// A map's value, and its slopes by the first torsion, the second and both, in steps of the grid.
using MapNode = std::array<double, 4>;

struct MapGrid {
  int first_node;
  int side;
};

struct BondedJob {
  Pass pass;
  View<const Amber::TorsionPair> torsion_pairs;
  View<const Amber::Torsion> torsions;
  View<const Amber::Spring<3>> angles;
  View<const Amber::Spring<2>> bonds;
  View<const SpecialPair> scaled_pairs;
  /// Those that the mesh counts, and must not. The last are held at one distance, and so need only their
  /// energy.
  View<const SpecialPair> excluded_pairs;
  std::int64_t held_pairs;
  double alpha;
  const MapGrid* grids;
  const MapNode* nodes;
};

void add_bonded(CpuExecutor& executor, const BondedJob& job);
void add_bonded(GpuExecutor& executor, const BondedJob& job);

struct RestraintJob {
  Pass pass;
  const Vector* anchors;  ///< By id, as is the next.
  const std::uint8_t* is_held;
  Vector stretch;  ///< Of the cell since then.
  double stiffness;
};

void add_restraints(CpuExecutor& executor, const RestraintJob& job);
void add_restraints(GpuExecutor& executor, const RestraintJob& job);

}  // namespace headrace::particles
