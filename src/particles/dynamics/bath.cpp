#include "particles/dynamics/bath.hpp"

#include <algorithm>

namespace headrace::particles {
namespace {

Vector vector_at(const Totals& totals, int first) {
  return {totals[first], totals[first + 1], totals[first + 2]};
}

}  // namespace

Bath::Bath(const System& system, const Stage& stage, const Rigging& rigging)
    : system_(&system),
      stage_(&stage),
      constants_(constants_of(system.units)),
      keeps_momentum_(stage.thermostat != Thermostat::langevin && stage.restrained.empty() &&
                      system.size() > 1) {
  for (const double mass : system.masses) {
    mass_ += mass;
    freedoms_ += mass > 0 ? 3 : 0;
  }
  freedoms_ -= static_cast<double>(rigging.constraints()) + (keeps_momentum_ ? 3 : 0);
}

Vector Bath::pressure_of(const Totals& totals, const Cell& cell) const {
  return (constants_.pressure / cell.volume()) *
         (vector_at(totals, group_stress_total) + vector_at(totals, virial_total));
}

Vector Bath::drift_of(const Totals& totals) const {
  return (1 / (constants_.inertia * mass_)) * vector_at(totals, momentum_total);
}

std::vector<Vector> Bath::draw_velocities(const Random& random) const {
  std::vector<Vector> velocities(system_->size());
  Vector momentum;
  for (int atom = 0; atom < system_->size(); ++atom) {
    if (const double mass = system_->masses[atom]; mass > 0) {
      velocities[atom] = std::sqrt(target(0) / (constants_.inertia * mass)) * random.branch(atom).normals();
      momentum += mass * velocities[atom];
    }
  }
  for (int atom = 0; atom < system_->size() && system_->size() > 1; ++atom) {
    velocities[atom] -= (system_->masses[atom] > 0 ? 1 / mass_ : 0) * momentum;
  }
  return velocities;
}

double Bath::target(std::int64_t step) const {
  const double first = *stage_->temperature;
  const double share =
      static_cast<double>(step) / static_cast<double>(std::max<std::int64_t>(stage_->steps, 1));
  return constants_.boltzmann * (first + (stage_->final_temperature.value_or(first) - first) * share);
}

Move Bath::plain_move(std::int64_t step, const Random& random) const {
  // A stage begins with velocities that are level with the positions.
  Move move{.kick = *stage_->step / (step == 0 ? 2 : 1), .duration = *stage_->step, .random = random};
  if (stage_->thermostat == Thermostat::langevin) {
    move.friction_keeps = std::exp(-move.duration / *stage_->thermostat_time);
    move.noise_energy = target(step) * (1 - move.friction_keeps * move.friction_keeps);
  }
  return move;
}

void Bath::couple(Move& move, std::int64_t step, const Totals& totals, const Cell& cell) const {
  // The atoms have the branches from 0 on.
  if (stage_->thermostat == Thermostat::rescale) {
    rescale_velocities(move, target(step), totals, move.random.branch(-2));
  }
  if (stage_->barostat != Barostat::none) {
    rescale_cell(move, target(step), totals, cell, move.random.branch(-3));
  }
}

/// Bussi, Donadio and Parrinello 2007. It also stops the centre of mass, which a drive or PME's error may
/// push.
void Bath::rescale_velocities(Move& move, double energy, const Totals& totals, Random random) const {
  const Vector momentum = vector_at(totals, momentum_total);
  move.drift = keeps_momentum_ ? drift_of(totals) : Vector();
  const double kinetic = totals[kinetic_total] - dot(momentum, move.drift) / 2;
  const double memory = std::exp(-Plan::coupling_steps * *stage_->step / *stage_->thermostat_time);
  const double fresh = (1 - memory) * energy / 2;
  const double along = std::sqrt(memory * kinetic) + std::sqrt(fresh) * random.normals().x;
  move.keep =
      kinetic > 0 ? std::sqrt((along * along + fresh * random.chi_squared(freedoms_ - 1)) / kinetic) : 1;
}

/// Bernetti and Bussi 2020, and by axis Del Tatto et al. 2022.
void Bath::rescale_cell(Move& move, double energy, const Totals& totals, const Cell& cell,
                        Random random) const {
  const double mobility =
      *stage_->compressibility * Plan::coupling_steps * *stage_->step / (3 * *stage_->barostat_time);
  const Vector wanted{stage_->pressure[0], stage_->pressure[1], stage_->pressure[2]};
  const Vector periodic = periodic_axes(cell);
  Vector strain = mobility * (pressure_of(totals, cell) - wanted);
  // Only a start far from the pressure meets this bound.
  constexpr double most = 0.03;
  for (int axis = 0; axis < 3; ++axis) {
    strain[axis] = std::clamp(strain[axis], -most, most);
  }
  strain = periodic * (strain + std::sqrt(2 * mobility * energy * constants_.pressure / cell.volume()) *
                                    random.normals());
  if (stage_->barostat == Barostat::isotropic) {
    strain = (dot(strain, periodic) / square(periodic)) * periodic;
  }
  move.stretch = {std::exp(strain.x), std::exp(strain.y), std::exp(strain.z)};
}

}  // namespace headrace::particles
