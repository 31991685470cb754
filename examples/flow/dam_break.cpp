// A pond in a gully is let go, and a gauge sees the wave pass.
#include <algorithm>
#include <cstdio>

#include "headrace/flow/shallow.hpp"

int main(int count, char** arguments) {
  namespace flow = headrace::flow;
  if (count != 2) {
    std::fputs("usage: dam_break DEM\n", stderr);
    return 2;
  }
  headrace::Context context;
  const flow::Terrain terrain =
      flow::terrain_of(headrace::io::read_raster(context.cpu(), arguments[1]), arguments[1]);

  flow::FloodOptions options{{.until = 120, .gauges = {{"bridge", 200, 100}}}};
  options.manning = {0.04};
  options.openings = {{flow::Opening::Side::south, flow::Opening::Kind::free}};
  options.depth.resize(terrain.bed.size());
  for (std::int64_t cell = 0; cell < 20 * terrain.layout.width; ++cell) {
    options.depth[cell] = std::max(585 - terrain.bed[cell], 0.0);
  }
  const flow::FloodResult result = flow::flood(context, terrain, options);
  std::printf("%.0f m3 reach a depth of %.1f m at the bridge\n", result.volume_initial,
              std::ranges::max(result.gauges.column("bridge_depth")));
}
