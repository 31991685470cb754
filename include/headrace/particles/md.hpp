// Molecular dynamics and minimisation. Values are in the units of the system.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/no_result.hpp"
#include "headrace/io/figure.hpp"
#include "headrace/io/run_options.hpp"
#include "headrace/io/table.hpp"
#include "headrace/particles/energy.hpp"

namespace headrace::particles {

/// `rescale` is Bussi's stochastic velocity rescaling.
enum class Thermostat : std::uint8_t { none, langevin, rescale };

/// Stochastic cell rescaling, of all periodic axes alike or of each by its own pressure.
enum class Barostat : std::uint8_t { none, isotropic, by_axis };

/// `driven` is homogeneous non-equilibrium dynamics (HNEMD).
enum class ConductivityMethod : std::uint8_t { none, green_kubo, driven };

struct Stage {
  /// By FIRE, for at most `steps`, until no force is above the tolerance.
  bool minimises = false;
  std::int64_t steps = 1000;
  std::optional<double> duration{};         ///< In place of the steps.
  std::optional<double> force_tolerance{};  ///< 1e-4 eV/A, 0.1 kcal/mol/A or 1e-3.
  std::optional<double> step{};             ///< 1 fs, 2 fs for AMBER with constraints, or 0.005.

  /// Velocities are drawn for it if the atoms are at rest, or if there is no thermostat.
  std::optional<double> temperature{};
  std::optional<double> final_temperature{};  ///< The thermostat goes there evenly.
  std::optional<Thermostat> thermostat{};     ///< Langevin's, if there is a temperature.
  std::optional<double> thermostat_time{};    ///< 1 ps, or 1. It is the inverse of Langevin's friction.

  std::vector<double> pressure{};           ///< One value, or one for each axis.
  std::optional<Barostat> barostat{};       ///< Isotropic for one pressure, and by axis for three.
  std::optional<double> barostat_time{};    ///< 2 ps, or 5.
  std::optional<double> compressibility{};  ///< A guess: 1e-6 / bar for Tersoff, water's otherwise, or 0.1.

  /// The atoms that `restraint * distance^2` holds to their first positions: `all`, `solute`, `heavy` (of the
  /// solute), `backbone`, residues such as `:1-12,20`, or atoms such as `@1-500`.
  std::string restrained{};
  double restraint = 10;

  ConductivityMethod conductivity = ConductivityMethod::none;
  double correlation_time = 100;  ///< Green-Kubo's integral is averaged over the second half of it.
  Vector drive{};                 ///< Of `driven`, along one axis, in inverse lengths.

  HEADRACE_FIELDS(minimises, steps, duration, force_tolerance, step, temperature, final_temperature,
                  thermostat, thermostat_time, pressure, barostat, barostat_time, compressibility, restrained,
                  restraint, conductivity, correlation_time, drive)
};

/// Sets one member from text as flags and protocols give it, such as `dt` and `2fs`. See `stage_keys`.
void set_stage_key(Stage& stage, std::string_view key, std::string_view value, Units units);
const std::vector<std::string>& stage_keys();

/// One stage from those keys. `minimise` puts a minimisation before it, and `equilibrate` so many steps with
/// Langevin's thermostat.
std::vector<Stage> stages_from(const std::map<std::string, std::string>& settings, Units units);

/// A TOML file with a `[[stage]]` table for each.
std::vector<Stage> read_protocol(const std::filesystem::path& path, Units units);

/// From such as `0.9nm`. A bare number is in angstroms, or in reduced units.
double parse_length(std::string_view text);

/// `hydrogen` holds the bonds to hydrogen, and water too.
enum class Constraints : std::uint8_t { none, water, hydrogen };

struct MdOptions {
  std::vector<Stage> stages{Stage()};
  Precision precision = Precision::mixed;
  std::optional<std::uint64_t> seed{};  ///< Drawn if there is none, or taken from the checkpoint.
  std::optional<double> skin{};         ///< How far the neighbour lists reach beyond the cutoff.

  /// For AMBER. Outside water, hydrogen takes mass from the atom that it is bound to, by default up to 3.024
  /// if a step is longer than 2.5 fs.
  Constraints constraints = Constraints::hydrogen;
  std::optional<double> hydrogen_mass{};

  std::optional<double> thickness{};  ///< Of a film, whose conductivity needs it.

  std::int64_t thermo_every = 100;
  /// Called with each row of the thermo table, and with its headings before the first.
  std::function<void(std::span<const std::string> headings, std::span<const double> row)> on_thermo{};
  /// By its extension: .dump or .lammpstrj, .xyz or .extxyz, .dcd, and .nc.
  std::filesystem::path trajectory{};
  std::int64_t trajectory_every = 1000;
  bool unwrapped = false;  ///< Otherwise each molecule of a frame is moved into the cell.

  /// The folder gets thermo.csv, conductivity.csv, and the last state as final.rst7 for AMBER, final.data in
  /// a periodic cell, or final.xyz.
  io::RunOptions run{};
};

/// In W/(m K), with standard errors from ten blocks. An axis that was not measured has NaN.
struct Conductivity {
  Vector value{};
  Vector error{};
  double mean = 0;  ///< Over the axes that were.
  double mean_error = 0;
  io::Table running{};  ///< time, x, y and z: Green-Kubo's integral, or the driven mean so far.
};

struct MdResult {
  Device device = Device::cpu();
  std::uint64_t seed = 0;
  std::int64_t steps = 0;  ///< Of dynamics, since the start.
  double time = 0;
  double steps_per_second = 0;  ///< In this call's last stage.
  double time_per_second = 0;
  System system{};  ///< At the end. Its positions are not wrapped.
  std::vector<Term> terms{};
  /// stage, step, time, temperature, potential, kinetic, total, pressure, volume and density. A minimisation
  /// has a row for its start and one for its end.
  io::Table thermo{};
  std::vector<std::string> headings{};  ///< Those names with their units.
  std::optional<double> max_force{};    ///< After the last minimisation.
  bool converged = true;                ///< False if the run ended with a minimisation that ran out of steps.
  std::optional<Conductivity> conductivity{};
};

/// Atoms have met, or forces have ceased to be finite. The message names the atom and the step.
class BlowUp : public NoResult {
 public:
  using NoResult::NoResult;
};

MdResult md(Context& context, const System& system, const MdOptions& options = {});

/// The thermo table against time, and the conductivity if there is one.
io::Figure draw_thermo(const MdResult& result);

}  // namespace headrace::particles
