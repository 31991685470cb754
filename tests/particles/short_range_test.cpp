// Tersoff and Lennard-Jones, against LAMMPS and the serial reference.
#include <numeric>

#include "particles/engine/engine.hpp"
#include "particles/reference.hpp"
#include "support/backends.hpp"

namespace headrace::particles {
namespace {

using ShortRangeTest = test::BackendTest;
HEADRACE_TEST_ON_ALL_BACKENDS(ShortRangeTest);

struct TersoffCase {
  std::string name;
  std::string potential;
  std::vector<std::string> elements;
  double energy;
  std::array<double, 6> virial;
  double kinetic;
  double later_energy;
  double later_kinetic;
};

const std::vector<TersoffCase> tersoff_cases{
    {"si2_primitive",
     "SiC",
     {"Si"},
     -9.25774537858,
     {0.001551, 0.001551, 0.001551, 0, 0, 0},
     0.0635435103312,
     -9.23238809403,
     0.0382506348232},
    {"si512",
     "SiC",
     {"Si"},
     -2067.68545912,
     {280.565322, 289.074400, 314.209165, 86.001510, -77.845691, -127.871961},
     19.0722176322,
     -2198.37505101,
     149.378179624},
    {"si216_1988",
     "Si",
     {"Si"},
     -669.265991115,
     {563.369312, 511.202467, 601.478929, 84.057079, 164.591894, -78.945015},
     8.45700870674,
     -803.527885249,
     141.407721488},
    {"sic216_triclinic",
     "SiC",
     {"Si", "C"},
     -1002.21490671,
     {1332.004755, 1351.074740, 1328.117721, -552.154801, 263.306606, -491.581208},
     8.27021197138,
     -1119.42143829,
     124.088515214},
    {"si_film288",
     "SiC",
     {"Si"},
     -1196.11810759,
     {106.183394, 106.527339, 75.300075, 62.640608, 4.830856, 24.353029},
     10.916046944,
     -1211.34289985,
     26.0886668118},
    {"sige216",
     "SiCGe",
     {"Si(D)", "Ge"},
     -780.834482786,
     {142.874401, 143.933790, 157.323398, 44.035124, -82.113198, -66.765303},
     8.27833877701,
     -831.98021658,
     59.255631345}};

TEST_P(ShortRangeTest, GivesLammpssTersoffEnergiesForcesAndStates) {
  const std::filesystem::path folder = test::data_path("particles/tersoff");
  HEADRACE_NEED_DATA(folder);
  for (const TersoffCase& each : tersoff_cases) {
    SCOPED_TRACE(each.name);
    const System system = read_system(folder / (each.name + ".data"),
                                      {folder / (each.potential + ".tersoff"), each.elements,
                                       parse_boundary(each.name == "si_film288" ? "p p f" : "ppp")});
    const EnergyResult result = energy(context(), system);
    const double scale = std::abs(each.energy);
    EXPECT_NEAR(result.energy, each.energy, 1e-10 * scale);
    EXPECT_NEAR(result.kinetic, each.kinetic, 1e-10 * scale);
    EXPECT_THAT(result.virial, testing::Pointwise(testing::DoubleNear(1e-6), each.virial));
    if (system.size() > 2) {
      const std::vector<Vector> forces = read_vectors(folder / (each.name + ".dump"), 1);
      EXPECT_LT(relative_error(result.forces, forces), 1e-9);
      EXPECT_LT(relative_error(energy(context(), system, {Precision::mixed}).forces, forces), 1e-5);
    }
    if (!emulated() || system.size() == 2) {
      const MdResult later =
          md(context(), system, {.stages = {{.steps = 100}}, .precision = Precision::full});
      EXPECT_NEAR(later.thermo.column("potential").back(), each.later_energy, 1e-9 * scale);
      EXPECT_NEAR(later.thermo.column("kinetic").back(), each.later_kinetic, 1e-9 * scale);
    }
  }
}

TEST_P(ShortRangeTest, GivesNistsLennardJonesEnergies) {
  const std::filesystem::path folder = test::data_path("particles/lj");
  HEADRACE_NEED_DATA(folder);
  using Row = std::tuple<std::string, double, double, double, double>;
  for (const auto& [number, cutoff, pairs, virial, tail] :
       {Row{"1", 3, -4351.540195, -568.6654653, -198.4888837},
        {"1", 4, -4467.495725, -1263.883372, -83.7689864},
        {"2", 3, -690.0040452, -568.4573407, -24.22960007},
        {"2", 4, -704.6033197, -655.9875607, -10.22570635},
        {"4", 3, -16.7903213, -46.24919675, -0.5451660015},
        {"4", 4, -17.06045322, -47.86882819, -0.2300783928}}) {
    System system = read_system(
        folder / std::string("lj_sample_config_periodic").append(number).append(".txt"), {.cutoff = cutoff});
    const EnergyResult result = energy(context(), system);
    EXPECT_NEAR(result.energy, pairs, -1e-8 * pairs);
    EXPECT_NEAR(result.virial[0] + result.virial[1] + result.virial[2], virial, -1e-8 * virial);
    if (number == "1" && cutoff == 3) {
      const std::vector<Vector> forces = read_vectors(folder / "config1_rc3.dump", 1);
      EXPECT_LT(relative_error(result.forces, forces), 1e-9);
      EXPECT_LT(relative_error(energy(context(), system, {Precision::mixed}).forces, forces), 1e-5);
    }
    system.lennard_jones->tail = true;
    EXPECT_NEAR(energy(context(), system).terms.at(1).energy, tail, -1e-8 * tail);
  }
}

void expect_reference_energy(Context& context, const System& system) {
  const std::vector<double> energies = reference_energies(system);
  const double expected = std::accumulate(energies.begin(), energies.end(), 0.0);
  const double scale = std::abs(expected) + static_cast<double>(system.size());
  EXPECT_NEAR(energy(context, system).energy, expected, 1e-9 * scale);
  EXPECT_NEAR(energy(context, system, {Precision::mixed}).energy, expected, 2e-5 * scale);
}

System as_mixture(System system) {
  set_force_field(system, {.potential = "lj",
                           .cutoff = 6,
                           .epsilon = {0.02, 0.05},
                           .sigma = {1.7, 2},
                           .mixing = Mixing::arithmetic,
                           .shift = true,
                           .units = Units::metal});
  return system;
}

TEST_P(ShortRangeTest, MatchesTheReferenceInAnyCell) {
  for (const char* const boundary : {"ppp", "ppf", "fpf", "fff"}) {
    SCOPED_TRACE(boundary);
    System system = shaken_crystal({1, 2, 2}, 2, 0.4);
    system.cell.periodic = parse_boundary(boundary);
    // The same lattice, from edges that lean far, with atoms that lie many cells away.
    if (system.cell.periodic[0]) {
      system.cell.edges[1] += 3 * system.cell.edges[0];
      system.positions[5] += 40 * system.cell.edges[0];
    }
    expect_reference_energy(context(), system);
    expect_reference_energy(context(), as_mixture(system));
  }
}

TEST_P(ShortRangeTest, TakesOneAtomAndOneThatIsFarAway) {
  System system = shaken_crystal({1, 1, 1}, 1, 0.3);
  system.cell.periodic = {};
  system.positions[7] = {3e6, -2e6, 64};
  expect_reference_energy(context(), system);
  system = crystal({.lattice = Lattice::cubic, .constant = 2.5, .cells = {1, 1, 1}});
  set_force_field(system, {.potential = test::source_path("examples/particles/Si.tersoff")});
  expect_reference_energy(context(), system);
}

TEST_P(ShortRangeTest, HasForcesThatAreTheEnergysSlopes) {
  const System system = shaken_crystal({1, 1, 2}, 2, 0.45);
  expect_slopes_of_energy(context(), system, {0, 3, 8, 15}, 2e-5);
  expect_slopes_of_energy(context(), as_mixture(system), {0, 9}, 2e-5);
}

TEST_P(ShortRangeTest, HasTheManyBodyHeatCurrentAndADriveThatWorksAlongIt) {
  System system = shaken_crystal({2, 1, 1}, 2, 0.3);
  system.cell.periodic = {};
  const RankTeam team(context(), nullptr, 1);
  Engine engine(team, executor(), system, {Precision::full});
  engine.load({.positions = system.positions, .velocities = system.velocities});
  engine.compute(false);
  engine.add_heat_current(0);
  const Totals totals = engine.totals();
  const Vector current{totals[heat_current_total], totals[heat_current_total + 1],
                       totals[heat_current_total + 2]};
  EXPECT_LT(relative_error({current}, {reference_heat_current(system)}), 1e-6);

  const std::vector<Vector> plain = engine.forces();
  const Vector drive{0.01, -0.02, 0.03};
  engine.compute(false, drive);
  const std::vector<Vector> driven = engine.forces();
  double power = 0;
  for (std::size_t atom = 0; atom < plain.size(); ++atom) {
    power += dot(driven[atom] - plain[atom], system.velocities[atom]);
  }
  EXPECT_NEAR(power, dot(drive, current), 1e-7);
}

TEST_P(ShortRangeTest, NamesAtomsThatOverlapOrAreCrowded) {
  System system = shaken_crystal({2, 1, 1}, 1, 0.1);
  system.positions[11] = system.positions[2] + system.cell.edges[1];
  EXPECT_THAT([&] { energy(context(), system); }, throws_with<InputError>("atom 3 and atom 12 overlap"));
  EXPECT_THAT([&] { md(context(), system); },
              throws_with<InputError>("atom 3 and atom 12 overlap at step 0"));
  system = crystal({.constant = 2.5, .cells = {1, 1, 1}});
  set_force_field(system, {.potential = test::source_path("examples/particles/Si.tersoff")});
  EXPECT_THAT([&] { energy(context(), system); },
              throws_with<InputError>("atom 1 has more than 24 neighbours"));
}

TEST_P(ShortRangeTest, GivesTheForcesOfAtomsThatClash) {
  System system{.units = Units::reduced,
                .positions = {{0, 0, 0}, {0.05, 0, 0}},
                .masses = {1, 1},
                .types = {0, 0},
                .type_names = {"a"},
                .lennard_jones = {{{1}, {1}}}};
  EXPECT_NEAR(energy(context(), system).forces[1].x / (48 * std::pow(20, 13) - 24 * std::pow(20, 7)), 1,
              1e-10);
  const MdResult result = md(context(), system, {.stages = {{.minimises = true}}});
  EXPECT_TRUE(result.converged);
  EXPECT_NEAR(length(result.system.positions[1] - result.system.positions[0]), std::pow(2, 1.0 / 6), 1e-4);
}

}  // namespace
}  // namespace headrace::particles
