#include <map>
#include <numeric>
#include <span>

#include "flow/known.hpp"
#include "flow/support.hpp"
#include "support/files.hpp"

namespace headrace::test {
namespace {

using flow::Opening;
using flow::TimeSeries;
using testing::HasSubstr;
using Law = flow::Friction::Law;

/// Wider than a tile, with islands and a hole.
flow::Terrain hills(double base = 0, int rows = 13) {
  return make_terrain(121, rows, 2, [base](double x, double y) {
    return std::hypot(x - 200, y - 12) < 4 ? NAN : base + 0.01 * x + 0.6 * std::sin(x / 7) * std::cos(y / 5);
  });
}

flow::FloodOptions busy_flood(const flow::Terrain& terrain, double until) {
  flow::FloodOptions options{{.until = until,
                              .gauges = {{"low", 3, 2}, {"high", 223, 25}},
                              .gauge_every = 0.2,
                              .snapshot_every = 0.7}};
  options.level = 1;
  options.openings = {{Opening::Side::west, Opening::Kind::stage, {{0, 1}, {1, 1.5}}},
                      {Opening::Side::south, Opening::Kind::free},
                      {Opening::Side::north, Opening::Kind::inflow, TimeSeries::constant(8), {{215, 232}}}};
  options.inflows = {{223, 13, {{0, 0.5, 9}, {0, 6, 6}}}, {223, 13, TimeSeries::constant(1)}};
  options.rain = {{0, 0.6, 0.6}, {0.01, 0.01, 0}};
  options.infiltration = {0.002};
  options.manning.cells = cells_of(terrain, [](double x, double) { return 0.02 + x / 5000; });
  return options;
}

flow::DebrisOptions busy_slide(const flow::Terrain& terrain, double until) {
  flow::DebrisOptions options;
  options.until = until;
  options.release = cells_of(terrain, [](double x, double) { return x > 205 && x < 230 ? 3 : 0; });
  options.friction = {.law = Law::samosat, .mu = 0.05};
  options.erodible = {0.02};
  options.openings = {{Opening::Side::south, Opening::Kind::free}};
  return options;
}

using ShallowTest = BackendTest;
HEADRACE_TEST_ON_ALL_BACKENDS(ShallowTest);

TEST_P(ShallowTest, KeepsALakeAtRest) {
  for (const auto& [precision, rounding] : {std::pair(Precision::full, 1e-13), {Precision::mixed, 2e-5}}) {
    flow::FloodOptions options{{.until = emulated() ? 0.5 : 20, .precision = precision}};
    options.level = 3002.1;
    const flow::FloodResult result = flood(context(), hills(3000), options);
    EXPECT_LT(result.max_speed, 10 * rounding);
    EXPECT_LT(std::abs(result.balance_error), rounding * result.volume_initial);
    EXPECT_GT(std::ranges::count(result.depth, 0), 50);
  }
}

TEST_P(ShallowTest, BalancesAndAgreesWithTheCpuOnAnyNumberOfRanks) {
  Context cpu({.device = Device::cpu(), .threads = 1});
  const flow::Terrain terrain = hills();
  const double until = emulated() ? 0.9 : 4;
  const flow::FloodResult water = flood(cpu, terrain, busy_flood(terrain, until));
  const flow::DebrisResult snow = debris(cpu, terrain, busy_slide(terrain, until));
  for (int count = emulated() ? 2 : 1; count <= (emulated() ? 2 : 3); ++count) {
    ThreadRanks ranks = ranks_of(count, context_options());
    const flow::FloodResult found = flood(ranks.context(), terrain, busy_flood(terrain, until));
    // The CPU's cube root has nine digits.
    EXPECT_LT(std::max({distance(found.depth, water.depth), distance(found.peak_speed, water.peak_speed),
                        distance(found.arrival, water.arrival),
                        distance(found.gauges.values, water.gauges.values)}),
              on_gpu() ? 1e-7 : 1e-10)
        << count;
    EXPECT_LT(std::abs(found.balance_error), 1e-10);
    EXPECT_GT(std::min({found.outflow, found.rain, found.infiltration}), 0.01);
    const flow::DebrisResult slid = debris(ranks.context(), terrain, busy_slide(terrain, until));
    EXPECT_LT(std::max(distance(slid.deposit, snow.deposit),
                       distance(slid.peak_pressure, snow.peak_pressure) / 1e4),
              1e-9)
        << count;
    EXPECT_LT(std::abs(slid.balance_error), 1e-10);
    EXPECT_GT(slid.entrained, 0.01);
  }
  EXPECT_NEAR(
      water.rain,
      0.006 * 4 *
          static_cast<double>(std::ranges::count_if(terrain.bed, [](double z) { return !std::isnan(z); })),
      1e-9);
}

// Rain of 1e-300 makes every tile count as wet.
TEST_P(ShallowTest, LosesNothingByPassingOverDryTiles) {
  const flow::Terrain terrain = make_terrain(emulated() ? 130 : 340, 40, 1, [](double, double) { return 0; });
  flow::FloodOptions options{
      {.until = emulated() ? 0.3 : 3, .openings = {{Opening::Side::west, Opening::Kind::wall}}}};
  options.depth =
      cells_of(terrain, [](double x, double y) { return std::hypot(x - 108, y - 12) < 3 ? 4 : 0; });
  const std::vector<double> skipped = flood(context(), terrain, options).depth;
  options.rain = TimeSeries::constant(1e-300);
  EXPECT_LT(distance(flood(context(), terrain, options).depth, skipped), 1e-100);
  EXPECT_GT(skipped[27 * terrain.layout.width + 112], 0.01);
}

using LongShallowTest = BackendTest;
HEADRACE_TEST_ON(LongShallowTest, fast_backends());

TEST_P(LongShallowTest, GivesEveryAnalyticCase) {
  const std::map<std::string, double> bounds{
      {"ritter", 0.008}, {"stoker", 0.008}, {"subcritical", 0.001}, {"transcritical", 0.003},
      {"jump", 0.008},   {"thacker", 0.1},  {"mangeney", 0.02}};
  for (const ShallowCase& known : analytic_cases()) {
    EXPECT_LT(known.error(context(), known.name == "thacker" ? 60 : 100), bounds.at(known.name))
        << known.name;
  }
}

TEST_P(LongShallowTest, GivesTheMeasuredFloods) {
  HEADRACE_NEED_DATA(data_path("flow"));
  EXPECT_LT(beach_error(context(), data_path("flow"), 3200), 0.05);
  EXPECT_THAT(monai(context(), data_path("flow"), 6, Precision::mixed).errors,
              testing::Each(testing::Lt(0.0055)));
  EXPECT_LT(malpasset(context(), data_path("flow"), 5, 2400).errors[0], 6);
}

TEST_P(LongShallowTest, GivesAvaFramesAvalanche) {
  HEADRACE_NEED_DATA(data_path("flow"));
  const flow::DebrisResult result = kontertal(context(), data_path("flow"), 2, 0.05);
  EXPECT_NEAR(result.volume_final, 21640, 0.02 * 21640);
  EXPECT_NEAR(result.max_speed, 39.67, 0.2 * 39.67);
  EXPECT_NEAR(result.area, 106075, 0.2 * 106075);
}

// The discharge of a sheet is the rain above it, and Manning's law gives its depth: here under 2 mm, on steps
// of 25 cm.
TEST_P(LongShallowTest, KeepsThinWaterOnHighGroundInSinglePrecision) {
  const flow::Terrain slope = make_terrain(40, 1, 5, [](double x, double) { return 4000 - 0.05 * x; });
  flow::FloodOptions options{{.until = 4000,
                              .openings = {{Opening::Side::east, Opening::Kind::free}},
                              .precision = Precision::mixed}};
  options.rain = TimeSeries::constant(1e-6);
  options.manning = {0.03};
  const std::vector<double> depth = flood(context(), slope, options).depth;
  for (const int cell : {15, 30}) {
    EXPECT_NEAR(depth[cell] / std::pow(1e-6 * (cell + 0.5) * 5 * 0.03 / std::sqrt(0.05), 0.6), 1, 0.02);
  }
}

// Terrains are rounded, and rivers flattened, so the last cells often do not fall.
TEST_P(LongShallowTest, DoesNotDamARiverAtAFreeEdge) {
  for (const double last_rise : {0.0, 0.01, -1e-7}) {
    flow::Terrain river = make_terrain(60, 1, 10, [](double x, double) { return -0.001 * x; });
    river.bed[59] = river.bed[58] + last_rise;
    flow::FloodOptions options{
        {.until = 6000,
         .openings = {{Opening::Side::west, Opening::Kind::inflow, TimeSeries::constant(10)},
                      {Opening::Side::east, Opening::Kind::free}}}};
    options.manning = {0.03};
    EXPECT_NEAR(flood(context(), river, options).depth[30], std::pow(0.03 / std::sqrt(0.001), 0.6), 0.05);
  }
}

TEST_P(LongShallowTest, LeavesATiltedPlaneOnlyAtItsFootAndAtTheNormalDepth) {
  for (const double sign : {-1, 1}) {
    const flow::Terrain plane = make_terrain(30, 3, 10, [&](double x, double) { return sign * 0.001 * x; });
    flow::FloodOptions options{{.until = 6000}};
    for (const Opening::Side side :
         {Opening::Side::west, Opening::Side::east, Opening::Side::north, Opening::Side::south}) {
      options.openings.push_back({side, Opening::Kind::free});
    }
    options.openings.push_back({sign < 0 ? Opening::Side::west : Opening::Side::east, Opening::Kind::inflow,
                                TimeSeries::constant(30)});
    options.manning = {0.03};
    const flow::FloodResult result = flood(context(), plane, options);
    EXPECT_NEAR(result.depth[sign < 0 ? 29 : 0], std::pow(0.03 / std::sqrt(0.001), 0.6), 0.002);
    EXPECT_NEAR(result.balance_error, 0, 1e-6);
  }
}

TEST_P(LongShallowTest, HasTheSameFreeEdgesDespiteAPuddleOrABump) {
  const flow::Terrain shelf =
      make_terrain(20, 1, 10, [](double x, double) { return std::max(0.02 * (100 - x), 0.0); });
  flow::FloodOptions lake{{.until = 100, .openings = {{Opening::Side::east, Opening::Kind::free}}}};
  lake.manning = {0.03};
  std::ranges::transform(shelf.bed, std::back_inserter(lake.depth),
                         [](double bed) { return std::max(0.5 - bed, 0.0); });
  lake.depth[0] = 0.001;
  EXPECT_LT(flood(context(), shelf, lake).outflow, 0.1);

  flow::Terrain plain = make_terrain(12, 9, 10, [](double, double) { return 0; });
  flow::FloodOptions river{{.until = 1500, .openings = lake.openings}};
  river.manning = {0.03};
  river.inflows = {{15, 45, TimeSeries::constant(5)}};
  const double volume = flood(context(), plain, river).volume_final;
  plain.bed[4 * 12 + 3] = 0.01;
  EXPECT_NEAR(flood(context(), plain, river).volume_final / volume, 1, 0.05);
}

TEST_P(LongShallowTest, DrainsALevelBedOnlyIfWaterComes) {
  const flow::Terrain plain = make_terrain(10, 1, 10, [](double, double) { return 0; });
  flow::FloodOptions options{{.until = 10000, .openings = {{Opening::Side::east, Opening::Kind::free}}}};
  options.manning = {0.03};
  options.level = 0.1;
  EXPECT_EQ(flood(context(), plain, options).outflow, 0);
  options.rain = TimeSeries::constant(1e-5);
  EXPECT_LT(std::ranges::max(flood(context(), plain, options).depth), 0.05);
}

TEST_P(LongShallowTest, ReachesEachLawsTerminalSpeed) {
  const flow::Terrain slope = make_terrain(100, 1, 200, [](double x, double) { return -0.75 * x; });
  // The sine is 0.6 and the cosine 0.8, and the thickness is 2.
  const auto speed_of = [&](const flow::Friction& friction) {
    flow::DebrisOptions options;
    options.until = 90;
    options.release.assign(100, 2);
    options.friction = friction;
    return debris(context(), slope, options).u[70] / 0.8;
  };
  EXPECT_NEAR(speed_of({Law::coulomb, 0.7}), 9.81 * (0.6 - 0.56) * 90, 1e-6);
  EXPECT_NEAR(speed_of({Law::voellmy, 0.25, 500}), std::sqrt(500 * 2 * 0.4), 1e-3);
  const double mud = speed_of({.law = Law::obrien, .yield_stress = 1000, .viscosity = 50});
  EXPECT_NEAR(1000 / (2000 * 9.81 * 2) + 24 * 50 * mud / (8 * 2000 * 9.81 * 4) +
                  0.0025 * mud * mud / std::pow(2, 4.0 / 3),
              0.6, 1e-4);
  const double snow = speed_of({Law::samosat});
  EXPECT_NEAR(0.22 * (1 + 0.222 / (0.222 + snow * snow / (9.81 * 1.6))) * 0.8 +
                  std::pow(snow / (std::log(40) / 0.43 + 4.13), 2) / (2 * 9.81),
              0.6, 1e-3);
}

TEST_P(LongShallowTest, StopsAndStaysStopped) {
  const flow::Terrain slope =
      make_terrain(50, 30, 2, [](double x, double) { return 0.004 * std::pow(std::max(70 - x, 0.0), 2); });
  flow::DebrisOptions options;
  options.release =
      cells_of(slope, [](double x, double y) { return std::hypot(x - 15, y - 30) < 9 ? 2 : 0; });
  options.friction = {Law::coulomb, 0.35};
  options.stop_energy = 0;
  const flow::DebrisResult first = debris(context(), slope, options);
  EXPECT_TRUE(first.has_stopped);
  EXPECT_LT(first.time, 100);
  EXPECT_NEAR(first.volume_final, first.volume_initial, 1e-9);
  options.release = first.deposit;
  const flow::DebrisResult second = debris(context(), slope, options);
  EXPECT_EQ(second.max_speed, 0);
  EXPECT_LT(distance(second.deposit, first.deposit), 1e-14);
}

TEST_P(LongShallowTest, ResumesWithTheSameBytes) {
  const TemporaryDirectory folder;
  const flow::Terrain terrain = hills(0, 40);
  for (const auto& [name, until, resumes] : {std::tuple("broken", 1.0, false),
                                             {"broken", 1.4, true},
                                             {"broken", 3.0, true},
                                             {"whole", 3.0, false}}) {
    flow::FloodOptions water = busy_flood(terrain, until);
    water.run = {folder / name / "flood", resumes};
    flood(context(), terrain, water);
    flow::DebrisOptions snow = busy_slide(terrain, until);
    snow.run = {folder / name / "debris", resumes};
    debris(context(), terrain, snow);
  }
  int count = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(folder / "whole")) {
    if (file.is_regular_file()) {
      EXPECT_TRUE(read_file(file) == read_file(folder / "broken" / relative(file, folder / "whole"))) << file;
      ++count;
    }
  }
  EXPECT_EQ(count, 27);
}

TEST(Release, CoversCellsByTheirSharesAndLeavesHoles) {
  const flow::Terrain terrain = make_terrain(10, 10, 1, [](double, double) { return 0; });
  std::vector<std::string> notes;
  const auto thickness = [&](const std::string& geometry, std::optional<double> given) {
    const std::string text =
        R"({"type": "Feature", "properties": {"Thickness": "2"}, "geometry": )" + geometry + "}";
    return thickness_of(terrain, flow::read_geojson(io::Input::from_memory("r.json", text)), given, "r.json",
                        notes);
  };
  const std::string ring =
      R"({"type": "MultiPolygon", "coordinates": [[[[1.5,1],[9,1],[9,9],[1.5,9]], [[4,4],[6,4],[6,6],[4,6]]]]})";
  const std::vector<double> cells = thickness(ring, {});
  EXPECT_EQ(std::reduce(cells.begin(), cells.end()), 2 * (7.5 * 8 - 4));
  EXPECT_THAT(std::span(cells).subspan(50, 5), testing::ElementsAre(0, 1, 2, 2, 0));
  EXPECT_EQ(thickness(ring, 3)[52], 3);
  EXPECT_TRUE(notes.empty());
  EXPECT_THAT(complaint_of([&] {
                thickness(R"({"type": "Polygon", "coordinates": [[[11,47],[12,47],[12,48]]]})", {});
              }),
              HasSubstr("reference system"));
  EXPECT_THAT(complaint_of([&] { thickness(R"({"type": "Point", "coordinates": [1, 1]})", {}); }),
              HasSubstr("r.json: it has a 'Point'"));
  EXPECT_THAT(complaint_of([&] { thickness("[", {}); }), HasSubstr("not GeoJSON"));
}

TEST(Flood, RefusesWhatMakesNoSense) {
  Context context({.device = Device::cpu()});
  const auto complaint = [&](const std::function<void(flow::Terrain&, flow::FloodOptions&)>& change) {
    flow::Terrain terrain = hills();
    flow::FloodOptions options{{.until = 1}};
    change(terrain, options);
    return complaint_of<Error>([&] { flood(context, terrain, options); });
  };
  EXPECT_THAT(complaint([](auto&, auto& options) { options.rain = TimeSeries::constant(1); }),
              HasSubstr("edges must be said"));
  EXPECT_THAT(complaint([](auto&, auto& options) { options.gauges = {{"g", 200, 12}}; }),
              HasSubstr("without data"));
  EXPECT_THAT(complaint([](auto&, auto& options) { options.inflows = {{-1, 1, TimeSeries::constant(1)}}; }),
              HasSubstr("outside the terrain"));
  EXPECT_THAT(
      complaint([](auto& terrain, auto& options) { options.manning.cells.assign(terrain.bed.size(), NAN); }),
      HasSubstr("missing at (1, 25)"));
  EXPECT_THAT(
      complaint([](auto& terrain, auto&) { terrain.layout.cell_width = terrain.layout.cell_height = 1e-4; }),
      HasSubstr("look like degrees"));
  EXPECT_THAT(
      complaint([](auto& terrain, auto&) { terrain.layout.crs.keys = {1, 1, 0, 1, 3076, 0, 1, 9003}; }),
      HasSubstr("feet"));
  EXPECT_THAT(complaint([](auto& terrain, auto&) {
                terrain.layout.crs.wkt = R"(PROJCS["a",UNIT["Foot_US",0.3048]])";
              }),
              HasSubstr("feet"));
  EXPECT_THAT(complaint([](auto& terrain, auto&) {
                terrain.layout.crs = io::Crs::from_epsg("3857", false);
                terrain.layout.north = 8.4e6;
              }),
              HasSubstr("2 times those on the ground"));
  EXPECT_THAT(complaint([](auto& terrain, auto& options) {
                std::fill_n(terrain.bed.begin(), terrain.layout.width, NAN);
                options.openings = {{Opening::Side::north, Opening::Kind::free}};
              }),
              HasSubstr("no free edge has a cell"));
  EXPECT_THAT(complaint([](auto& terrain, auto&) { terrain.bed[0] = -3e38; }),
              HasSubstr("stands for no data"));
  EXPECT_THAT(complaint([](auto& terrain, auto& options) {
                options.depth.resize(terrain.bed.size());
                options.depth[122] = 1e9;
              }),
              HasSubstr("blew up at t = 0 s around (3, 23)"));
}

}  // namespace
}  // namespace headrace::test
