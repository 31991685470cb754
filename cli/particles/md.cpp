#include "headrace/particles/md.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "frame/simulation_flags.hpp"
#include "headrace/io/file_names.hpp"
#include "particles/commands.hpp"
#include "particles/system_flags.hpp"

namespace headrace::cli {
namespace {

using particles::Constraints;

constexpr Choices<Constraints, 3> constraint_names{
    {{"none", Constraints::none}, {"water", Constraints::water}, {"hydrogen", Constraints::hydrogen}}};

struct StageFlag {
  std::string_view name;
  std::string_view value;
  std::string_view help;
  std::string_view by_default;
};

constexpr std::array<StageFlag, 19> stage_flags{{
    {"--steps", "N", "Of dynamics", "1000, or 0 after --minimise alone"},
    {"--time", "TIME", "In place of the steps, such as 1ns", "none"},
    {"--dt", "TIME", "The step, such as 2fs", "1fs, 2fs for AMBER, or 0.005 in reduced units"},
    {"--minimise", "N", "First minimise the energy, in at most so many steps", "0"},
    {"--tolerance", "FORCE", "That ends the minimisation", "1e-4 eV/A, 0.1 kcal/mol/A, or 1e-3"},
    {"--equilibrate", "N", "Then take so many steps with Langevin's thermostat and any barostat", "0"},
    {"--temperature", "KELVIN",
     "For the thermostat. Atoms at rest get velocities for it, as do all without a thermostat", "none"},
    {"--final-temperature", "KELVIN", "To which the thermostat goes evenly", "the same"},
    {"--thermostat", "NAME", "langevin, rescale (Bussi's) or none (NVE)",
     "langevin, if there is a temperature"},
    {"--thermostat-time", "TIME", "Its time constant", "1ps"},
    {"--pressure", "P,...", "For the barostat, such as 1bar, or one for each axis", "none"},
    {"--barostat", "NAME", "isotropic, by-axis, or none after --equilibrate", "by the number of pressures"},
    {"--barostat-time", "TIME", "Its time constant", "2ps"},
    {"--compressibility", "VALUE", "A guess, which sets how fast it works",
     "1e-6/bar for Tersoff, 4.5e-5/bar"},
    {"--restrain", "ATOMS",
     "To their first positions: all, solute, heavy, backbone, :1-12 (residues) or @1-500", "none"},
    {"--restraint", "K", "Of the energy K d^2", "10"},
    {"--conductivity", "METHOD",
     "Measure a Tersoff solid's thermal conductivity: green-kubo, or driven (HNEMD)", "none"},
    {"--correlation-time", "TIME", "Where Green-Kubo's integral ends", "100ps"},
    {"--drive", "FORCE", "Of the driven method, such as 0.5/um, or z:0.5/um along z", "none"},
}};

std::string row_text(std::span<const std::string> headings, std::span<const double> row) {
  std::string text;
  for (std::size_t column = 0; column < headings.size(); ++column) {
    const std::size_t width =
        std::max<std::size_t>(headings[column].size(), column == 0                  ? 0
                                                       : column >= 4 && column <= 6 ? 17
                                                                                    : 10) +
        (column == 0 ? 0 : 1);
    const int decimals = column < 2 ? 0 : column >= 4 && column <= 6 ? 6 : column == 8 ? 2 : 4;
    text += row.empty() ? fmt::format("{:>{}}", headings[column], width)
                        : fmt::format(" {:{}.{}f}", row[column], width - 1, decimals);
  }
  return text + '\n';
}

void add_figures(Figures& figures, const particles::MdResult& result) {
  const auto last = [&](const char* name) { return result.thermo.column(name).back(); };
  const std::vector<double> stages = result.thermo.column("stage");
  const auto first = std::ranges::find(stages, stages.back()) - stages.begin();
  figures.add("atoms", result.system.size());
  figures.add("steps", result.steps);
  figures.add("time", result.time);
  figures.add("seed", result.seed);
  figures.add("energy", last("potential"));
  figures.add("units", energy_unit(result.system.units));
  figures.add("terms", figures_of(result.terms));
  Figures means;
  for (const char* const name :
       {"temperature", "potential", "kinetic", "total", "pressure", "volume", "density"}) {
    const std::vector<double> values = result.thermo.column(name);
    const auto late = values.begin() + first + (std::ssize(values) - first) / 2;
    figures.add(name, values.back());
    means.add(name, std::accumulate(late, values.end(), 0.0) / static_cast<double>(values.end() - late));
  }
  figures.add("means", means);
  figures.add("max_force", result.max_force);
  figures.add("atom_steps_per_second", result.steps_per_second * static_cast<double>(result.system.size()));
  figures.add("ns_per_day",
              result.system.units == particles::Units::reduced ? NAN : result.time_per_second * 86.4);
  if (const auto& found = result.conductivity) {
    figures.add("conductivity", found->mean);
    figures.add("conductivity_error", found->mean_error);
    figures.add("conductivities", std::vector{found->value.x, found->value.y, found->value.z});
    figures.add("conductivity_errors", std::vector{found->error.x, found->error.y, found->error.z});
  }
}

std::string summary_of(const particles::MdResult& result) {
  std::string text = fmt::format("# seed {}", result.seed);
  if (result.steps_per_second > 0) {
    text += fmt::format(", {:.3g} atom-steps/s",
                        result.steps_per_second * static_cast<double>(result.system.size()));
    text += result.system.units == particles::Units::reduced
                ? ""
                : fmt::format(", {:.4g} ns/day", result.time_per_second * 86.4);
  }
  text +=
      result.max_force ? fmt::format(", greatest force after minimising {:.3g}\n", *result.max_force) : "\n";
  if (const auto& found = result.conductivity) {
    text += fmt::format("# conductivity {:.4g} +- {:.2g} W/(m K)\n", found->mean, found->mean_error);
  }
  return text;
}

class MdCommand : public Command {
 public:
  Usage usage() override {
    std::vector<FlagGroup> groups = system_.groups("5e-4");
    groups.insert(groups.begin() + 1, stage_group());
    std::ranges::move(amber_flags(), std::back_inserter(groups.back().flags));
    groups.push_back(run_.group("--output", "thermo.csv, the last state",
                                {.name = "--precision",
                                 .value = "NAME",
                                 .help = "mixed, with forces in single precision, or double",
                                 .by_default = "mixed",
                                 .set = store(options_.precision, one_of(particle_precisions))},
                                "the thermo table"));
    std::ranges::move(run_flags(), std::back_inserter(groups.back().flags));
    return {.description =
                "Moves atoms under their force field, and prints a thermo table. Without a temperature it "
                "keeps their energy. The flags give one stage, maybe after a minimisation and an "
                "equilibration, and a protocol any number.",
            .arguments = {system_.argument()},
            .groups = std::move(groups),
            .examples = {"headrace particles md examples/particles/silicon.xyz --potential "
                         "examples/particles/Si.tersoff"}};
  }

  ExitStatus run(Invocation& invocation) override {
    if (const std::string ending = io::extension_of(run_.folder());
        ending == ".dcd" || ending == ".nc" || ending == ".xyz" || ending == ".dump") {
      throw UsageError("--output is a folder; a trajectory is --trajectory");
    }
    const particles::System system = system_.read(invocation);
    options_.stages = stages(system.units);
    std::vector<std::filesystem::path> inputs = system_.inputs();
    if (!protocol_.empty()) {
      inputs.push_back(protocol_);
    }
    options_.run = run_.begin(invocation, inputs);
    options_.on_thermo = [&](std::span<const std::string> headings, std::span<const double> row) {
      invocation.narrate(row_text(headings, row));
    };
    const particles::MdResult result = particles::md(invocation.begin_compute(), system, options_);
    invocation.begin_write();
    invocation.set_device(result.device);
    run_.plot([&] { return particles::draw_thermo(result); });
    add_figures(invocation.figures(), result);
    invocation.narrate(summary_of(result));
    if (!result.converged) {
      invocation.warn(
          fmt::format("the minimisation ran out of steps with a force of {:.3g} left", *result.max_force));
    }
    return result.converged ? ExitStatus::done : ExitStatus::no_result;
  }

 private:
  FlagGroup stage_group() {
    FlagGroup group{.title = "The stages"};
    for (const StageFlag& flag : stage_flags) {
      std::string key(flag.name.substr(2));
      std::ranges::replace(key, '-', '_');
      group.flags.push_back({.name = std::string(flag.name),
                             .alias = key == "minimise" ? "--minimize" : "",
                             .value = std::string(flag.value),
                             .help = std::string(flag.help),
                             .by_default = std::string(flag.by_default),
                             .set = [this, key](std::string_view text) { settings_[key] = text; }});
    }
    group.flags.push_back({.name = "--protocol",
                           .value = "FILE",
                           .help = "A TOML file of stages, in place of these flags",
                           .by_default = "none",
                           .set = store(protocol_)});
    return group;
  }

  std::vector<Flag> amber_flags() {
    return {{.name = "--constraints",
             .value = "WHICH",
             .help = "hydrogen for all bonds to it, water for rigid water alone, or none",
             .by_default = "hydrogen",
             .set = store(options_.constraints, one_of(constraint_names))},
            {.name = "--hydrogen-mass",
             .value = "MASS",
             .help = "Outside water, at the cost of its neighbour",
             .by_default = "3.024 for steps over 2.5fs",
             .set = store(options_.hydrogen_mass, parse_number)}};
  }

  std::vector<Flag> run_flags() {
    const auto steps = [](std::string_view text) { return parse_count(text, INT32_MAX); };
    return {{.name = "--seed",
             .value = "N",
             .help = "The same seed gives the same trajectory",
             .by_default = "drawn and printed",
             .set = store(options_.seed, parse_seed)},
            {.name = "--thermo-every",
             .value = "N",
             .help = "Steps between the table's rows",
             .by_default = "100",
             .set = store(options_.thermo_every, steps)},
            {.name = "--trajectory",
             .value = "FILE",
             .help = "As .dump (LAMMPS), .xyz, .dcd or .nc (AMBER NetCDF)",
             .by_default = "none",
             .set = store(options_.trajectory)},
            {.name = "--trajectory-every",
             .value = "N",
             .help = "Steps between its frames",
             .by_default = "1000",
             .set = store(options_.trajectory_every, steps)},
            {.name = "--unwrapped",
             .help = "Do not move its molecules back into the cell",
             .set = enable(options_.unwrapped)},
            {.name = "--thickness",
             .value = "LENGTH",
             .help = "Of a film, for its conductivity",
             .by_default = "none",
             .set = store(options_.thickness, particles::parse_length)},
            {.name = "--skin",
             .value = "LENGTH",
             .help = "How far the neighbour lists reach beyond the cutoff",
             .by_default = "1A, 2A for PME, or 0.4 sigma",
             .set = store(options_.skin, particles::parse_length)}};
  }

  std::vector<particles::Stage> stages(particles::Units units) const {
    if (protocol_.empty()) {
      return particles::stages_from(settings_, units);
    }
    if (!settings_.empty()) {
      throw UsageError(fmt::format("with a protocol, {} belongs in its stages", settings_.begin()->first));
    }
    return particles::read_protocol(protocol_, units);
  }

  SystemFlags system_;
  SimulationFlags run_;
  std::map<std::string, std::string> settings_;
  std::filesystem::path protocol_;
  particles::MdOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_particles_md() {
  return std::make_unique<MdCommand>();
}

}  // namespace headrace::cli
