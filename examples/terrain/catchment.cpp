// From scattered heights to the largest catchment.
#include <iostream>
#include <vector>

#include "headrace/io/points.hpp"
#include "headrace/terrain/accumulate.hpp"
#include "headrace/terrain/grid.hpp"

int main(int count, char** arguments) {
  if (count != 2) {
    std::cerr << "usage: catchment POINTS\n";
    return 2;
  }
  namespace terrain = headrace::terrain;
  headrace::Context context;
  const headrace::io::PointCloud cloud = headrace::io::read_points({arguments[1]});
  const headrace::io::RasterLayout layout = terrain::plan_grid(context, cloud.points(), {.resolution = 10});
  std::vector<double> heights(layout.cells());
  terrain::grid(context, cloud.points(), layout, headrace::view_of(heights));

  std::vector<double> flow(layout.cells());
  const terrain::Dem<double> dem{headrace::view_of(heights), layout};
  const terrain::FlowReport report =
      terrain::accumulate(context, dem, {headrace::view_of(flow)},
                          {.method = terrain::FlowMethod::d8, .units = terrain::FlowUnits::area});
  std::cout << "the largest catchment has " << report.max << " of " << report.outflow << " square metres\n";
}
