#include "particles/formats/formats.hpp"
#include "particles/formats/netcdf.hpp"
#include "particles/nbody/bodies.hpp"
#include "particles/reference.hpp"
#include "particles/system/cell.hpp"

namespace headrace::particles {
namespace {

const std::filesystem::path silicon = test::source_path("examples/particles/Si.tersoff");

System parse(const std::string& text, const SystemOptions& options = {.potential = silicon}) {
  return read_system(io::Input::from_memory("file", text), options, {});
}

std::string with(std::string text, const std::string& old, const std::string& replacement) {
  return text.replace(text.find(old), old.size(), replacement);
}

const std::string data =
    "a title\n2 atoms\n1 atom types\n0 5 xlo xhi\n-1 5 ylo yhi\n0 7 zlo zhi\n1 0 0 xy xz yz\n\nMasses\n\n1 "
    "28.1\n\nAtoms\n\n9 1 1 2 3 0 1 0\n4 1 0 0 0 0 0 0\n\nVelocities\n\n4 1 0 0\n9 0 2 0\n";

TEST(ParticleFiles, ReadsLammpssData) {
  const System system = parse(data);
  EXPECT_EQ(system.ids, (std::vector<std::int64_t>{4, 9}));
  EXPECT_EQ(system.positions[1], (Vector{2, 8, 3}));
  EXPECT_EQ(system.velocities[1], (Vector{0, 2, 0}));
  EXPECT_EQ(system.type_names[0], "Si");
  EXPECT_EQ(parse(with(with(data, "9 1 1", "9 7 1 0.5 1"), "4 1 0 0 0 0", "4 7 1 0 0 0 0 0")).positions,
            system.positions);
  const System argon =
      parse(with(data, "Atoms", "Pair Coeffs # lj/cut\n\n1 0.24 3.4 8\n\nAtoms"), {.units = Units::real});
  EXPECT_EQ(argon.lennard_jones->cutoff, 8);
  EXPECT_EQ(argon.velocities[0].x, 1000);
  for (const auto& [old, replacement, words] : std::vector<std::array<std::string, 3>>{
           {"9 0 2 0\n", "", "Velocities is cut off after 1 of 2"},
           {"2 atoms", "2 atoms\n1 bonds", "file:3: '1 bonds' is not supported"},
           {"1 2 3", "1 nan 3", "file:15: 'nan' is not a finite"},
           {"9 1 1", "4 1 1", "two atoms have the id 4"},
           {"9 1 1", "9 2 1", "from 1 to 1"},
           {"28.1", "63.5", "element of type 1 is not clear"},
           {"2 atoms", "1 atoms", "more lines than the header"}}) {
    EXPECT_THAT([&] { parse(with(data, old, replacement)); }, throws_with<InputError>(words));
  }
}

TEST(ParticleFiles, IgnoresImageFlagsAlongAFreeAxis) {
  EXPECT_EQ(parse(data, {.potential = silicon, .periodic = parse_boundary("pfp")}).positions[1],
            (Vector{1, 2, 3}));
}

TEST(ParticleFiles, WarnsOfAssumedUnitsAndCutoff) {
  std::string warnings;
  parse(with(data, "Atoms", "Pair Coeffs\n\n1 0.24 2\n\nAtoms"),
        {.on_warning = [&](std::string_view warning) { warnings += warning; }});
  EXPECT_THAT(warnings, testing::HasSubstr("reduced ones are taken"));
  EXPECT_THAT(warnings, testing::HasSubstr("so 5 is taken"));
}

TEST(ParticleFiles, WritesDataThatLosesNothing) {
  System system = parse(with(data, "1 0 0 xy", "6 -9 7 xy"), {.cutoff = 3, .epsilon = {2}, .sigma = {1.05}});
  std::string text;
  const Sink sink = [&](std::string_view piece) { text += piece; };
  write_lammps_data(sink, system);
  EXPECT_THAT(text, testing::HasSubstr("1 0 1 xy xz yz"));
  const System copy = parse(text, {});
  EXPECT_EQ(copy.lennard_jones->epsilon, std::vector{2.0});
  EXPECT_EQ(copy.lennard_jones->sigma, std::vector{1.05});
  EXPECT_EQ(copy.lennard_jones->cutoff, 3);
  EXPECT_LT(length(copy.positions[1] - system.positions[1]), 1e-12);
  system.masses[0] = 30;
  EXPECT_THAT([&] { write_lammps_data(sink, system); }, throws_with<InputError>("differ in mass"));
}

TEST(ParticleFiles, ReadsExtendedXyz) {
  const System system = parse(
      "1\nold\nSi 0 0 0\n2\nenergy=-3 lattice=\"4 0 0 0 5 0 0 0 0\" "
      "Properties=species:S:1:Z:I:1:pos:R:3:momenta:R:3 pbc=\"T T F\"\nSi 14 0 0 0 0 0 0\nsi 14 1 2 3 "
      "28.0855 0 0\n");
  EXPECT_EQ(system.cell.periodic, (std::array{true, true, false}));
  EXPECT_EQ(system.positions[1], (Vector{1, 2, 3}));
  EXPECT_NEAR(system.velocities[1].x, 98.2269, 1e-4);
  EXPECT_THAT([] { parse("2\n\nSi 0 0 0\n"); }, throws_with<InputError>("cut off"));
  EXPECT_THAT([] { parse("1\n\nC 0 0 0\n"); }, throws_with<InputError>("which has Si"));
}

TEST(ParticleFiles, ReadsBackWhatItWrites) {
  const test::TemporaryDirectory scratch;
  Context context({.device = Device::cpu()});
  System system = shaken_crystal({1, 1, 2}, 1, 0.3);
  const auto turn = [](Vector& vector) {
    vector = {0.6 * vector.y + 0.8 * vector.z, 0.6 * vector.z - 0.8 * vector.y, vector.x};
  };
  system.cell.edges[2] += system.cell.edges[0];
  std::ranges::for_each(system.cell.edges, turn);
  std::ranges::for_each(system.positions, turn);
  for (const auto& [name, original] :
       {std::pair("a.data", system), {"a.xyz.gz", system}, {"a.rst7", example_water()}}) {
    io::Output output(scratch / name);
    write_system(output, original, system_format_of(name));
    output.commit();
    const System copy = original.amber ? read_system(test::source_path("examples/particles/waters.prmtop"),
                                                     {.coordinates = scratch / name})
                                       : read_system(scratch / name, {.potential = silicon});
    const EnergyResult expected = energy(context, original);
    const EnergyResult found = energy(context, copy);
    EXPECT_NEAR(found.energy, expected.energy, 1e-8) << name;
    EXPECT_NEAR(found.kinetic, expected.kinetic, 1e-8) << name;
  }
}

TEST(ParticleFiles, ReadsBothLayoutsOfTersoffsParameters) {
  const TersoffFile lammps = read_tersoff(io::Input(silicon));
  const TersoffFile gpumd = read_tersoff(io::Input::from_memory(
      "file",
      "tersoff_1989 1 Si\n1830.8 471.18 2.4799 1.7322 1.1e-6 0.78734 1.0039e5 16.217 -0.59825 2.7 3.0\n"));
  const auto values = [](const TersoffFile& file) {
    return std::bit_cast<std::array<double, 14>>(file.entries.at({"Si", "Si", "Si"}));
  };
  EXPECT_THAT(values(gpumd), testing::Pointwise(testing::DoubleNear(1e-12), values(lammps)));
  EXPECT_THAT(
      [] {
        read_tersoff(io::Input::from_memory("file", "Si Si Si 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17\n"));
      },
      throws_with<InputError>("variants"));
}

TEST(ParticleFiles, RefusesATopologysOtherTermsByName) {
  const std::string text = test::read_file(test::source_path("examples/particles/waters.prmtop"));
  const SystemOptions options{.coordinates = test::source_path("examples/particles/waters.rst7")};
  for (const auto& [flag, words] : {std::pair("CHARMM_UREY_BRADLEY_COUNT", "Urey-Bradley"),
                                    {"LENNARD_JONES_CCOEF", "12-6-4"},
                                    {"POLARIZABILITY", "polarisability"},
                                    {"AMOEBA_FORCEFIELD", "AMOEBA"},
                                    {"NEW_TERM", "'NEW_TERM'"}}) {
    EXPECT_THAT([&] { parse(text + "%FLAG " + flag + "\n%FORMAT(1I8)\n       1\n", options); },
                throws_with<InputError>(words));
  }
  for (std::size_t size = 100; size < text.rfind("%FLAG SCREEN"); size += 997) {
    EXPECT_THROW(parse(text.substr(0, std::min(size, text.find("%FLAG BOX_DIM"))), options), InputError)
        << size;
  }
}

TEST(ParticleFiles, RefusesCoordinatesThatDoNotFitAndMendsBrokenMolecules) {
  const test::TemporaryDirectory scratch;
  const System water = example_water();
  const auto reread = [&](System system) {
    system.amber.reset();  // So each atom is wrapped by itself.
    io::Output output(scratch / "a.rst7");
    write_system(output, system, SystemFormat::rst7);
    output.commit();
    return read_system(test::source_path("examples/particles/waters.prmtop"),
                       {.coordinates = scratch / "a.rst7"});
  };
  Context context({.device = Device::cpu()});
  EXPECT_NEAR(energy(context, reread(water)).energy, energy(context, water).energy, 1e-3);
  EXPECT_THAT([&] { reread(repeat(water, {2, 1, 1})); },
              throws_with<InputError>("has 390 atoms, and the topology 195"));
  System shuffled = water;
  std::ranges::rotate(shuffled.positions, shuffled.positions.begin() + 1);
  EXPECT_THAT([&] { reread(shuffled); }, throws_with<InputError>("do not fit the topology"));
}

TEST(ParticleFiles, ReadsRestartsWhoseFieldsTouchAndNetcdfs) {
  const auto read = [](const std::string& bytes, int atoms) {
    return read_amber_coordinates(io::Input::from_memory("file", bytes), atoms, false);
  };
  const std::string text =
      "\n    3\n-100.0000000-200.50000001000.2500000   1.0000000   2.0000000   3.0000000\n   4.0000000   "
      "5.0000000   6.0000000\n";
  EXPECT_EQ(read(text, 3).positions[0], (Vector{-100, -200.5, 1000.25}));
  EXPECT_EQ(read("t\n3 0.0\n1 2 3 4 5 6\n7 8 9\n10 11 12 90 90 90\n", 3).lengths, (Vector{10, 11, 12}));
  EXPECT_THAT([&] { read(text.substr(0, text.size() - 4), 3); },
              throws_with<InputError>("cut off within a number"));

  // The NetCDF library wrote this one.
  const std::string bytes = test::read_file(test::source_path("tests/particles/seeds/three.ncrst"));
  const AmberCoordinates found = read(bytes, 3);
  EXPECT_EQ(found.positions[2], (Vector{6, 7, 8}));
  EXPECT_NEAR(found.velocities[1].x, 0.3 * 20.455, 1e-6);
  EXPECT_EQ(found.angles, (Vector{90, 80, 70}));
  for (std::size_t size = 4; size < bytes.size(); size += 7) {
    EXPECT_THROW(read(bytes.substr(0, size), 3), InputError) << size;
  }
}

TEST(ParticleFiles, SaysThatItFixesNoAtoms) {
  io::LineReader lines(
      io::Input::from_memory("file", "1\nProperties=species:S:1:pos:R:3:move_mask:L:1\nSi 0 0 0 F\n"));
  EXPECT_THAT(read_extended_xyz(lines).notes, testing::ElementsAre(testing::HasSubstr("move_mask")));
}

TEST(ParticleFiles, ReadsBodiesByTheirColumnsNames) {
  const auto read = [](const std::string& text) {
    return read_bodies(io::Input::from_memory("file", text), {});
  };
  const Bodies bodies = read("X;Y;vx;vy;Mass (kg);name\n1,5;2;3;4;5;\"a \"\"b\"\"\"\n");
  EXPECT_EQ(bodies.positions[0], (Vector{1.5, 2, 0}));
  EXPECT_EQ(bodies.names[0], "a \"b\"");
  EXPECT_EQ(read("sun 9 1 2 3 4 5 6\n").masses[0], 9);
  EXPECT_THAT([&] { read("sun 9 1 2 3 4 5\nearth 1 1 2 3 4 5 6\nmars 1 2 2 3 4 5 6\n"); },
              throws_with<InputError>("'sun 9 1 2 3 4 5' does not have the 8 fields"));
  EXPECT_EQ(read("9 1 2 3 4 5 6\n").velocities[0], (Vector{4, 5, 6}));
  EXPECT_THAT([&] { read("m,x,y,z,vx,vy\n1,2,3,4,5,6\n"); }, throws_with<InputError>("no column vz"));
  EXPECT_THAT([&] { read("m,x,y,vx,vy\n,,,,6\n1,2,3,4,5\n"); },
              throws_with<InputError>("file:2: m is missing"));
}

}  // namespace
}  // namespace headrace::particles
