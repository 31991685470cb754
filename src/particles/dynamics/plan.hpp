#pragma once

#include "headrace/particles/md.hpp"

namespace headrace::particles {

/// A run's options, checked and with their defaults filled in. Checkpoints hold a digest of its fields.
struct Plan {
  /// The thermostat that rescales, the barostat and the heat current take their turn every so many steps.
  static constexpr int coupling_steps = 10;

  std::vector<Stage> stages{};
  Precision precision{};
  std::optional<double> skin{};
  Constraints constraints{};
  std::optional<double> hydrogen_mass{};
  std::optional<double> thickness{};
  std::int64_t thermo_every = 0;
  std::int64_t trajectory_every = 0;  ///< 0 without one.
  std::string trajectory_kind{};
  bool unwrapped = false;

  HEADRACE_FIELDS(stages, precision, skin, constraints, hydrogen_mass, thickness, thermo_every,
                  trajectory_every, trajectory_kind, unwrapped)

  /// Of the stages before one, or of all.
  std::int64_t steps_before(std::size_t stage) const;
};

Plan plan_of(const System& system, const MdOptions& options);

}  // namespace headrace::particles
