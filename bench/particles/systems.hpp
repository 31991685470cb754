// The systems that the benchmarks of particles share, and LAMMPS on them.
#pragma once

#include "harness/benchmark.hpp"
#include "headrace/particles/md.hpp"

namespace headrace::bench {

particles::System silicon(int cells);
/// That of LAMMPS's own benchmark, which melts from a temperature of 1.44.
particles::System lennard_jones_solid(int cells);
particles::System trpzip(const std::array<int, 3>& copies);

struct LammpsRun {
  double seconds;
  std::vector<double> totals;  ///< Of the energy, at a hundred even steps and the start.
};
/// NVE from the system's velocities, on one core.
LammpsRun run_lammps(const particles::System& system, std::int64_t steps);

std::vector<Benchmark> accuracy_of_particles();

}  // namespace headrace::bench
