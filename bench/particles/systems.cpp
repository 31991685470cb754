#include "particles/systems.hpp"

#include <fmt/core.h>

#include <cmath>
#include <fstream>
#include <sstream>

#include "harness/program.hpp"
#include "headrace/particles/files.hpp"

namespace headrace::bench {
namespace {

std::filesystem::path potential() {
  return data_file("particles/tersoff/SiC.tersoff");
}

}  // namespace

particles::System silicon(int cells) {
  particles::System system = particles::crystal({.cells = {cells, cells, cells}});
  particles::set_force_field(system, {.potential = potential()});
  return system;
}

particles::System lennard_jones_solid(int cells) {
  particles::System system =
      particles::crystal({particles::Lattice::fcc, {"Ar"}, std::cbrt(4 / 0.8442), {cells, cells, cells}});
  system.masses.assign(system.size(), 1);
  particles::set_force_field(system, {.potential = "lj", .units = particles::Units::reduced});
  return system;
}

particles::System trpzip(const std::array<int, 3>& copies) {
  return particles::read_system(
      data_file("particles/amber/tz2.truncoct.parm7.gz"),
      {.copies = copies, .coordinates = data_file("particles/amber/tz2.truncoct.rst7.gz")});
}

LammpsRun run_lammps(const particles::System& system, std::int64_t steps) {
  const ScratchFolder folder("lammps");
  io::Output data(folder / "start.data");
  particles::write_system(data, system, particles::SystemFormat::lammps_data);
  data.commit();
  const std::string field =
      system.tersoff
          ? fmt::format("pair_coeff * * {} Si\nneighbor 1.0 bin", potential().string())
          : fmt::format("pair_modify shift {}\nneighbor 0.4 bin", system.lennard_jones->shift ? "yes" : "no");
  std::ofstream(folder / "input") << fmt::format(
      "units {}\npair_style {}\nread_data {}\n{}\nneigh_modify every 1 delay 0 check yes\nfix 1 all "
      "nve\nthermo_style "
      "custom etotal\n"
      "thermo_modify norm no format float %.12g\nthermo {}\nrun {}\n",
      system.tersoff ? "metal" : "lj", system.tersoff ? "tersoff" : "lj/cut/opt 2.5",
      (folder / "start.data").string(), field, std::max<std::int64_t>(steps / 100, 100), steps);
  const std::string output = run_program({"lmp", "-log", "none", "-in", folder / "input"}).output;
  std::istringstream words(output.substr(output.find("TotEng") + 6));
  LammpsRun run{};
  for (double total = 0; words >> total;) {
    run.totals.push_back(total);
  }
  run.seconds = std::stod(output.substr(output.find("Loop time of") + 12));
  return run;
}

}  // namespace headrace::bench
