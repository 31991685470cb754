#include "particles/dynamics/plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "particles/dynamics/conductivity.hpp"
#include "particles/system/cell.hpp"
#include "particles/system/checks.hpp"
#include "particles/system/molecules.hpp"

namespace headrace::particles {
namespace {

void refuse_if(bool is_wrong, std::string_view cause) {
  if (is_wrong) {
    throw InputError(std::string(cause));
  }
}

void fill_in(std::optional<double>& value, double usual, std::string_view name) {
  require_positive(*(value = value.value_or(usual)), name);
}

void settle_thermostat(Stage& stage) {
  const Thermostat usual = stage.conductivity == ConductivityMethod::driven ? Thermostat::rescale
                           : stage.temperature && stage.conductivity == ConductivityMethod::none
                               ? Thermostat::langevin
                               : Thermostat::none;
  stage.thermostat = stage.thermostat.value_or(usual);
  const bool has_one = stage.thermostat != Thermostat::none;
  refuse_if(has_one && !stage.temperature, "a thermostat needs a temperature");
  refuse_if(!has_one && (stage.final_temperature || stage.thermostat_time),
            "a final temperature or a thermostat's time needs a thermostat");
  for (const std::optional<double>& temperature : {stage.temperature, stage.final_temperature}) {
    refuse_if(temperature && !(*temperature >= 0 && std::isfinite(*temperature)),
              "a temperature must be finite, and 0 or more");
  }
  refuse_if(stage.thermostat == Thermostat::rescale && stage.temperature == 0 && stage.final_temperature > 0,
            "the thermostat rescale cannot heat from 0 K: start above it, or use langevin");
  fill_in(stage.thermostat_time, 1, "the thermostat's time");
}

void settle_barostat(Stage& stage, const System& system) {
  const std::size_t count = stage.pressure.size();
  stage.barostat = stage.barostat.value_or(count == 0   ? Barostat::none
                                           : count == 1 ? Barostat::isotropic
                                                        : Barostat::by_axis);
  if (stage.barostat == Barostat::none) {
    return refuse_if(count > 0 || stage.barostat_time || stage.compressibility,
                     "a pressure, a barostat's time or a compressibility needs a barostat");
  }
  refuse_if(count != 1 && (count != 3 || stage.barostat == Barostat::isotropic),
            "a barostat needs one pressure, or by axis three");
  refuse_if(stage.thermostat == Thermostat::none, "a barostat needs a temperature and a thermostat");
  refuse_if(system.cell.is_free(), "a barostat needs a periodic cell");
  refuse_if(!std::ranges::all_of(stage.pressure, [](double value) { return std::isfinite(value); }),
            "a pressure must be finite");
  stage.pressure.resize(3, double{stage.pressure[0]});
  const bool is_reduced = system.units == Units::reduced;
  fill_in(stage.barostat_time, is_reduced ? 5 : 2, "the barostat's time");
  fill_in(stage.compressibility, is_reduced ? 0.1 : system.tersoff ? 1e-6 : 4.5e-5, "the compressibility");
}

/// Whether a layer without atoms, far wider than any bond, cuts through a periodic axis.
bool has_vacuum(const System& system, int axis) {
  constexpr double least_width = 8;
  const Vector dual = duals_of(system.cell)[axis];
  std::vector<double> shares(system.positions.size());
  std::ranges::transform(system.positions, shares.begin(), [&](const Vector& position) {
    return dot(dual, position) - std::floor(dot(dual, position));
  });
  std::ranges::sort(shares);
  shares.push_back(shares.front() + 1);
  return std::ranges::adjacent_find(shares, [&](double one, double next) {
           return next - one > least_width * length(dual);
         }) != shares.end();
}

void settle_conductivity(const Stage& stage, const System& system, const MdOptions& options) {
  const int driven_axes =
      (stage.drive.x != 0 ? 1 : 0) + (stage.drive.y != 0 ? 1 : 0) + (stage.drive.z != 0 ? 1 : 0);
  const bool is_driven = stage.conductivity == ConductivityMethod::driven;
  refuse_if(driven_axes != (is_driven ? 1 : 0) || !is_finite(stage.drive),
            "the driven method, and no other, needs a drive along one axis, such as 0.5/um");
  if (stage.conductivity == ConductivityMethod::none) {
    return;
  }
  refuse_if(!system.tersoff, "the conductivity is measured for Tersoff's potential alone");
  refuse_if(stage.thermostat == Thermostat::langevin,
            "Langevin's thermostat scatters phonons, so the conductivity needs rescale or none");
  refuse_if(is_driven && stage.thermostat == Thermostat::none,
            "the drive heats the system, and needs the thermostat rescale");
  refuse_if(stage.barostat != Barostat::none || stage.final_temperature,
            "the conductivity needs one volume and one temperature");
  for (int axis = 0; axis < 3; ++axis) {
    refuse_if(system.cell.periodic[axis] && has_vacuum(system, axis),
              fmt::format("the conductivity would count the vacuum along {}: make that axis free, as the "
                          "boundary ppf does z, and give the film's thickness",
                          "xyz"[axis]));
  }
  const auto periodic_axes = std::ranges::count(system.cell.periodic, true);
  refuse_if(periodic_axes < 2, "the conductivity needs a bulk or a film");
  refuse_if((periodic_axes == 2) != options.thickness.has_value(),
            "the conductivity of a film, and of nothing else, needs its thickness");
  for (int axis = 0; axis < 3; ++axis) {
    refuse_if(stage.drive[axis] != 0 && !system.cell.periodic[axis],
              "the drive must be along a periodic axis");
  }
  require_positive(stage.correlation_time, "the correlation time");
  const std::int64_t least = least_samples(stage) * Plan::coupling_steps;
  refuse_if(stage.steps < least,
            fmt::format("the conductivity needs at least {} steps{}", least,
                        is_driven ? "" : ", which are ten correlation times and one more"));
}

void settle(Stage& stage, const System& system, const MdOptions& options) {
  const bool is_held = system.amber && options.constraints == Constraints::hydrogen && !stage.minimises;
  fill_in(stage.step, system.units == Units::reduced ? 0.005 : is_held ? 0.002 : 0.001, "the step");
  if (const std::optional<double> duration = std::exchange(stage.duration, std::nullopt)) {
    refuse_if(!(*duration >= 0 && *duration / *stage.step < 1e15), "the time must be from 0 to 1e15 steps");
    stage.steps = std::llround(*duration / *stage.step);
  }
  refuse_if(stage.steps < 0 || stage.steps > 1'000'000'000'000'000, "the steps must be from 0 to 1e15");
  refuse_if(stage.minimises && (stage.temperature || !stage.pressure.empty() ||
                                stage.conductivity != ConductivityMethod::none),
            "a minimisation has no temperature, pressure or conductivity");
  refuse_if(!stage.minimises && stage.force_tolerance, "a tolerance is for a minimisation");
  fill_in(stage.force_tolerance,
          system.units == Units::metal ? 1e-4
          : system.amber               ? 0.1
                                       : 1e-3,
          "the tolerance");
  settle_thermostat(stage);
  settle_barostat(stage, system);
  settle_conductivity(stage, system, options);
  if (!stage.restrained.empty()) {
    require_positive(stage.restraint, "the restraint");
    select_atoms(system, stage.restrained);
  }
}

bool has_light_hydrogen(const System& system) {
  const std::vector<bool> in_water = BondGraph(*system.amber).in_water();
  for (int atom = 0; atom < system.size(); ++atom) {
    if (system.amber->atoms[atom].element == 1 && !in_water[atom] && system.masses[atom] < 1.4) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::int64_t Plan::steps_before(std::size_t stage) const {
  std::int64_t steps = 0;
  for (const Stage& earlier : std::span(stages).first(stage)) {
    steps += earlier.steps;
  }
  return steps;
}

Plan plan_of(const System& system, const MdOptions& options) {
  refuse_if(options.stages.empty(), "a run needs a stage");
  refuse_if(options.thermo_every < 1 || options.trajectory_every < 1,
            "rows and frames must be at least a step apart");
  refuse_if(options.hydrogen_mass && !system.amber, "hydrogen's mass is for AMBER");
  require_positive(options.skin.value_or(1), "the skin");
  require_positive(options.thickness.value_or(1), "the thickness");
  Plan plan{options.stages,
            options.precision,
            options.skin,
            options.constraints,
            options.hydrogen_mass,
            options.thickness,
            options.thermo_every,
            options.trajectory.empty() ? 0 : options.trajectory_every,
            options.trajectory.extension().string(),
            options.unwrapped};
  for (std::size_t number = 0; number < plan.stages.size(); ++number) {
    try {
      settle(plan.stages[number], system, options);
      refuse_if(
          plan.stages[number].conductivity != ConductivityMethod::none && number + 1 < plan.stages.size(),
          "the conductivity is measured in the last stage alone");
    } catch (const InputError& error) {
      throw InputError(plan.stages.size() == 1 ? error.what()
                                               : fmt::format("in stage {}, {}", number + 1, error.what()));
    }
  }
  const bool is_long = std::ranges::any_of(
      plan.stages, [](const Stage& stage) { return !stage.minimises && stage.step > 0.0025001; });
  if (system.amber && !plan.hydrogen_mass && is_long && has_light_hydrogen(system)) {
    plan.hydrogen_mass = 3.024;
  }
  return plan;
}

}  // namespace headrace::particles
