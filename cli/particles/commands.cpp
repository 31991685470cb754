#include "particles/commands.hpp"

#include "headrace/particles/energy.hpp"

namespace headrace::cli {

std::vector<CommandEntry> particles_commands() {
  return {
      {.name = "particles energy",
       .summary = "Give the energy's terms, the virial and the forces of a system of atoms",
       .example = "headrace particles energy examples/particles/silicon.xyz --potential "
                  "examples/particles/Si.tersoff",
       .make = make_particles_energy,
       .assist = particles::assist},
      {.name = "particles md",
       .summary = "Run molecular dynamics with Tersoff, Lennard-Jones or AMBER",
       .example = "headrace particles md examples/particles/waters.prmtop -c examples/particles/waters.rst7",
       .make = make_particles_md,
       .assist = particles::assist},
      {.name = "particles crystal",
       .summary = "Make a crystal or a thin film",
       .example = "headrace particles crystal --elements Si --cells 8,8,8 -o si.data",
       .make = make_particles_crystal},
      {.name = "particles nbody",
       .summary = "Follow bodies under the gravity of all pairs",
       .example = "headrace particles nbody examples/particles/eight.csv --until 6.3259",
       .make = make_particles_nbody},
      {.name = "particles plummer",
       .summary = "Draw a star cluster from Plummer's model",
       .example = "headrace particles plummer 1000 --seed 1 -o cluster.csv",
       .make = make_particles_plummer},
  };
}

}  // namespace headrace::cli
