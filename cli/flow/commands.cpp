#include "flow/commands.hpp"

#include "headrace/flow/run.hpp"

namespace headrace::cli {

std::vector<CommandEntry> flow_commands() {
  return {
      {.name = "flow stencil",
       .summary = "Repeat your own stencil over arrays of one to three axes",
       .example = "headrace flow stencil examples/flow/plate.npy --expr '(u[0,-1] + u[0,1]) / 2' -o next.npy",
       .make = make_flow_stencil,
       .assist = flow::assist},
      {.name = "flow lbm",
       .summary = "Solve a flow by the lattice Boltzmann method",
       .example = "headrace flow lbm examples/flow/cavity.toml --set time.end=1 -o cavity",
       .make = make_flow_lbm,
       .assist = flow::assist},
      {.name = "flow incompressible",
       .summary = "Solve a flow by the projection method on a staggered grid",
       .example = "headrace flow incompressible examples/flow/cavity.toml --set time.end=1 -o cavity",
       .make = make_flow_incompressible,
       .assist = flow::assist},
      {.name = "flow flood",
       .summary = "Route water over a terrain by the shallow-water equations",
       .example = "headrace flow flood --dem examples/flow/gully.asc --rain 90mm/h --edges free --until 60",
       .make = make_flow_flood,
       .assist = flow::assist},
      {.name = "flow debris",
       .summary = "Run an avalanche or a debris flow down a terrain",
       .example =
           "headrace flow debris --dem examples/flow/gully.asc --release examples/flow/slab.json --mu 0.3",
       .make = make_flow_debris,
       .assist = flow::assist},
  };
}

}  // namespace headrace::cli
