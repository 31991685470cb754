#include <numeric>

#include "particles/dynamics/conductivity.hpp"
#include "particles/reference.hpp"
#include "particles/system/cell.hpp"
#include "particles/system/random.hpp"
#include "support/backends.hpp"
#include "support/ranks.hpp"

namespace headrace::particles {
namespace {

using MdTest = test::BackendTest;
HEADRACE_TEST_ON_ALL_BACKENDS(MdTest);

/// These measure distributions, and so take many steps.
class EnsembleTest : public test::BackendTest {};
std::vector<test::Backend> fast_backends() {
  std::vector<test::Backend> all = test::backends();
  std::erase_if(all, [first = all.front().name](const test::Backend& backend) {
    return backend.emulated || (backend.name != first && backend.name != "gpu");
  });
  return all;
}
HEADRACE_TEST_ON(EnsembleTest, fast_backends());

System liquid(int cells) {
  System system = crystal({Lattice::fcc, {"Ar"}, 1.75, {cells, 3, 3}});
  system.masses.assign(system.size(), 1);
  set_force_field(system, {.potential = "lj", .shift = true, .units = Units::reduced});
  return system;
}

std::pair<double, double> mean_and_variance(const std::vector<double>& all) {
  const std::span<const double> late = std::span(all).subspan(all.size() / 10);
  const auto count = static_cast<double>(late.size());
  const double mean = std::accumulate(late.begin(), late.end(), 0.0) / count;
  return {mean, std::inner_product(late.begin(), late.end(), late.begin(), 0.0) / count - mean * mean};
}

TEST_P(MdTest, RenewsItsListsInTime) {
  const System system = liquid(3);
  const MdResult result =
      md(context(), system,
         {.stages = {{.steps = emulated() ? 30 : 300, .temperature = 3, .thermostat = Thermostat::none}},
          .precision = Precision::full,
          .seed = 1,
          .skin = 0.2,
          .thermo_every = 1000});
  const std::vector<double> energies = reference_energies(result.system);
  EXPECT_NEAR(result.thermo.column("potential").back(),
              std::accumulate(energies.begin(), energies.end(), 0.0), 1e-7);
  const MdResult wide =
      md(context(), system,
         {.stages = {{.steps = result.steps, .temperature = 3, .thermostat = Thermostat::none}},
          .precision = Precision::full,
          .seed = 1,
          .skin = 1.5,
          .thermo_every = 7});
  EXPECT_LT(relative_error(result.system.positions, wide.system.positions), 1e-7);
  EXPECT_NEAR(result.thermo.column("total").back(), result.thermo.column("total").front(), 0.5);
}

TEST_P(MdTest, StopsTheDriftThatLangevinLeaves) {
  const auto drift_after = [&](const System& system, const std::vector<Stage>& stages) {
    const std::vector<Vector> velocities =
        md(context(), system, {.stages = stages, .seed = 1}).system.velocities;
    return length(std::accumulate(velocities.begin(), velocities.end(), Vector())) /
           static_cast<double>(system.size());
  };
  const Stage hot{.steps = 5, .temperature = 1, .thermostat = Thermostat::langevin, .thermostat_time = 0.01};
  System system = liquid(3);
  EXPECT_GT(drift_after(system, {hot}), 1e-2);
  EXPECT_LT(drift_after(system, {hot, {.steps = 2}}), 1e-6);
  system.velocities.assign(system.size(), {0.5, 0, 0});
  EXPECT_NEAR(drift_after(system, {{.steps = 2}}), 0.5, 1e-6);
}

TEST_P(MdTest, GrowsItsListsAsTheCellShrinks) {
  System gas = liquid(3);
  gas.cell = stretched(gas.cell, {1.1, 1.1, 1.1});
  std::ranges::for_each(gas.positions, [](Vector& position) { position = 1.1 * position; });
  const MdResult result = md(context(), gas,
                             {.stages = {{.steps = emulated() ? 40 : 1000,
                                          .step = 0.002,
                                          .temperature = 1,
                                          .thermostat_time = 0.1,
                                          .pressure = {100}}},
                              .precision = Precision::full,
                              .seed = 1});
  EXPECT_LT(result.system.cell.volume(), (emulated() ? 0.99 : 0.6) * gas.cell.volume());
  const std::vector<double> energies = reference_energies(result.system);
  EXPECT_NEAR(result.thermo.column("potential").back(),
              std::accumulate(energies.begin(), energies.end(), 0.0), 1e-7);
}

TEST_P(MdTest, MinimisesToTheLattice) {
  const MdResult result =
      md(context(), shaken_crystal({1, 1, 2}, 1, 0.1),
         {.stages = {{.minimises = true, .force_tolerance = 1e-7}}, .precision = Precision::full});
  EXPECT_TRUE(result.converged);
  EXPECT_NEAR(result.terms[0].energy, 16 * reference_energies(shaken_crystal({1, 1, 1}, 1, 0))[0], 1e-8);
  EXPECT_FALSE(md(context(), shaken_crystal({1, 1, 2}, 1, 0.1), {.stages = {{.minimises = true, .steps = 3}}})
                   .converged);
}

TEST_P(MdTest, NamesTheAtomAndTheStepOfABlowUp) {
  System system{.units = Units::reduced,
                .positions = {{0, 0, 0}, {50, 0, 0}, {60.2, 0, 0}},
                .velocities = {{}, {80, 0, 0}, {}},
                .masses = {1, 1, 1},
                .types = {0, 0, 0},
                .type_names = {"a"},
                .ids = {4, 9, 11},
                .lennard_jones = {{{1}, {1}}}};
  EXPECT_THAT([&] { md(context(), system); },
              throws_with<BlowUp>("atom 11 moves too far in one step at step 24"));
}

std::vector<std::string> files_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> paths(std::filesystem::directory_iterator(folder), {});
  std::ranges::sort(paths);
  std::vector<std::string> contents(paths.size());
  std::ranges::transform(paths, contents.begin(), test::read_file);
  return contents;
}

void expect_same_when_resumed(const System& system, MdOptions options, const std::string& trajectory) {
  const test::TemporaryDirectory scratch;
  const std::int64_t steps = options.stages.back().steps;
  options.seed = 5;
  options.thermo_every = 6;
  options.trajectory_every = 4;
  const auto run = [&](const std::string& name, std::int64_t length, bool resumes, int rows_until_stop) {
    ContextOptions settings = MdTest::context_options();
    settings.cancellation = {};
    Context context(settings);
    options.on_thermo = [&](auto /*headings*/, auto /*row*/) {
      --rows_until_stop == 0 ? settings.cancellation.request() : void();
    };
    options.run = {scratch / name, resumes};
    options.trajectory = scratch / name / trajectory;
    options.stages.back().steps = length;
    md(context, system, options);
  };
  run("whole", steps, false, -1);
  EXPECT_THROW(run("broken", steps, false, 2), Cancelled);
  EXPECT_THAT([&] { run("broken", steps, false, -1); }, throws_with<InputError>("resume it"));
  options.seed.reset();
  run("broken", steps / 2, true, -1);
  run("broken", steps, true, -1);
  EXPECT_TRUE(files_in(scratch / "whole") == files_in(scratch / "broken"));
  options.stages.back().temperature = 0.5;
  EXPECT_THAT([&] { run("broken", steps, true, -1); }, throws_with<InputError>("other inputs or settings"));
}

TEST_P(MdTest, ResumesWithTheBytesOfAnUnbrokenRun) {
  const std::int64_t steps = emulated() ? 14 : 70;
  expect_same_when_resumed(
      liquid(3),
      {.stages =
           {{.minimises = true, .steps = 3},
            {.steps = steps, .temperature = 2, .thermostat = Thermostat::rescale, .pressure = {1, 2, 3}}}},
      "a.dcd");
  expect_same_when_resumed(shaken_crystal({1, 2, 2}, 2, 0.3),
                           {.stages = {{.steps = steps, .temperature = 3000}}, .skin = 0.2}, "a.xyz");
  if (!emulated()) {
    expect_same_when_resumed(example_water({.cutoff = 6}),
                             {.stages = {{.steps = steps, .temperature = 300, .pressure = {1}}}}, "a.nc");
  }
}

TEST_P(MdTest, GivesTheSameBytesForAnyNumberOfRanksAndThreads) {
  if (emulated()) {
    GTEST_SKIP() << "the emulator serves one thread";
  }
  System film = shaken_crystal({2, 2, 3}, 2, 0.2);
  film.cell.periodic[2] = false;
  const Stage driven{
      .steps = 110, .temperature = 2000, .conductivity = ConductivityMethod::driven, .drive = {1e-3, 0, 0}};
  for (const auto& [system, options] :
       {std::pair(liquid(5), MdOptions{.stages = {{.minimises = true, .steps = 2},
                                                  {.steps = 150, .temperature = 3, .pressure = {5}}},
                                       .seed = 1}),
        {film, MdOptions{.stages = {driven}, .seed = 1, .skin = 0.3, .thickness = 15}}}) {
    const MdResult alone = md(context(), system, options);
    for (const int count : {2, 5}) {
      ContextOptions each = context_options();
      each.threads = count == 2 ? 3 : 1;
      test::ThreadRanks ranks(std::vector(count, each), assist);
      const MdResult together = md(ranks.context(), system, options);
      EXPECT_GT(ranks.bytes_from(count - 1), 10000);
      EXPECT_EQ(together.thermo.values, alone.thermo.values);
      EXPECT_TRUE(together.system.positions == alone.system.positions);
      EXPECT_EQ(together.conductivity.value_or(Conductivity()).mean,
                alone.conductivity.value_or(Conductivity()).mean);
      EXPECT_TRUE(energy(ranks.context(), system).forces == energy(context(), system).forces);
      System clashing = system;
      clashing.positions.back() = clashing.positions.end()[-2];
      EXPECT_THAT([&] { md(ranks.context(), clashing, options); }, throws_with<InputError>("overlap"));
    }
  }
}

TEST_P(EnsembleTest, HasTheCanonicalDistributionOfTheKineticEnergy) {
  const System system = shaken_crystal({1, 1, 1}, 1, 0);
  for (const Thermostat thermostat : {Thermostat::langevin, Thermostat::rescale}) {
    const MdResult result = md(context(), system,
                               {.stages = {{.steps = 40000,
                                            .step = 0.002,
                                            .temperature = 900,
                                            .thermostat = thermostat,
                                            .thermostat_time = 0.02}},
                                .seed = 3,
                                .thermo_every = 10});
    const auto [mean, variance] = mean_and_variance(result.thermo.column("temperature"));
    EXPECT_NEAR(mean, 900, 25);
    EXPECT_NEAR(variance / (900.0 * 900), thermostat == Thermostat::langevin ? 2.0 / 24 : 2.0 / 21, 0.01);
  }
}

/// With volume as the measure, the mean of P V is (N + 1) k T, and the variance of V is its mean squared over
/// N + 1.
TEST_P(EnsembleTest, HasAnIdealGassDistributionOfTheVolume) {
  if (on_gpu()) {
    GTEST_SKIP() << "the barostat is the host's, and each of its steps waits for the device";
  }
  System gas = shaken_crystal({1, 1, 1}, 1, 0);
  gas.velocities.clear();
  gas.masses.assign(8, 1);
  set_force_field(
      gas, {.potential = "lj", .cutoff = 0.5, .epsilon = {0}, .sigma = {0.25}, .units = Units::reduced});
  for (const Barostat barostat : {Barostat::isotropic, Barostat::by_axis}) {
    const Stage stage{.steps = 60000,
                      .step = 0.02,
                      .temperature = 1,
                      .thermostat_time = 0.2,
                      .pressure = {0.05},
                      .barostat = barostat,
                      .barostat_time = 8,
                      .compressibility = 20};
    const auto [mean, variance] = mean_and_variance(
        md(context(), gas, {.stages = {stage}, .seed = 4, .thermo_every = 20}).thermo.column("volume"));
    EXPECT_NEAR(mean * 0.05, 9, 0.6);
    EXPECT_NEAR(mean * mean / variance, 9, 2.2);
  }
}

TEST_P(EnsembleTest, KeepsRigidWaterAtItsTemperatureAndDensity) {
  const MdResult result = md(context(), example_water({.cutoff = 6}),
                             {.stages = {{.steps = 2500,
                                          .step = 0.004,
                                          .temperature = 300,
                                          .thermostat_time = 0.2,
                                          .pressure = {1},
                                          .barostat_time = 0.5}},
                              .seed = 1,
                              .skin = 1,
                              .thermo_every = 10});
  EXPECT_NEAR(mean_and_variance(result.thermo.column("temperature")).first, 300, 10);
  EXPECT_NEAR(mean_and_variance(result.thermo.column("density")).first, 0.975, 0.04);
}

/// A current that forgets at one rate has the integral of its variance over that rate.
TEST(Conductivity, IntegratesAKnownAutocorrelation) {
  Random random(1);
  std::vector<Vector> currents{{}};
  const double memory = std::exp(-0.01 / 0.1);
  while (currents.size() < 100000) {
    currents.push_back(memory * currents.back() +
                       std::sqrt(1 - memory * memory) * Vector{1, 2, 3} * random.normals());
  }
  const Cell film{.edges = {{{10, 0, 0}, {0, 10, 0}, {0, 0, 50}}}, .periodic = {true, true, false}};
  const Conductivity found = conductivity_of(
      currents, {.step = 0.001, .conductivity = ConductivityMethod::green_kubo, .correlation_time = 1.2},
      film, 20, 500);
  const double expected = 0.1 * 1602.1766 / (8.617343e-5 * 500 * 500 * 2000);
  EXPECT_NEAR(found.value.x, expected, 3 * found.error.x);
  EXPECT_NEAR(found.value.y, 4 * expected, 3 * found.error.y);
  EXPECT_NEAR(found.error.x, 0.055 * expected, 0.035 * expected);
  EXPECT_TRUE(std::isnan(found.value.z));
  EXPECT_DOUBLE_EQ(found.mean, (found.value.x + found.value.y) / 2);
}

TEST(Stages, AreRefusedWithTheirCause) {
  Context context({.device = Device::cpu()});
  const System system = shaken_crystal({1, 1, 1}, 1, 0);
  using Settings = std::map<std::string, std::string>;
  for (const auto& [settings, words] : {std::pair(Settings{{"dt", "2"}}, "a time with a unit"),
                                        {{{"dt", "-1fs"}}, "must be above 0"},
                                        {{{"temprature", "3"}}, "did you mean 'temperature'"},
                                        {{{"thermostat", "rescale"}}, "needs a temperature"},
                                        {{{"pressure", "1bar"}}, "needs a temperature and a thermostat"},
                                        {{{"temperature", "9"}, {"pressure", "1,2"}}, "one pressure"},
                                        {{{"conductivity", "green-kubo"}}, "at least 1100000 steps"},
                                        {{{"conductivity", "driven"}, {"temperature", "9"}}, "needs a drive"},
                                        {{{"restrain", "heavy"}}, "chooses no atoms"},
                                        {{{"equilibrate", "5"}}, "in stage 1, a thermostat needs"},
                                        {{{"steps", "5"}, {"time", "1ps"}}, "not both"}}) {
    EXPECT_THAT([&] { md(context, system, {.stages = stages_from(settings, Units::metal)}); },
                throws_with<InputError>(words));
  }
}

}  // namespace
}  // namespace headrace::particles
