// AMBER's terms, against OpenMM. bench/particles/openmm_peer.py made the values that the data's README lacks.
#include <map>

#include "particles/reference.hpp"
#include "particles/system/cell.hpp"
#include "support/backends.hpp"

namespace headrace::particles {
namespace {

class AmberTest : public test::BackendTest {
 protected:
  void SetUp() override {
    BackendTest::SetUp();
    HEADRACE_NEED_DATA(folder);
  }

  System read(const std::string& topology, const std::string& coordinates, SystemOptions options = {}) const {
    options.coordinates = folder / coordinates;
    return read_system(folder / topology, options);
  }
  System alanine(Electrostatics model) const {
    return read("alanine-dipeptide-implicit.prmtop", "alanine-dipeptide-implicit.inpcrd",
                {.electrostatics = model});
  }
  System peptide(double cutoff) const {
    return read("peptide_with_tip4p.prmtop.gz", "peptide_with_tip4p.inpcrd.gz", {.cutoff = cutoff});
  }

  /// The terms are in the README's order. PME's are without the background.
  void expect_case(const System& system, const std::string& name, const std::vector<double>& terms,
                   double rms_force) {
    SCOPED_TRACE(name);
    const EnergyResult result = energy(context(), system);
    const bool is_pme = name.ends_with("pme");
    ASSERT_EQ(result.terms.size(), terms.size() + (is_pme ? 1 : 0));
    for (std::size_t place = 0; place < terms.size(); ++place) {
      const Term& term = result.terms[place];
      EXPECT_NEAR(term.energy, terms[place],
                  is_pme && term.name == "elec" ? -1e-6 * terms[place]
                                                : std::max(1e-6, 1e-9 * std::abs(terms[place])))
          << term.name;
    }
    double squares = 0;
    std::ranges::for_each(result.forces, [&](const Vector& force) { squares += square(force); });
    EXPECT_NEAR(std::sqrt(squares / static_cast<double>(system.size())), rms_force, is_pme ? 1e-5 : 1e-6);
    if (name != "trx_vacuum") {
      const std::vector<Vector> forces = read_vectors(folder / (name + ".forces.txt.gz"), 0);
      // The files have five decimals.
      EXPECT_LT(relative_error(result.forces, forces), is_pme ? 3e-6 : 5e-6 * std::sqrt(3) / rms_force);
      EXPECT_LT(relative_error(energy(context(), system, {Precision::mixed}).forces, forces), 2e-5);
    }
  }

  const std::filesystem::path folder = test::data_path("particles/amber");
};
HEADRACE_TEST_ON_ALL_BACKENDS(AmberTest);

TEST_P(AmberTest, GivesOpenMmsTermsInVacuumAndImplicitSolvent) {
  const auto with = [](std::vector<double> terms, double born) {
    terms.push_back(born);
    return terms;
  };
  const std::vector small{0.020598, 0.361950, 1.925510, 5.015692, 48.937158, 2.811986, -80.126573};
  expect_case(alanine(Electrostatics::vacuum), "ala2_vacuum", small, 9.336516);
  expect_case(alanine(Electrostatics::hct), "ala2_hct", with(small, -14.783310), 10.439316);
  expect_case(alanine(Electrostatics::obc2), "ala2_obc2", with(small, -15.044917), 10.439007);
  if (!emulated()) {
    const std::vector large{631.899271,  898.254266,  566.445419,  348.824561,
                            5980.711704, -768.362914, -7874.763917};
    expect_case(read("trx.prmtop.gz", "trx.inpcrd.gz"), "trx_vacuum", large, 38.897885);
    expect_case(read("trx.prmtop.gz", "trx.inpcrd.gz", {.electrostatics = Electrostatics::obc2}), "trx_obc2",
                with(large, -2003.836504), 38.310631);
  }
}

TEST_P(AmberTest, GivesOpenMmsTermsWithPme) {
  // Its box is 13 angstroms across, and OpenMM counts the bond to each fourth site, which adds 4e-5.
  const EnergyResult small = energy(context(), peptide(5));
  EXPECT_NEAR(small.energy, -138.639442, 3e-4);
  EXPECT_LT(relative_error({small.forces[9], small.forces[25]},
                           {{-3.54494071, -8.64495814, -3.80764583}, {29.52851383, 8.94414993, -3.94965747}}),
            2e-4);
  if (emulated()) {
    return;
  }
  expect_case(
      read("alanine-dipeptide-explicit.prmtop.gz", "alanine-dipeptide-explicit.inpcrd.gz"), "ala2_pme",
      {0.056738, 0.361950, 1.925510, 5.015692, 48.937159, 746.077812, -28.809972, -6667.240918}, 20.176103);
  const System trpzip = read("tz2.truncoct.parm7.gz", "tz2.truncoct.rst7.gz");
  expect_case(
      trpzip, "tz2_pme",
      {35.470501, 93.367249, 123.639477, 46.935353, 665.992021, 2618.956817, -116.341541, -21564.146497},
      24.504624);
  EXPECT_NEAR(energy(context(), trpzip).energy, -18096.126619 - 0.2216, 0.002);
}

TEST_P(AmberTest, GivesOpenMmsCmap) {
  System system = read("18protein.parm7.gz", "18protein.rst7.gz");
  if (GetParam().threads > 1 || (on_gpu() && !emulated())) {
    const EnergyResult result = energy(context(), system);
    EXPECT_NEAR(result.energy, -79270.046044, 0.005);
    EXPECT_LT(relative_error({result.forces[9]}, {{-24.09224452, 10.3834295, 6.32208379}}), 1e-6);
  }
  // The backbone's first atoms alone, with nothing but the maps.
  const std::size_t kept = system.amber->torsion_pairs.back().atoms[4] + 1;
  Amber& amber = *system.amber;
  amber = {.atoms = {kept, {"C", 6}},
           .residues = {"ALA"},
           .torsion_pairs = amber.torsion_pairs,
           .maps = amber.maps,
           .repulsion = {0},
           .dispersion = {0}};
  system.positions.resize(kept);
  system = {
      Units::real, {},   system.positions, {}, std::vector(kept, 12.0), std::vector(kept, 0), {"C"}, {}, {},
      {},          amber};
  EXPECT_NEAR(energy(context(), system).energy, 8.286384, 1e-6);
  expect_slopes_of_energy(context(), system, {9, 17}, 1e-5);
}

TEST_P(AmberTest, HasForcesThatAreTheEnergysSlopes) {
  expect_slopes_of_energy(context(), alanine(Electrostatics::hct), {1, 8, 21}, 1e-4);
  expect_slopes_of_energy(context(), alanine(Electrostatics::obc2), {4, 17}, 1e-4);
  if (!emulated()) {
    System system = peptide(7);
    system.amber->tail = false;
    expect_slopes_of_energy(context(), system, {0, 9, 25, 26}, 1e-4);
  }
}

TEST_P(AmberTest, HasTheSameCoulombEnergyForAnyCutoffAndNumberOfCopies) {
  const auto coulomb = [&](System system, double tolerance) {
    system.amber->tolerance = tolerance;
    const std::vector<Term> terms = energy(context(), system).terms;
    return terms.end()[-2].energy + terms.back().energy;
  };
  const double expected = coulomb(peptide(15), 1e-7);
  EXPECT_NEAR(coulomb(peptide(8), 5e-4), expected, 0.1);
  EXPECT_NEAR(coulomb(repeat(peptide(10), {2, 1, 1}), 1e-6), 2 * expected, 1e-3);
}

TEST_P(AmberTest, TakesLennardJonesTermsOffTheDiagonal) {
  System system = alanine(Electrostatics::vacuum);
  const std::vector<Term> before = energy(context(), system).terms;
  // The carbonyls' oxygens are the only atoms of their type, and a methyl's carbons are moved to a type of
  // their own.
  const std::size_t types = system.type_names.size();
  const int oxygen = system.types[5];
  const int amide_hydrogen = system.types[7];
  system.amber->dispersion[oxygen * types + amide_hydrogen] += 100;
  system.amber->dispersion[amide_hydrogen * types + oxygen] += 100;
  const auto sixth = [&](int one, int other) {
    return 100 / std::pow(length(system.positions[one] - system.positions[other]), 6);
  };
  const std::vector<Term> after = energy(context(), system).terms;
  EXPECT_NEAR(after[3].energy - before[3].energy, -(sixth(5, 7) + sixth(15, 17)) / 2, 1e-8);
  EXPECT_NEAR(after[5].energy - before[5].energy, -sixth(5, 17) - sixth(15, 7), 1e-8);
}

TEST_P(AmberTest, HoldsBondsAndKeepsTheEnergyWithFourSiteWater) {
  const System system = peptide(6);
  const std::int64_t steps = emulated() ? 4 : 300;
  const MdResult result =
      md(context(), system,
         {.stages = {{.minimises = true, .steps = steps / 3},
                     {.steps = steps, .step = 0.003, .temperature = 300, .thermostat = Thermostat::none}},
          .seed = 1,
          .thermo_every = 20});
  const System& last = result.system;
  for (const auto& [atoms, stiffness, rest] : system.amber->bonds) {
    if (system.masses[atoms[0]] < 2 || system.masses[atoms[1]] < 2) {
      EXPECT_NEAR(length(last.positions[atoms[0]] - last.positions[atoms[1]]), rest, 1e-8);
      EXPECT_NEAR(system.masses[atoms[0]] * system.masses[atoms[1]] *
                      dot(last.positions[atoms[0]] - last.positions[atoms[1]],
                          last.velocities[atoms[0]] - last.velocities[atoms[1]]),
                  0, 1e-8);
    }
  }
  EXPECT_DOUBLE_EQ(last.masses[1], 3.024);
  EXPECT_NEAR(last.masses[0], 14.01 - 3 * 2.016, 1e-12);
  EXPECT_DOUBLE_EQ(last.masses[26], 1.008);
  const std::vector<double> totals = result.thermo.column("total");
  const auto [least, most] = std::ranges::minmax(std::span(totals).subspan(2));
  EXPECT_NEAR(result.thermo.column("temperature")[2], 300, 1e-6);
  EXPECT_LT(most - least, 0.05 * result.thermo.column("kinetic")[2]);
}

TEST_P(AmberTest, RestrainsTheChosenAtoms) {
  const System system = alanine(Electrostatics::obc2);
  const MdResult result = md(
      context(), system,
      {.stages =
           {{.steps = emulated() ? 20 : 2000, .temperature = 600, .restrained = "backbone", .restraint = 50}},
       .seed = 2});
  double expected = 0;
  for (const int atom : {4, 5, 6, 8, 14, 15, 16}) {
    expected += 50 * square(result.system.positions[atom] - system.positions[atom]);
  }
  EXPECT_EQ(result.terms.back().name, "restraint");
  EXPECT_NEAR(result.terms.back().energy, expected, 1e-8);
  EXPECT_LT(expected, 30);
  EXPECT_THAT([&] { md(context(), system, {.stages = {{.restrained = ":7-9"}}}); },
              throws_with<InputError>("no atoms in"));
}

}  // namespace
}  // namespace headrace::particles
