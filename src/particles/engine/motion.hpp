// Moving atoms, and measuring how they move. Velocities are half a step behind the positions, as in the
// leapfrog.
#pragma once

#include <array>

#include "headrace/core/executor.hpp"
#include "particles/engine/sums.hpp"
#include "particles/system/random.hpp"

namespace headrace::particles {

/// Atoms that one thread moves, since constraints or a site without mass tie them together.
struct Group {
  static constexpr int most_atoms = 5;

  std::array<int, most_atoms> atoms{};
  int count = 1;
  /// They go from the first atom to each other. If there is one more, it is between the second and the third.
  int constraints = 0;
  int site = -1;  ///< It is at the first atom, plus the weight times the ways to the second and the third.
  double site_weight = 0;
  std::array<double, most_atoms - 1> squared_lengths{};
};

struct Movers {
  View<const Group> groups;  ///< Without any, each atom is one.
  int atoms;
  Vector* positions;
  Vector* velocities;
  const Vector* reference;
  Forces forces;
};

/// The velocity becomes `keep * (velocity - drift) + kick * acceleration`, and the atom goes on for the
/// duration.
struct Move {
  double kick = 0;
  double duration = 0;  ///< At 0 the positions are only made to meet the constraints.
  double keep = 1;
  Vector drift{};
  Vector stretch{1, 1, 1};  ///< Of the cell, and of the groups' centres, before that.

  /// Langevin's thermostat acts halfway: it keeps so much of the velocity, and adds noise of this energy.
  double friction_keeps = 1;
  double noise_energy = 0;
  Random random{};

  double longest = 0;  ///< If it is not 0, faster groups are slowed to go this far.
};

struct Limits {
  Vector stretch;  ///< Of the cell since the lists were made.
  double leeway;   ///< Squared. An atom farther from its reference halts the steps.
  double longest;  ///< Squared. A longer step is a fault.
};

/// Clears the forces. `forces.step` is the step that it leaves.
void move_atoms(CpuExecutor& executor, const Movers& movers, const Move& move, const Limits& limits);
void move_atoms(GpuExecutor& executor, const Movers& movers, const Move& move, const Limits& limits);

/// At the velocities plus `kick` times the accelerations, both without what the constraints forbid.
struct Look {
  double kick = 0;
  Vector* velocities = nullptr;
  Vector* forces = nullptr;  ///< With those on sites passed to their atoms.
  bool tallies = true;
  double magnify = 0;  ///< If it is not 0, the minimiser's sums are wanted, times this.
};

void look_at(CpuExecutor& executor, const Movers& movers, const Look& look, const Tally& tally);
void look_at(GpuExecutor& executor, const Movers& movers, const Look& look, const Tally& tally);

}  // namespace headrace::particles
