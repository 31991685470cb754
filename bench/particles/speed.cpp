// Steps on a resident system, with its lists' renewals and a thermo row every thousand.
#include <fmt/core.h>

#include <cmath>

#include "headrace/particles/nbody.hpp"
#include "particles/systems.hpp"

namespace headrace::bench {
namespace {

using particles::MdResult;
using particles::Thermostat;

/// An untimed stage shares the first temperature out between the kinetic energy and the potential.
void time_solid(Trial& trial, bool gpu, const particles::System& lattice, double temperature,
                std::int64_t steps, const std::vector<Precision>& precisions) {
  Context context = gpu ? trial.gpu() : trial.cpu(1);
  const MdResult warm = particles::md(
      context, lattice,
      {.stages = {{.steps = 200, .temperature = temperature, .thermostat = Thermostat::none}}, .seed = 1});
  const auto atoms = static_cast<double>(lattice.size());
  std::vector<Peer> peers;
  std::optional<LammpsRun> lammps;
  if (!gpu) {
    lammps = run_lammps(warm.system, steps);
    peers.push_back({"LAMMPS", atoms * static_cast<double>(steps) / lammps->seconds / 1e6});
  }
  for (const Precision precision : precisions) {
    const double rate = trial.median(
        [&] {
          const MdResult result =
              particles::md(context, warm.system,
                            {.stages = {{.steps = steps}}, .precision = precision, .thermo_every = 1000});
          const std::vector<double> totals = result.thermo.column("total");
          check_answer("the energy",
                       std::abs(totals.back() / (lammps ? lammps->totals.back() : totals.front()) - 1) <
                           (lattice.tersoff ? 1e-5 : 2e-3));
          return result.steps_per_second * atoms / 1e6;
        },
        {precisions.size() > 1 ? 3 : 1, false});
    const bool is_mixed = precision == Precision::mixed;
    std::vector<Peer> all = peers;
    if (gpu && lattice.tersoff && lattice.size() == 512000) {
      all.push_back({"GPUMD 5.6 in double on an H100", 760, true});
    }
    trial.report({.name = fmt::format("{} atoms, {}", lattice.size(), is_mixed ? "mixed" : "double"),
                  .value = rate,
                  .unit = "M atom-steps/s",
                  .peers = all});
  }
}

void time_protein(Trial& trial, bool gpu) {
  Context context = gpu ? trial.gpu() : trial.cpu();
  const particles::System system = trpzip({2, 2, 1});
  const particles::Stage stage{.steps = gpu ? 10000 : 200, .step = 0.004, .temperature = 300};
  const auto time = [&](const std::string& name, const particles::MdOptions& options) {
    const double rate = trial.median(
        [&] {
          const MdResult result = particles::md(context, system, options);
          check_answer("the temperature", std::abs(result.thermo.column("temperature").back() - 300) < 10);
          check_answer("the energy", std::abs(result.thermo.column("potential").back() + 72400) < 700);
          return result.time_per_second * 86.4;
        },
        {3, false});
    trial.report({.name = name, .value = rate, .unit = "ns/day"});
  };
  particles::MdOptions options{.stages = {stage}, .seed = 1, .thermo_every = 1000};
  time("Langevin", options);
  options.stages[0].pressure = {1};
  time("with a barostat", options);
}

void time_bodies(Trial& trial, bool gpu) {
  Context context = gpu ? trial.gpu() : trial.cpu();
  const auto time = [&](int count, Precision precision, bool is_hermite) {
    const particles::Bodies bodies = particles::plummer(count, 1);
    const double steps = std::clamp((gpu ? 5e11 : 2e9) / count / count, 3.0, 2000.0);
    const particles::NbodyOptions options{.until = is_hermite ? 1.0 / 16 : steps / 1024,
                                          .softening = 0.01,
                                          .step = is_hermite ? std::nullopt : std::optional(1.0 / 1024),
                                          .precision = precision};
    const double rate = trial.median(
        [&] {
          const particles::NbodyResult result = particles::nbody(context, bodies, options);
          check_answer("the energy", result.energy_error < 1e-4 && std::abs(result.energy + 0.25) < 0.03);
          return result.pairs_per_second / 1e9;
        },
        {3, false});
    trial.report(
        {.name = fmt::format("{} bodies, {}, {}", count, precision == Precision::mixed ? "single" : "double",
                             is_hermite ? "Hermite" : "leapfrog"),
         .value = rate,
         .unit = "G pairs/s"});
  };
  for (const int count : gpu ? std::vector{262144, 16384, 4096, 1024} : std::vector{16384, 1024}) {
    time(count, Precision::mixed, false);
  }
  time(gpu ? 262144 : 16384, Precision::full, false);
  time(gpu ? 65536 : 4096, Precision::full, true);
}

}  // namespace

std::vector<Benchmark> particles_benchmarks() {
  std::vector<Benchmark> all = accuracy_of_particles();
  const std::vector both{Precision::mixed, Precision::full};
  for (const bool gpu : {true, false}) {
    const auto add = [&](const std::string& name, const std::string& summary,
                         const std::function<void(Trial&)>& run) {
      all.push_back({fmt::format("particles/{}/{}", gpu ? "gpu" : "cpu", name), summary, run});
    };
    add("silicon", "Tersoff, NVE from 300 K. On the CPU one thread",
        [=](Trial& trial) { time_solid(trial, gpu, silicon(gpu ? 40 : 16), 300, gpu ? 2000 : 100, both); });
    add("lennard-jones", "LAMMPS's melt. On the CPU one thread", [=](Trial& trial) {
      time_solid(trial, gpu, lennard_jones_solid(gpu ? 50 : 20), 1.44, gpu ? 1000 : 200, both);
    });
    add("protein", "Trpzip2 in water, 23,308 atoms, PME and steps of 4 fs",
        [=](Trial& trial) { time_protein(trial, gpu); });
    add("nbody", "Whole steps of Plummer's sphere", [=](Trial& trial) { time_bodies(trial, gpu); });
  }
  all.push_back({"particles/gpu/ten-million", "Silicon",
                 [](Trial& trial) { time_solid(trial, true, silicon(108), 300, 200, {Precision::mixed}); }});
  return all;
}

}  // namespace headrace::bench
