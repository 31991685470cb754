#pragma once

#include "particles/dynamics/plan.hpp"
#include "particles/engine/engine.hpp"
#include "particles/system/units.hpp"

namespace headrace::particles {

/// The thermostat and the barostat of one stage, and what they measure.
class Bath {
 public:
  Bath(const System& system, const Stage& stage, const Rigging& rigging);

  double temperature_of(double kinetic) const { return 2 * kinetic / (freedoms_ * constants_.boltzmann); }
  /// Along each axis.
  Vector pressure_of(const Totals& totals, const Cell& cell) const;
  double density_of(const Cell& cell) const { return constants_.density * mass_ / cell.volume(); }

  /// No friction or restraint acts on the centre of mass.
  bool keeps_momentum() const { return keeps_momentum_; }
  /// The velocity of the centre of mass.
  Vector drift_of(const Totals& totals) const;

  /// Maxwell's, but not yet at exactly the temperature.
  std::vector<Vector> draw_velocities(const Random& random) const;

  /// Whether it needs the totals at every `Plan::coupling_steps`.
  bool couples() const {
    return stage_->thermostat == Thermostat::rescale || stage_->barostat != Barostat::none;
  }
  /// From a step of the stage.
  Move plain_move(std::int64_t step, const Random& random) const;
  void couple(Move& move, std::int64_t step, const Totals& totals, const Cell& cell) const;

 private:
  /// Times Boltzmann's constant.
  double target(std::int64_t step) const;
  void rescale_velocities(Move& move, double energy, const Totals& totals, Random random) const;
  void rescale_cell(Move& move, double energy, const Totals& totals, const Cell& cell, Random random) const;

  const System* system_;
  const Stage* stage_;
  Constants constants_;
  double mass_ = 0;
  double freedoms_ = 0;
  bool keeps_momentum_;
};

}  // namespace headrace::particles
