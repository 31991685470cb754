#include "headrace/terrain/grid.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <random>
#include <tuple>

#include "headrace/core/buffer.hpp"
#include "headrace/io/points.hpp"
#include "support/backends.hpp"
#include "support/oracle.hpp"
#include "terrain/rasters.hpp"
#include "terrain/reference.hpp"

namespace headrace::terrain {
namespace {

using test::error_of;
using testing::HasSubstr;
using Numbers = std::vector<double>;

/// At survey coordinates: spread out, in a cluster, on a line, and one far away.
Numbers draw_points(int count, int seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> unit(0, 1);
  Numbers points;
  for (int point = 0; point < count; ++point) {
    const double spread = point == 7 ? 1e5 : (point % 3 == 0 ? 4 : 100);
    points.insert(points.end(), {6e5 + spread * unit(random),
                                 5.6e6 + (point % 5 == 1 ? 50 : spread * unit(random)), 1 + unit(random)});
  }
  return points;
}

class GridTest : public test::BackendTest {
 public:
  Numbers cells_of(const Numbers& points, const io::RasterLayout& layout, const Weighting& weighting) {
    Numbers cells(layout.cells());
    report = grid(context(), {view_of(points)}, layout, view_of(cells), weighting);
    return cells;
  }

  GridReport report;
};
HEADRACE_TEST_ON_ALL_BACKENDS(GridTest);

TEST_P(GridTest, AgreesWithSortingAllPoints) {
  const std::vector<Weighting> weightings{{},
                                          {.max_points = 1},
                                          {.power = 3, .smoothing = 2, .max_points = 16},
                                          {.power = 0.5, .max_points = 17},
                                          {.max_points = 140},
                                          {.power = 0, .max_points = 0},
                                          {.radius1 = 9, .radius2 = 9, .min_points = 3},
                                          {.radius1 = 20, .radius2 = 20, .max_points = 30},
                                          {.radius1 = 30, .radius2 = 8, .angle = 50, .max_points = 0},
                                          {.radius1 = 5, .radius2 = 40, .angle = -20, .max_points = 4}};
  int seed = 0;
  for (const int count : {1, 12, 400}) {
    for (const double cell : {0.3, 6.0}) {
      for (const Weighting& weighting : weightings) {
        SCOPED_TRACE(++seed);
        const Numbers points = draw_points(count, seed);
        const io::RasterLayout layout{.width = 21,
                                      .height = emulated() ? 9 : 18,
                                      .west = 6e5 - cell,
                                      .north = 5.6e6 + 16 * cell,
                                      .cell_width = cell,
                                      .cell_height = 1.1 * cell};
        ASSERT_TRUE(
            agree(cells_of(points, layout, weighting), reference::grid(layout, points, weighting), 1e-12));
      }
    }
  }
}

TEST_P(GridTest, SeesACloudFromAfar) {
  const Numbers points = draw_points(3000, 4);
  const io::RasterLayout layout{
      .width = 9, .height = 8, .west = 5.9e5, .north = 5.61e6, .cell_width = 300, .cell_height = 200};
  EXPECT_TRUE(agree(cells_of(points, layout, {}), reference::grid(layout, points, {}), 1e-12));
}

TEST_P(GridTest, TakesJustAsManyWhereDistancesTie) {
  // With a power of 0 and values that are powers of two, a cell tells which points it took.
  Numbers points;
  for (int point = 0; point < 49; ++point) {
    points.insert(points.end(), {point % 7 * 4.0, std::floor(point / 7.0) * 4, std::ldexp(1, point)});
  }
  const io::RasterLayout layout{.width = 27, .height = 27, .west = -1.5, .north = 25.5};
  for (const int nearest : {1, 3, 12, 19}) {
    const Weighting weighting{.power = 0, .smoothing = 1, .max_points = nearest};
    const Numbers cells = cells_of(points, layout, weighting);
    for (const double mean : cells) {
      ASSERT_EQ(std::popcount(static_cast<std::uint64_t>(std::llround(mean * nearest))), nearest);
    }
    Context serial({.device = Device::cpu(), .threads = 1});
    Numbers expected(cells.size());
    grid(serial, {view_of(points)}, layout, view_of(expected), weighting);
    EXPECT_EQ(cells, expected);
  }
}

TEST_P(GridTest, GivesACellThePointOnItsCentre) {
  const io::RasterLayout layout{
      .width = 9, .height = 9, .west = 6e5, .north = 5.6e6, .cell_width = 0.1, .cell_height = 0.1};
  Numbers points = draw_points(50, 1);
  points.insert(points.end(), {600000.35, 5599999.75, 77, 600000.35, 5599999.75, 88});
  for (const Weighting& weighting :
       {Weighting{}, {.power = 3, .max_points = 0}, {.radius1 = 1, .radius2 = 1, .min_points = 5}}) {
    EXPECT_EQ(cells_of(points, layout, weighting)[2 * 9 + 3], 77);
  }
}

TEST_P(GridTest, TakesPointsThatAreOnTheGpu) {
  const Numbers points = draw_points(100, 2);
  const Buffer<double> resident(executor(), view_of(points));
  const Points given{resident.view(), 3, on_gpu() ? Memory::gpu : Memory::host};
  const io::RasterLayout layout = plan_grid(context(), given, {.size = {{10, 7}}});
  Buffer<double> cells(executor(), 70);
  grid(context(), given, layout, cells.view());
  EXPECT_TRUE(agree(cells.download(), reference::grid(layout, points, {}), 1e-12));
}

TEST_P(GridTest, MatchesGdal) {
  HEADRACE_NEED_DATA(test::data_path("terrain"));
  const io::PointCloud meuse =
      io::read_points({test::data_path("terrain/meuse.csv")}, {.columns = {"", "", "zinc"}});
  const io::PointCloud lidar = io::read_points({test::data_path("geometry/simple.las")});
  for (const auto& [name, algorithm, empty, mean] :
       {std::tuple("meuse.idw_p2", "invdist:power=2", 0, 480.83367163),
        {"meuse.idw_p3s", "invdist:power=3:smoothing=50", 0, 496.555048658},
        {"meuse.idw_nn", "invdistnn:power=2:radius=300:max_points=12:min_points=3:nodata=-9999", 4839,
         459.403982983},
        {"meuse.idw_ellipse", "invdist:power=2:radius1=600:radius2=250:angle=50:min_points=1", 3679,
         500.751233405},
        {"simple.idw_nn", "invdistnn:power=2:radius=250:max_points=12:min_points=1", 22, 431.968941631}}) {
    SCOPED_TRACE(name);
    const Sheet expected = read_sheet(std::string("ref/") + name + ".tif");
    const Numbers& points = (name[0] == 'm' ? meuse : lidar).coordinates;
    EXPECT_TRUE(agree(cells_of(points, expected.layout, GridAlgorithm::parse(algorithm).weighting),
                      expected.cells, 1e-11));
    EXPECT_EQ(report.cells, expected.layout.cells() - empty);
    EXPECT_NEAR(report.mean, mean, 1e-8);
  }
}

TEST_P(GridTest, NamesAPointThatIsNotFinite) {
  Numbers points = draw_points(2000, 3);
  points[3 * 1500 + 2] = points[3 * 1700] = HUGE_VAL;
  EXPECT_THAT(error_of([&] { cells_of(points, {.width = 1, .height = 1}, {}); }),
              HasSubstr("index 1500 has"));
  EXPECT_THAT(error_of([&] { cells_of({}, {.width = 1, .height = 1}, {}); }), HasSubstr("0 points"));
}

TEST(PlanGrid, CoversWhatIsAskedFor) {
  Context context({.device = Device::cpu()});
  const Numbers points{3, 12, 0, 27, 35, 0};
  const auto plan = [&](const GridRequest& request) {
    const io::RasterLayout layout = plan_grid(context, {view_of(points)}, request);
    return std::tuple(layout.width, layout.height, layout.west, layout.north, layout.cell_width);
  };
  EXPECT_EQ(plan({}), std::tuple(256, 256, 3, 35, 24.0 / 256));
  EXPECT_EQ(plan({.resolution = 10}), std::tuple(3, 3, 0, 40, 10));
  EXPECT_EQ(plan({{{0, 0.3}}, {{1.05, 0}}, {}, 0.1}), std::tuple(3, 11, 0, 1.05, 0.1));
  EXPECT_EQ(plan({{{8, 0}}, {{0, 6}}, {{4, 2}}}), std::tuple(4, 2, 0, 6, 2));
  EXPECT_THAT(error_of([&] { plan({.x_extent = {{5, 5}}}); }), HasSubstr("x goes from 5 to 5"));
  EXPECT_THAT(error_of([&] { plan({.resolution = 1e-9}); }), HasSubstr("must have from 1 to"));
  EXPECT_THAT(error_of([&] { plan({.size = {{1, 1}}, .resolution = 1}); }), HasSubstr("not both"));
}

TEST(GridAlgorithm, ReadsGdalsStrings) {
  const GridAlgorithm nearest = GridAlgorithm::parse("InvDistNN:Radius=5.0:nodata=-1:");
  EXPECT_EQ(std::tuple(nearest.weighting.radius2, nearest.weighting.max_points, nearest.nodata),
            std::tuple(5, 12, -1));
  const GridAlgorithm all = GridAlgorithm::parse("invdist:max_points=4");
  EXPECT_EQ(std::tuple(all.weighting.max_points, all.notes.size()), std::tuple(0, 1));
  for (const auto& [text, words] : {std::pair("linear", "there are invdist"),
                                    {"invdist:powr=2", "no option 'powr'"},
                                    {"invdistnn:radius1=2", "no option 'radius1'"},
                                    {"invdist:power=two", "needs a number"},
                                    {"invdist:power=-1", "from 0 to 40"},
                                    {"invdist:radius1=5", "both"},
                                    {"invdistnn:max_points=2.5", "whole number"},
                                    {"invdistnn:min_points=20", "min_points=20"}}) {
    EXPECT_THAT(error_of([given = text] { GridAlgorithm::parse(given); }), HasSubstr(words));
  }
}

}  // namespace
}  // namespace headrace::terrain
