// What takes too long for the tests: drifts, water's density, and the two conductivities.
#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "headrace/particles/files.hpp"
#include "particles/systems.hpp"

namespace headrace::bench {
namespace {

using particles::ConductivityMethod;
using particles::MdResult;
using particles::Thermostat;

/// How far the line of least squares rises from the first value's place to the last's.
double rise_of(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  double sum = 0;
  for (std::size_t place = 0; place < values.size(); ++place) {
    sum += (static_cast<double>(place) - (count - 1) / 2) * (values[place] - values[0]);
  }
  return 12 * sum / (count * (count + 1));
}

/// The energy mostly wanders as atoms cross the cutoff, so this is the root mean square of several runs.
void measure_drift(Trial& trial, const particles::System& lattice, double temperature,
                   const std::string& unit, double scale) {
  Context context = trial.cpu(1);
  constexpr std::int64_t steps = 20000;
  constexpr std::uint64_t runs = 6;
  std::array<double, 3> drifts{};
  const auto add = [&](int which, const std::vector<double>& totals) {
    drifts[which] = std::hypot(
        drifts[which], rise_of(totals) * scale / static_cast<double>(lattice.size()) / std::sqrt(runs));
  };
  for (std::uint64_t seed = 1; seed <= runs; ++seed) {
    const MdResult warm = particles::md(
        context, lattice, {.stages = {{.steps = 2000, .temperature = temperature}}, .seed = seed});
    add(2, run_lammps(warm.system, steps).totals);
    for (const Precision precision : {Precision::mixed, Precision::full}) {
      add(precision == Precision::mixed ? 0 : 1,
          particles::md(context, warm.system,
                        {.stages = {{.steps = steps}}, .precision = precision, .thermo_every = steps / 100})
              .thermo.column("total"));
    }
  }
  trial.report({"mixed", drifts[0], unit, true, {}, {{"LAMMPS", drifts[2]}}});
  trial.report({"double", drifts[1], unit, true, {}, {{"LAMMPS", drifts[2]}}});
}

void measure_protein_drift(Trial& trial) {
  Context context = trial.gpu();
  constexpr std::int64_t steps = 100000;
  const MdResult result =
      particles::md(context, trpzip({1, 1, 1}),
                    {.stages = {{.steps = steps, .temperature = 300, .thermostat = Thermostat::none}},
                     .seed = 1,
                     .thermo_every = steps / 100});
  trial.report({"mixed", std::abs(rise_of(result.thermo.column("total"))) / (result.time / 1000),
                "kcal/mol/ns", true});
}

void measure_density(Trial& trial) {
  Context context = trial.gpu();
  const particles::System system =
      particles::read_system("examples/particles/waters.prmtop",
                             {.copies = {3, 3, 3}, .coordinates = "examples/particles/waters.rst7"});
  const MdResult result =
      particles::md(context, system,
                    {.stages = {{.steps = 110000, .temperature = 298.15, .pressure = {1.01325}}}, .seed = 1});
  const auto mean = [&](const char* name) {
    const std::vector<double> values = result.thermo.column(name);
    return std::accumulate(values.end() - 1000, values.end(), 0.0) / 1000;
  };
  check_answer("the density", std::abs(mean("density") - 0.985) < 0.005);
  trial.report({"density", mean("density"), "g/cm^3"});
  trial.report({"temperature", mean("temperature"), "K"});
}

/// Each thread has a run of its own.
void compare_conductivities(Trial& trial) {
  Context context = trial.cpu();
  const int runs = context.cpu().threads();
  const particles::System lattice = silicon(3);
  std::array<double, 2> means{};
  std::array<double, 2> errors{};
  for (int method = 0; method < 2; ++method) {
    const particles::Stage stage = method == 0
                                       ? particles::Stage{.steps = 600000,
                                                          .temperature = 1500,
                                                          .thermostat = Thermostat::rescale,
                                                          .conductivity = ConductivityMethod::green_kubo,
                                                          .correlation_time = 40}
                                       : particles::Stage{.steps = 600000,
                                                          .temperature = 1500,
                                                          .conductivity = ConductivityMethod::driven,
                                                          .drive = {2e-4, 0, 0}};
    std::vector<particles::Conductivity> found(runs);
    context.cpu().parallel_for(runs, 1, [&](std::int64_t first, std::int64_t end) {
      for (std::int64_t run = first; run < end; ++run) {
        Context own({.device = Device::cpu(), .threads = 1});
        found[run] = *particles::md(own, lattice,
                                    {.stages = {{.steps = 10000, .temperature = 1500}, stage},
                                     .seed = run,
                                     .thermo_every = 100000})
                          .conductivity;
      }
    });
    for (const particles::Conductivity& each : found) {
      means[method] += each.mean / runs;
      errors[method] = std::hypot(errors[method], each.mean_error / runs);
    }
    trial.report({method == 0 ? "Green-Kubo" : "driven", means[method], "W/(m K)"});
    trial.report({"its standard error", errors[method], "W/(m K)", true});
  }
  check_answer("their agreement", std::abs(means[0] - means[1]) < 3 * std::hypot(errors[0], errors[1]));
}

}  // namespace

std::vector<Benchmark> accuracy_of_particles() {
  return {{"particles/known/drift/silicon", "512 atoms at 1000 K for 20 ps",
           [](Trial& trial) { measure_drift(trial, silicon(4), 1000, "ueV/atom/ns", 1e6 / 0.02); }},
          {"particles/known/drift/lennard-jones", "A liquid of 864 atoms, shifted",
           [](Trial& trial) {
             particles::System system = lennard_jones_solid(6);
             system.lennard_jones->shift = true;
             measure_drift(trial, system, 1.44, "1e-6 epsilon/atom/tau", 1e6 / 100);
           }},
          {"particles/known/drift/protein", "Trpzip2 in water for 200 ps", measure_protein_drift},
          {"particles/known/water", "TIP3P at 25 C and 1 atm", measure_density},
          {"particles/known/conductivity", "216 silicon atoms at 1500 K, by both methods",
           compare_conductivities}};
}

}  // namespace headrace::bench
