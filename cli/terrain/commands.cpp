#include "terrain/commands.hpp"

namespace headrace::cli {

std::vector<CommandEntry> terrain_commands() {
  return {
      {.name = "terrain grid",
       .summary = "Make a raster from scattered points, by inverse distance weighting",
       .example = "headrace terrain grid examples/terrain/survey.csv --resolution 10 -o dem.tif",
       .make = make_terrain_grid},
      {.name = "terrain fill",
       .summary = "Fill the depressions of an elevation model, exactly",
       .example = "headrace terrain fill examples/terrain/valley.asc -o filled.tif",
       .make = make_terrain_fill},
      {.name = "terrain accumulate",
       .summary = "Find flow accumulation, directions, streams and basins",
       .example = "headrace terrain accumulate examples/terrain/valley.asc -o flow.tif --plot flow.png",
       .make = make_terrain_accumulate},
  };
}

}  // namespace headrace::cli
