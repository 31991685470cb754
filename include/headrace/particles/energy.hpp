#pragma once

#include <array>
#include <string>
#include <vector>

#include "headrace/core/context.hpp"
#include "headrace/core/precision.hpp"
#include "headrace/particles/system.hpp"

namespace headrace::particles {

struct Term {
  std::string name;
  double energy = 0;
};

struct EnergyOptions {
  Precision precision = Precision::full;
};

struct EnergyResult {
  Device device = Device::cpu();
  double energy = 0;
  std::vector<Term> terms{};  ///< They add up to the energy.
  /// The sum of position times force, without a kinetic part: xx, yy, zz, xy, xz and yz.
  std::array<double, 6> virial{};
  std::vector<Vector> forces{};
  double kinetic = 0;  ///< Of the system's velocities.
};

/// Nothing is constrained, so all bonds count. Throws InputError if atoms overlap.
EnergyResult energy(Context& context, const System& system, const EnergyOptions& options = {});

/// On the ranks other than 0: does their share of each job, until they are dismissed.
void assist(Context& context);

}  // namespace headrace::particles
