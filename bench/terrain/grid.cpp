// A million random points to 4096 by 4096 cells, from their 12 nearest.
#include "headrace/terrain/grid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <string>
#include <variant>

#include "harness/program.hpp"
#include "terrain/benchmarks.hpp"

namespace headrace::bench {
namespace {

constexpr int point_count = 1'000'000;
constexpr int side = 4096;
/// gdal_grid needs a radius, and is the faster the smaller that is. This one holds 24 points on average, and
/// 12 or more around all but 0.3% of the inner cells.
constexpr const char* with_radius = "invdistnn:power=2:radius=11.3:max_points=12";

std::vector<double> draw_points() {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> across(0, side);
  std::vector<double> points;
  for (int point = 0; point < point_count; ++point) {
    const double x = across(random);
    const double y = across(random);
    points.insert(points.end(), {x, y, 500 + 100 * std::sin(x / 300) * std::cos(y / 200)});
  }
  return points;
}

void time_in_memory(Trial& trial, Context context) {
  const std::vector<double> points = draw_points();
  const io::RasterLayout layout{.width = side, .height = side, .north = side};
  std::vector<double> cells(layout.cells());
  const double seconds =
      trial.time([&] { terrain::grid(context, {view_of(points)}, layout, view_of(cells)); });
  for (std::int64_t cell = 0; cell < layout.cells(); cell += 101) {
    const std::int64_t row = cell / side;
    const double expected = 500 + 100 * std::sin(static_cast<double>(cell % side) / 300) *
                                      std::cos(static_cast<double>(side - row) / 200);
    check_answer("a cell", std::abs(cells[cell] - expected) < 6);
  }
  trial.report({"grid", 1e3 * seconds, "ms", true});
}

void write_file(const ScratchFile& file, const std::string& text) {
  io::Output output(file.path());
  output.write(text);
  output.commit();
}

void time_beside_gdal(Trial& trial) {
  Context context = trial.cpu();
  const std::string threads = std::to_string(context.cpu().threads());
  const ScratchFile table("points.csv");
  const ScratchFile layer("points.vrt");
  const ScratchFile ours("ours.tif");
  const ScratchFile theirs("theirs.tif");
  const std::vector<double> points = draw_points();
  std::string text = "x,y,z\n";
  for (std::size_t first = 0; first < points.size(); first += 3) {
    text += fmt::format("{},{},{}\n", points[first], points[first + 1], points[first + 2]);
  }
  write_file(table, text);
  write_file(layer,
             fmt::format(R"(<OGRVRTDataSource><OGRVRTLayer name="{}"><SrcDataSource>{}</SrcDataSource>)"
                         R"(<GeometryField encoding="PointFromColumns" x="x" y="y" z="z"/></OGRVRTLayer>)"
                         "</OGRVRTDataSource>",
                         table.path().stem().string(), table.path().string()));

  const auto words = [&](std::vector<std::string> first, const std::string& cells) {
    const std::string edge = std::to_string(side);
    first.insert(first.end(),
                 {"-a", with_radius, "-txe", "0", edge, "-tye", edge, "0", "-outsize", cells, cells});
    return first;
  };
  const auto gdal_seconds = [&](const std::string& cells) {
    const std::vector<std::string> command = words({"gdal_grid", "-q", "--config", "GDAL_NUM_THREADS",
                                                    threads, "-ot", "Float64", layer.path(), theirs.path()},
                                                   cells);
    return trial.median([&] { return run_program(command).seconds; }, {1, false});
  };
  const double reading = gdal_seconds("1");
  const double peer = gdal_seconds(std::to_string(side));
  const std::vector<std::string> command =
      words({"terrain", "grid", table.path(), "--device", "cpu", "--threads", threads, "-o", ours.path()},
            std::to_string(side));
  const double seconds = trial.median([&] { return run_headrace(command).seconds; }, {3});

  const io::Raster found = io::read_raster(context.cpu(), ours.path());
  const io::Raster expected = io::read_raster(context.cpu(), theirs.path());
  check_answer("the raster",
               std::ranges::equal(std::get<io::Cells<double>>(found.cells).view(),
                                  std::get<io::Cells<double>>(expected.cells).view(),
                                  [](double one, double other) { return std::abs(one - other) < 1e-8; }));
  trial.report({.name = "file to file",
                .value = seconds,
                .unit = "s",
                .lower_is_better = true,
                .peers = {{"gdal_grid", peer}, {"gdal_grid less its time for one cell", peer - reading}}});
}

}  // namespace

std::vector<Benchmark> grid_benchmarks() {
  const std::string summary = "A million points to 4096 x 4096 cells, from the 12 nearest";
  return {{"terrain/grid/gpu", summary, [](Trial& trial) { time_in_memory(trial, trial.gpu()); }},
          {"terrain/grid/cpu", summary, [](Trial& trial) { time_in_memory(trial, trial.cpu()); }},
          {"terrain/grid/gdal", "The same from file to file, beside gdal_grid on as many threads",
           time_beside_gdal}};
}

}  // namespace headrace::bench
