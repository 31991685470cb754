// Filling and accumulation.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <tuple>

#include "headrace/core/buffer.hpp"
#include "headrace/terrain/accumulate.hpp"
#include "headrace/terrain/fill.hpp"
#include "support/backends.hpp"
#include "support/oracle.hpp"
#include "terrain/accumulate/power.hpp"
#include "terrain/landscapes.hpp"
#include "terrain/rasters.hpp"
#include "terrain/reference.hpp"

namespace headrace::terrain {
namespace {

using test::error_of;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr double gap = std::numeric_limits<double>::quiet_NaN();

/// Few different heights make ties and flats. Gaps come as specks, or as so many that they leave islands.
Sheet draw_sheet(int seed, int most_side) {
  std::mt19937 random(seed);
  const auto draw = [&](int count) { return static_cast<int>(random() % count); };
  Sheet sheet{{.width = 1 + draw(most_side), .height = 1 + draw(most_side), .cell_height = 1.0 + draw(2)},
              {}};
  const int levels = std::array{2, 5, 1000}.at(seed % 3);
  const int gaps = std::array{0, 0, 10, 45, 70}.at(seed % 5);
  for (std::int64_t cell = 0; cell < sheet.layout.cells(); ++cell) {
    const bool on_rim = cell < sheet.layout.width || cell >= sheet.layout.cells() - sheet.layout.width ||
                        (cell + 1) % sheet.layout.width < 2;
    sheet.cells.push_back(draw(100) < gaps && !(on_rim && seed % 2 == 0) ? gap : draw(levels) - 1);
  }
  return sheet;
}

struct Flow {
  std::vector<double> accumulation;
  std::vector<std::uint8_t> directions;
  std::vector<std::uint8_t> streams;
  std::vector<std::int32_t> basins;
  FlowReport report;
};

template <class T>
Flow flow_of(Context& context, const Dem<T>& dem, const AccumulateOptions& options) {
  const auto cells = static_cast<std::size_t>(dem.heights.size());
  Flow flow{std::vector<double>(cells),
            std::vector<std::uint8_t>(cells),
            std::vector<std::uint8_t>(cells),
            std::vector<std::int32_t>(cells),
            {}};
  flow.report = accumulate(
      context, dem,
      {view_of(flow.accumulation), view_of(flow.directions), view_of(flow.streams), view_of(flow.basins)},
      options);
  return flow;
}

/// Water takes the steepest way down or stays level, and each basin has the number of its outlet.
void expect_sound_directions(const Sheet& surface, const Flow& flow) {
  std::int32_t outlets = 0;
  for (std::int64_t cell = 0; cell < surface.layout.cells(); ++cell) {
    const int steepest = reference::steepest(surface.layout, surface.cells, cell);
    const std::int64_t next = reference::downstream(surface.layout, cell, flow.directions[cell]);
    if (std::isnan(surface.cells[cell])) {
      ASSERT_EQ(std::tuple(flow.directions[cell], flow.streams[cell], flow.basins[cell]),
                std::tuple(255, 255, 0));
    } else {
      ASSERT_TRUE(steepest != 0 ? flow.directions[cell] == steepest
                                : next < 0 || surface.cells[next] == surface.cells[cell])
          << cell;
      ASSERT_EQ(flow.basins[cell], next < 0 ? ++outlets : flow.basins[next]) << cell;
    }
  }
  EXPECT_EQ(flow.report.outlets, outlets);
}

class DrainageTest : public test::BackendTest {
 public:
  static int seeds() { return emulated() ? 15 : 90; }
  static int most_side() { return emulated() ? 24 : 60; }

  Flow flow(const Sheet& sheet, const AccumulateOptions& options) {
    return flow_of(context(), sheet.dem(), options);
  }
};
HEADRACE_TEST_ON_ALL_BACKENDS(DrainageTest);

TEST_P(DrainageTest, FillsAsAPriorityFloodDoes) {
  for (int seed = 0; seed < 2 * seeds(); ++seed) {
    SCOPED_TRACE(seed);
    const Sheet sheet = draw_sheet(seed, most_side());
    for (const Holes holes : {Holes::ignore, Holes::outlet}) {
      const std::vector<double> expected = reference::fill(sheet.layout, sheet.cells, holes);
      std::vector<float> in_place(sheet.cells.begin(), sheet.cells.end());
      const FillReport report =
          fill<float>(context(), {view_of(in_place), sheet.layout}, view_of(in_place), {holes});
      ASSERT_TRUE(agree(in_place, expected));
      FillReport counted;
      for (std::size_t cell = 0; cell < expected.size(); ++cell) {
        counted.cells += std::isnan(expected[cell]) ? 0 : 1;
        counted.cells_raised += expected[cell] > sheet.cells[cell] ? 1 : 0;
        counted.total_raise += std::fmax(expected[cell] - sheet.cells[cell], 0);
      }
      ASSERT_EQ(std::tie(report.cells, report.cells_raised, report.total_raise),
                std::tie(counted.cells, counted.cells_raised, counted.total_raise));
    }
  }
}

TEST_P(DrainageTest, LeavesAnIslandInAHoleAsItIs) {
  Sheet sheet{{.width = 9, .height = 9}, {}};
  for (int cell = 0; cell < 81; ++cell) {
    const int ring = std::max(std::abs(cell / 9 - 4), std::abs(cell % 9 - 4));
    sheet.cells.push_back(std::array{1.0, 3.0, gap, 2.0, 5.0}.at(ring));
  }
  std::vector<double> filled(81);
  const FillReport closed = fill(context(), sheet.dem(), view_of(filled));
  EXPECT_EQ(std::tuple(closed.cells_raised, closed.cells_cut_off, filled[40]), std::tuple(24, 9, 1));
  const FillReport open = fill(context(), sheet.dem(), view_of(filled), {Holes::outlet});
  EXPECT_EQ(std::tuple(open.cells_raised, open.cells_cut_off, filled[40]), std::tuple(1, 0, 3));
  EXPECT_EQ(flow(sheet, {}).report.pits, 1);
}

TEST_P(DrainageTest, AccumulatesAsTheSerialMethodDoes) {
  for (int seed = 0; seed < seeds(); ++seed) {
    SCOPED_TRACE(seed);
    const Sheet sheet = draw_sheet(seed, most_side());
    std::vector<double> weights = sheet.cells;
    std::ranges::reverse(weights);
    const AccumulateOptions options{.method = seed % 2 == 0 ? FlowMethod::mfd : FlowMethod::d8,
                                    .exponent = seed % 4 == 0 ? 1.1 : seed % 7,
                                    .fill = seed % 7 != 0,
                                    .holes = seed % 11 < 6 ? Holes::outlet : Holes::ignore,
                                    .weights = seed % 13 < 4 ? view_of(weights) : View<double>(),
                                    .stream_threshold = 5};
    const Sheet surface{
        sheet.layout, options.fill ? reference::fill(sheet.layout, sheet.cells, options.holes) : sheet.cells};
    const Flow found = flow(sheet, options);
    ASSERT_NO_FATAL_FAILURE(expect_sound_directions(surface, found));
    ASSERT_TRUE(agree(found.accumulation,
                      reference::accumulate(sheet.layout, surface.cells, found.directions, options), 1e-10,
                      options.weights.empty() ? 0 : 1e-7));
    if (options.fill && options.holes == Holes::outlet) {
      EXPECT_EQ(found.report.pits, 0);
    }
    if (options.weights.empty()) {
      EXPECT_NEAR(found.report.outflow, static_cast<double>(found.report.cells), 1e-10);
    }
    const auto is_stream = [](double value) { return value >= 5; };
    EXPECT_EQ(std::ranges::count(found.streams, 1), std::ranges::count_if(found.accumulation, is_stream));
  }
}

TEST_P(DrainageTest, GivesTheBytesOfOneThreadOnRoughGround) {
  const std::int64_t side = emulated() ? 48 : (on_gpu() ? 700 : 200);
  Context serial({.device = Device::cpu(), .threads = 1});
  std::vector<float> heights(side * side);
  make_rough(serial.cpu(), view_of(heights), side);
  const Dem<float> dem{view_of(heights), {.width = side, .height = side}};
  for (const FlowMethod method : {FlowMethod::d8, FlowMethod::mfd}) {
    const Flow expected = flow_of(serial, dem, {.method = method});
    for (const FlowAlgorithm algorithm :
         {FlowAlgorithm::chains, FlowAlgorithm::indegree, FlowAlgorithm::matrix}) {
      if (algorithm == FlowAlgorithm::matrix && side > 100 && !on_gpu() && GetParam().threads == 1) {
        continue;
      }
      const Flow found = flow_of(context(), dem, {.method = method, .algorithm = algorithm});
      const bool rounds_otherwise = algorithm == FlowAlgorithm::matrix && method == FlowMethod::mfd;
      EXPECT_TRUE(agree(found.accumulation, expected.accumulation, rounds_otherwise ? 1e-8 : 0));
      EXPECT_TRUE(found.directions == expected.directions && found.basins == expected.basins);
      EXPECT_EQ(found.report.device, executor().device());
    }
  }
}

TEST_P(DrainageTest, CrossesAFlatByItsMiddle) {
  const Sheet sheet{{.width = 6, .height = 5}, {9, 9, 9, 9, 9, 9,  //
                                                9, 1, 1, 1, 1, 9,  //
                                                0, 1, 1, 1, 1, 9,  //
                                                9, 1, 1, 1, 1, 9,  //
                                                9, 9, 9, 9, 9, 9}};
  const Flow found = flow(sheet, {.method = FlowMethod::d8});
  EXPECT_THAT(std::vector(&found.directions[7], &found.directions[11]), ElementsAre(8, 16, 8, 8));
  EXPECT_EQ(found.accumulation[12], 30);
  const Flow other = flow(sheet, {.codes = DirectionCodes::taudem});
  for (std::size_t cell = 0; cell < sheet.cells.size(); ++cell) {
    EXPECT_EQ((std::array{0, 1, 128, 64, 32, 16, 8, 4, 2}).at(other.directions[cell]),
              found.directions[cell]);
  }
}

TEST_P(DrainageTest, HandsALongRiverToTheCpu) {
  const std::int64_t side = emulated() ? 121 : (on_gpu() ? 1501 : 301);
  for (const double slope : {0.0, 1.0}) {
    const Sheet sheet{{.width = side, .height = side}, winding_river(side, slope)};
    Buffer<double> heights(executor(), view_of(sheet.cells));
    Buffer<double> accumulation(executor(), heights.size());
    const Dem<double> dem{heights.view(), sheet.layout, on_gpu() ? Memory::gpu : Memory::host};
    const FlowReport report = accumulate(context(), dem, {accumulation.view()});
    EXPECT_EQ(accumulation.download()[side], static_cast<double>(side * side));
    EXPECT_EQ(report.outlets, 1);
    if (!emulated()) {
      EXPECT_EQ(report.handed_over, on_gpu());
    }
  }
}

TEST_P(DrainageTest, AllowsForTheRoundingOfWeights) {
  const Sheet ramp{{.width = 10, .height = 1}, {9, 8, 7, 6, 5, 4, 3, 2, 1, 0}};
  std::vector<double> weights(10, 0.1);
  const AccumulateOptions options{.weights = view_of(weights), .stream_threshold = 1};
  EXPECT_THAT(flow(ramp, options).streams, ElementsAre(0, 0, 0, 0, 0, 0, 0, 0, 0, 1));
  EXPECT_EQ(flow(ramp, options).report.blurred_weights, 0);
  weights[9] = -3.4e38;
  EXPECT_EQ(flow(ramp, options).report.blurred_weights, 9);
}

TEST_P(DrainageTest, MeasuresAreasOnTheGround) {
  Sheet sheet{{.width = 1, .height = 3, .cell_width = 2, .cell_height = 6}, {3, 2, 1}};
  EXPECT_THAT(flow(sheet, {.units = FlowUnits::area}).accumulation, ElementsAre(12, 24, 36));
  EXPECT_THAT(flow(sheet, {.units = FlowUnits::sca}).accumulation, ElementsAre(3, 6, 9));

  // The ellipsoid's area is 510,065,622 square kilometres.
  sheet = {{.width = 1, .height = 900, .north = 90, .cell_width = 360, .cell_height = 0.2},
           std::vector<double>(900)};
  sheet.layout.crs = io::Crs::from_epsg("4326", true);
  EXPECT_NEAR(flow(sheet, {.units = FlowUnits::area}).report.outflow / 1e6, 510065622, 500);
  EXPECT_NEAR(flow(sheet, {.units = FlowUnits::area, .planar = true}).report.outflow, 360 * 180, 1e-8);

  // At 70 degrees north, a step east is a third as long as one south.
  sheet.layout = {
      .width = 2, .height = 2, .north = 70, .cell_width = 0.01, .cell_height = 0.01, .crs = sheet.layout.crs};
  sheet.cells = {9, 8, 7, 9};
  EXPECT_EQ(flow(sheet, {}).directions[0], 1);
  EXPECT_EQ(flow(sheet, {.planar = true}).directions[0], 4);
}

TEST_P(DrainageTest, MatchesWhiteboxTools) {
  HEADRACE_NEED_DATA(test::data_path("terrain"));
  for (const auto& [name, raised, raise, outlets, sum] : {std::tuple("luxembourg", 432, 4540, 56, 137396.2),
                                                          {"vinschgau", 0, 0, 63, 5769016},
                                                          {"tujunga", 550, 1327, 58, 1.268474e7}}) {
    SCOPED_TRACE(name);
    const std::string stem = std::string("ref/") + name;
    const Sheet raw = read_sheet(std::string(name) + ".tif");
    std::vector<double> filled(raw.cells.size());
    const FillReport report = fill(context(), raw.dem(), view_of(filled));
    EXPECT_TRUE(agree(filled, raised > 0 ? read_sheet(stem + ".filled.tif").cells : raw.cells));
    EXPECT_EQ(std::tuple(report.cells_raised, report.total_raise), std::tuple(raised, raise));

    const Sheet conditioned = raised > 0 ? read_sheet(stem + ".conditioned.tif") : raw;
    const Flow single = flow(conditioned, {.method = FlowMethod::d8, .fill = false, .planar = true});
    std::vector<double> codes = read_sheet(stem + ".d8.tif").cells;
    std::ranges::replace_if(codes, [](double code) { return std::isnan(code); }, 255);
    EXPECT_TRUE(agree(single.directions, codes));
    EXPECT_TRUE(agree(single.accumulation, read_sheet(stem + ".d8acc.tif").cells));
    EXPECT_EQ(std::tuple(single.report.outlets, single.report.outflow), std::tuple(outlets, report.cells));

    const Flow shared = flow(conditioned, {.planar = true});
    EXPECT_NEAR(shared.report.sum, sum, 5e-7 * sum);
    if (raised > 0) {
      EXPECT_TRUE(agree(shared.accumulation, read_sheet(stem + ".fd8acc.tif").cells, 7e-8));
    }
    if (emulated()) {
      break;
    }
  }
}

TEST_P(DrainageTest, NamesWhatIsWrong) {
  Sheet sheet{{.width = 3, .height = 2}, {1, 2, 3, 4, 5, 6}};
  const std::vector<double> weights{1, 1, 1, 1, -HUGE_VAL, 1};
  const auto problem = [&](const AccumulateOptions& options) {
    return error_of([&] { flow(sheet, options); });
  };
  EXPECT_THAT(problem({.exponent = -1}), HasSubstr("exponent"));
  EXPECT_THAT(problem({.weights = view_of(weights)}), HasSubstr("weight in row 1, column 1"));
  EXPECT_THAT(problem({.weights = view_of(weights).subview(0, 4)}), HasSubstr("its weights have 4"));
  sheet.cells[5] = HUGE_VAL;
  EXPECT_THAT(problem({}), HasSubstr("height in row 1, column 2"));
  sheet.layout.width = 2;
  EXPECT_THAT(problem({}), HasSubstr("2 by 2 cells"));
}

TEST(Power, IsCloseToTheLibrarys) {
  std::mt19937_64 random(1);
  for (int draw = 0; draw < 20000; ++draw) {
    const double base = std::ldexp(std::uniform_real_distribution(0.5, 1.0)(random), -(draw % 40));
    const double exponent = draw % 97 / 7.0;
    ASSERT_NEAR(fraction_to_the(base, exponent) / std::pow(base, exponent), 1, 1e-12)
        << base << ' ' << exponent;
  }
  EXPECT_EQ(fraction_to_the(1, 1e300), 1);
  EXPECT_LT(fraction_to_the(0, 1.1), 1e-300);
}

}  // namespace
}  // namespace headrace::terrain
