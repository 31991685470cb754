#include <fmt/core.h>

#include <span>

#include "flow/known.hpp"
#include "flow/support.hpp"
#include "support/files.hpp"

namespace headrace::test {
namespace {

using testing::HasSubstr;

constexpr std::array<CaseSolver, 2> solvers{flow::lbm, flow::incompressible};

flow::Case case_of(const std::string& text, const std::vector<std::string>& settings = {}) {
  return flow::parse_case(text, "case.toml", settings);
}

/// Between them they have every kind of side on every axis, with obstacles across the cuts. Their lengths
/// have the factors 2, 3, 5, 7 and 11.
std::vector<flow::Case> mixed_cases() {
  const std::string common =
      "fluid.viscosity = 0.3\ntime = {end = 1.2, ramp = 0.5}\nreference = {speed = 1, length = 4}\n";
  const std::string flat = common + R"(domain.size = [35, 12]
      grid.cells = [35, 12]
      output = {every = 0.4, average_from = 0.4, probes = [[3, 4], [34.9, 0]]}
      obstacle = [{shape = "circle", center = [9.2, 5.7], radius = 2.2}]
      )";
  const std::string deep = common + R"(domain.size = [11, 6, 9]
      grid.cells = [11, 6, 9]
      output = {every = 0.4, average_from = 0.4, probes = [[3, 4, 8.8]]}
      obstacle = [{shape = "sphere", center = [5.2, 3.1, 4.4], radius = 1.9}]
      )";
  return {
      case_of(
          flat +
          R"(boundary = {left = {type = "inlet", velocity = [1, 0], profile = "parabolic"}, right = "outlet", top = "slip"})"),
      case_of(
          flat +
          R"(boundary = {left = "periodic", right = "periodic", top = {type = "inlet", velocity = [0.2, -1]}, bottom = "outlet"})"),
      case_of(flat + R"(boundary = {left.velocity = [0, 1], top = "periodic", bottom = "periodic"})",
              {"fluid.acceleration=[0,0.1]", "lbm.smagorinsky=0.2"}),
      case_of(deep + R"(boundary = {top.velocity = [1, 0, 0.3], front = "slip"})", {"lbm.collision=bgk"}),
      case_of(
          deep +
          R"(boundary = {bottom = {type = "inlet", velocity = [0, 1, 0]}, top = "outlet", back = "periodic", front = "periodic"})"),
      case_of(
          flat +
              R"(boundary = {left = {type = "inlet", velocity = [1, 0]}, right = "outlet", top = "outlet"})",
          {"fluid.acceleration=[0,-0.1]", "obstacle.1.center=[9.2,0.7]"})};
}

double difference(const flow::CaseResult& one, const flow::CaseResult& other) {
  double most = std::max({distance(one.fields.pressure, other.fields.pressure),
                          distance(one.means.pressure, other.means.pressure),
                          distance(one.history.values, other.history.values)});
  for (std::size_t axis = 0; axis < one.fields.velocity.size(); ++axis) {
    most = std::max(most, distance(one.fields.velocity[axis], other.fields.velocity[axis]));
  }
  return one.max_speed > 0.1 ? most : HUGE_VAL;
}

using CaseTest = BackendTest;
HEADRACE_TEST_ON_ALL_BACKENDS(CaseTest);

TEST_P(CaseTest, AgreesWithTheCpuOnAnyNumberOfRanks) {
  Context cpu({.device = Device::cpu(), .threads = 1});
  for (int number = 0; const flow::Case& problem : mixed_cases()) {
    for (const CaseSolver solve : solvers) {
      const flow::CaseResult expected = solve(cpu, problem, {Precision::full});
      EXPECT_LT(difference(solve(context(), problem, {Precision::mixed}), expected), 2e-3) << number;
      for (int count = emulated() ? 2 + number % 2 : 1; count <= 3; count += emulated() ? 2 : 1) {
        ThreadRanks ranks = ranks_of(count, context_options());
        EXPECT_LT(difference(solve(ranks.context(), problem, {Precision::full}), expected), 1e-11)
            << number << " on " << count;
      }
      EXPECT_LT(expected.divergence.value_or(0), 1e-13);
    }
    ++number;
  }
}

using LongCaseTest = BackendTest;
HEADRACE_TEST_ON(LongCaseTest, fast_backends());

TEST_P(LongCaseTest, ResumesWithTheSameBytes) {
  for (flow::Case problem : mixed_cases()) {
    for (const CaseSolver solve : solvers) {
      const TemporaryDirectory folder;
      problem.output.fields_every = 0.8;
      problem.end = 0.7;
      solve(context(), problem, {.run = {folder / "broken"}});
      problem.end = 1.7;
      solve(context(), problem, {.run = {folder / "broken", true}});
      solve(context(), problem, {.run = {folder / "whole"}});
      solve(context(), problem, {.run = {folder / "whole", true}});
      for (const char* const name : {"fields.vti", "history.csv", "fields.pvd", "fields_0002.vti"}) {
        EXPECT_TRUE(read_file(folder / "broken" / name) == read_file(folder / "whole" / name)) << name;
      }
    }
  }
}

TEST_P(LongCaseTest, ConvergesInSecondOrder) {
  for (const CaseSolver solve : solvers) {
    const double coarse = taylor_green_error(context(), solve, 16);
    const double fine = taylor_green_error(context(), solve, 48);
    EXPECT_GT(std::log(coarse / fine) / std::log(3), 1.8) << coarse << ' ' << fine;
    EXPECT_LT(fine, 0.01);
  }
}

TEST_P(LongCaseTest, GivesGhiasCavity) {
  const std::filesystem::path table = data_path("flow/cavity/ghia_re100.csv");
  HEADRACE_NEED_DATA(table);
  const flow::Case cavity = flow::read_case(source_path("examples/flow/cavity.toml"),
                                            {"grid.cells=32,32", "fluid.viscosity=0.01", "time.end=15"});
  for (const CaseSolver solve : solvers) {
    EXPECT_LT(cavity_error(context(), solve, cavity, table), 0.012);
  }
}

TEST_P(LongCaseTest, GivesTheSteadyCylindersDrag) {
  const flow::Case cylinder =
      flow::read_case(source_path("examples/flow/cylinder.toml"),
                      {"grid.cells=[120,41]", "domain.size=[1.2,0.41]", "boundary.left.velocity=[0.3,0]",
                       "reference.speed=0.2", "time.end=6", "output.every=1"});
  for (const CaseSolver solve : solvers) {
    EXPECT_NEAR(*solve(context(), cylinder, {}).loads.at(0).drag, 5.5795, 0.12);
  }
}

flow::Case channel(const std::string& more, const std::vector<std::string>& settings = {}) {
  return case_of(R"(domain.size = [3, 1]
      grid.cells = [60, 20]
      fluid.viscosity = 0.02
      time = {end = 6, ramp = 2}
      boundary = {left = {type = "inlet", velocity = [1, 0], profile = "parabolic"}, right = "outlet"}
      )" + more,
                 settings);
}

TEST_P(LongCaseTest, KeepsAnInletsProfileAtALowViscosity) {
  const flow::CaseResult result = flow::lbm(context(), channel("", {"fluid.viscosity=0.003", "time.end=60"}),
                                            {.samples = {{0.175, 0.525, 0}, {1.5, 0.525, 0}}});
  EXPECT_THAT(result.samples.column("u"), testing::Each(testing::DoubleNear(0.9975, 0.01)));
}

TEST_P(LongCaseTest, LoadsOnlyTheWettedSurface) {
  const flow::Case step =
      channel(R"(obstacle = [{shape = "box", min = [2, 0], max = [3, 0.3]}])", {"lbm.speed=0.04"});
  const flow::Vector one = flow::lbm(context(), step).loads.at(0).force;
  const flow::Vector other = flow::incompressible(context(), step).loads.at(0).force;
  EXPECT_LT(other[1], 0);
  EXPECT_NEAR(other[0], one[0], 0.05);
  EXPECT_NEAR(other[1], one[1], 0.05);
}

TEST_P(LongCaseTest, DrivesAFlowFromOutletToOutlet) {
  const flow::Case pipe = case_of(R"(domain.size = [1, 1]
      grid.cells = [16, 16]
      fluid = {viscosity = 0.1, acceleration = [0.1, 0]}
      time.end = 30
      boundary = {left = "outlet", right = "outlet"})");
  EXPECT_NEAR(flow::incompressible(context(), pipe).max_speed, 0.125, 0.002);
}

TEST_P(LongCaseTest, DividesAFlowAmongOutletsByTheirResistance) {
  const flow::Case tee = case_of(R"(domain.size = [6, 2]
      grid.cells = [60, 20]
      fluid.viscosity = 0.1
      time = {end = 10, ramp = 2}
      boundary = {bottom = {type = "inlet", velocity = [0, 0.5]}, left = "outlet", right = "outlet"}
      obstacle = [{shape = "box", min = [-1, -1], max = [1.5, 1]}, {shape = "box", min = [2.5, -1], max = [7, 1]}])");
  const flow::CaseOptions options{.samples = {{0.2, 1.5, 0}, {5.8, 1.5, 0}}};
  const std::vector<double> speeds = flow::incompressible(context(), tee, options).samples.column("u");
  EXPECT_LT(speeds[0], -1.5 * speeds[1]);
  EXPECT_LT(distance(speeds, flow::lbm(context(), tee, options).samples.column("u")), 0.03);
}

TEST_P(LongCaseTest, KeepsAStreamUniformWhateverSidesMeet) {
  const std::string inlet = R"({type = "inlet", velocity = [1, 0]})";
  const std::string upward = R"({type = "inlet", velocity = [0, 1]})";
  const std::string outlet = "'outlet'";
  for (const auto& [left, right, bottom, top] : {std::array{inlet, outlet, inlet, inlet},
                                                 {inlet, outlet, outlet, outlet},
                                                 {"'slip'", "'slip'", upward, outlet},
                                                 {"'periodic'", "'periodic'", upward, outlet}}) {
    const std::string sides =
        fmt::format("left = {}\nright = {}\nbottom = {}\ntop = {}", left, right, bottom, top);
    const flow::Case stream = case_of(
        "domain.size = [2, 1]\ngrid.cells = [20, 10]\nfluid.viscosity = 0.02\ntime.end = 3\n[boundary]\n" +
            sides,
        {left == inlet ? "initial.velocity=[1,0]" : "initial.velocity=[0,1]"});
    for (const CaseSolver solve : solvers) {
      EXPECT_NEAR(solve(context(), stream, {}).max_speed, 1, 1e-4) << sides;
    }
  }
}

TEST_P(LongCaseTest, HasAHydrostaticOutlet) {
  const flow::Case heavy = channel("", {"fluid.acceleration=[0,-2]", "time.end=20"});
  for (const CaseSolver solve : solvers) {
    EXPECT_THAT(solve(context(), heavy, {.samples = {{2.9, 0.25, 0}, {2.9, 0.75, 0}}}).samples.column("u"),
                testing::Each(testing::DoubleNear(0.75, 0.01)));
  }
}

TEST(CaseFile, FindsInletsThatAreSealed) {
  Context context({.device = Device::cpu()});
  const auto boxes = [](const std::vector<std::array<double, 4>>& corners) {
    std::string text;
    for (const auto& [left, bottom, right, top] : corners) {
      text += fmt::format("[[obstacle]]\nshape = 'box'\nmin = [{}, {}]\nmax = [{}, {}]\n", left, bottom,
                          right, top);
    }
    return channel(text, {"time.end=0"});
  };
  for (const CaseSolver solve : solvers) {
    std::vector<std::string> warnings;
    const flow::CaseOptions options{
        .run = {.on_warning = [&](std::string_view text) { warnings.emplace_back(text); }}};
    EXPECT_THAT(complaint_of([&] { solve(context, boxes({{1, 0, 1.2, 1}}), options); }),
                HasSubstr("no way from the inlets"));
    // The way turns back on itself.
    solve(context, boxes({{0.5, 0.2, 2, 0.3}, {0.5, 0.3, 0.6, 0.5}, {1, 0.6, 2.5, 0.7}, {2.4, 0, 2.5, 0.6}}),
          options);
    EXPECT_THAT(warnings, testing::IsEmpty());
    solve(context, boxes({{0, 0.2, 1, 0.3}, {0.9, 0, 1, 0.2}}), options);
    EXPECT_THAT(warnings, testing::ElementsAre(HasSubstr("4 of the inlets' 18 cells")));
  }
}

TEST(CaseFile, JoinsTheBodiesOfASurfaceThatOverlap) {
  const auto add_cube = [](std::vector<double>& triangles, double low, double high, bool faces_in) {
    for (int face = 0; face < 12; ++face) {
      const bool is_turned = ((face % 2 == 0) == (face / 2 % 2 == 0)) != faces_in;
      for (const int corner : {0, is_turned ? 3 : 1 + face % 2, is_turned ? 1 + face % 2 : 3}) {
        std::array<double, 3> place{};
        place[face / 4] = face / 2 % 2 == 0 ? low : high;
        place[(face / 4 + 1) % 3] = corner % 2 == 0 ? low : high;
        place[(face / 4 + 2) % 3] = corner / 2 == 0 ? low : high;
        triangles.insert(triangles.end(), place.begin(), place.end());
      }
    }
  };
  const auto solid_cells = [&](double low, double high, bool faces_in) {
    Context context({.device = Device::cpu()});
    flow::Case problem =
        case_of("domain.size = [8, 8, 8]\ngrid.cells = [8, 8, 8]\nfluid.viscosity = 1\ntime.end = 0");
    flow::Obstacle& obstacle = problem.obstacles.emplace_back();
    obstacle.shape = flow::Obstacle::Shape::mesh;
    add_cube(obstacle.triangles, 1, 5, false);
    add_cube(obstacle.triangles, low, high, faces_in);
    return std::ranges::count(flow::lbm(context, problem).solid, 1);
  };
  EXPECT_EQ(solid_cells(3, 7, false), 64 + 64 - 8);
  EXPECT_EQ(solid_cells(2, 4, true), 64 - 8);
}

// A force drives the flow between a wall and a flat obstacle that lies within a cell. Each takes half of it.
TEST_P(LongCaseTest, PutsAWallWithinACell) {
  const flow::Case channel = case_of(R"(domain.size = [2, 3, 20]
      grid.cells = [2, 3, 20]
      fluid = {viscosity = 2, density = 5, acceleration = [0, 0.04, 0]}
      boundary = {left = "periodic", right = "periodic", bottom = "periodic", top = "periodic"}
      obstacle = [{shape = "box", min = [-1, -1, 17.3], max = [9, 9, 30]}]
      time.end = 140
      output.every = 20)");
  for (const CaseSolver solve : solvers) {
    const flow::CaseResult result =
        solve(context(), channel, {.samples = {{1, 1, 8}, {0, 3, 0}, {1, 1, 19}}});
    EXPECT_THAT(result.samples.column("v"),
                testing::ElementsAre(testing::DoubleNear(0.01 * 8 * 9.3, 0.005), 0, 0));
    EXPECT_NEAR(result.loads[0].force[1], 5 * 0.04 * 6 * 17.3 / 2, 0.45);
  }
}

TEST_P(LongCaseTest, LetsASoundWaveLeave) {
  flow::Case tube = case_of(R"(domain.size = [200, 2]
      grid.cells = [200, 2]
      fluid.viscosity = 0.02
      boundary = {right = "outlet", bottom = "periodic", top = "periodic"}
      reference.speed = 0.1
      time.end = 260
      output.every = 260)");
  tube.initial_field.resize(800);
  for (int cell = 0; cell < 400; ++cell) {
    tube.initial_field[cell] = 0.01 * std::exp(-std::pow((cell % 200 - 130) / 8.0, 2));
  }
  // The half that runs to the left is still on its way, and the other would be back at 120.
  const std::vector<double> velocity = flow::lbm(context(), tube).fields.velocity[0];
  const auto magnitude = [](double value) { return std::abs(value); };
  EXPECT_GT(std::abs(std::ranges::max(std::span(velocity).subspan(0, 50), {}, magnitude)), 0.004);
  EXPECT_LT(std::abs(std::ranges::max(std::span(velocity).subspan(60, 140), {}, magnitude)), 0.0003);
}

TEST_P(LongCaseTest, WarnsAndThenSaysWhereItBlewUp) {
  flow::Case cavity =
      flow::read_case(source_path("examples/flow/cavity.toml"),
                      {"grid.cells=24,24", "fluid.viscosity=1e-6", "time.end=20", "lbm.speed=0.2"});
  std::string warnings;
  const flow::CaseOptions options{.run = {.on_warning = [&](std::string_view text) { warnings += text; }}};
  EXPECT_THAT(complaint_of<flow::BlowUp>([&] { flow::lbm(context(), cavity, options); }),
              testing::ContainsRegex("between t = .* around \\(0\\."));
  EXPECT_THAT(warnings, testing::AllOf(HasSubstr("relaxation time"), HasSubstr("Mach number")));
  cavity.lbm = {.smagorinsky = 0.17};
  EXPECT_LT(flow::lbm(context(), cavity).max_speed, 1);
}

TEST(CaseFile, ReadsEveryShapeOfObstacleAlike) {
  const TemporaryDirectory folder;
  std::string stl = "solid\n";
  for (int face = 0; face < 12; ++face) {
    stl += "facet normal 0 0 0\nouter loop\n";
    for (const int corner : {0, 1 + face % 2, 3}) {
      std::array<int, 3> place{};
      place[face / 4] = face / 2 % 2;
      place[(face / 4 + 1) % 3] = corner % 2;
      place[(face / 4 + 2) % 3] = corner / 2;
      stl += fmt::format("vertex {} {} {}\n", place[0], place[1], place[2]);
    }
    stl += "endloop\nendfacet\n";
  }
  folder.write("cube.stl", stl + "endsolid\n");
  folder.write("open.stl", stl.substr(0, stl.rfind("facet normal")) + "endsolid\n");
  io::Output mask(folder / "mask.npy");
  const std::vector<float> cells{0, 0, 0, 0, 0, 0, 1, 0};
  flow::write_array(mask, {2, 2, 2}, view_of(cells));
  mask.commit();
  const auto solid_of = [&](const std::string& obstacle) {
    Context context({.device = Device::cpu()});
    const std::string text =
        "domain.size = [2, 2, 2]\ngrid.cells = [8, 8, 8]\nfluid.viscosity = 1\ntime.end = 0\n[[obstacle]]\n";
    return flow::lbm(context, flow::parse_case(text + obstacle, folder / "case.toml")).solid;
  };
  const std::vector<std::uint8_t> box = solid_of("shape = 'box'\nmin = [0, 1, 1]\nmax = [1, 2, 2]");
  EXPECT_EQ(std::ranges::count(box, 1), 64);
  EXPECT_EQ(solid_of("shape = 'stl'\nfile = 'cube.stl'\noffset = [0, 1, 1]"), box);
  EXPECT_EQ(solid_of("shape = 'mask'\nfile = 'mask.npy'"), box);
  EXPECT_EQ(
      std::ranges::count(solid_of("shape = 'cylinder'\naxis = 'y'\ncenter = [1, 7, 1]\nradius = 0.2"), 1),
      32);
  EXPECT_THAT(complaint_of([&] { solid_of("shape = 'stl'\nfile = 'open.stl'"); }), HasSubstr("3 edges"));
}

TEST(CaseFile, NamesItsMistakes) {
  const std::string text =
      "[domain]\nsize = [2, 1]\n[grid]\ncells = [8, 4]\n[time]\nend = 1\n[fluid]\nviscosity = 1\n";
  for (const auto& [added, words] : std::vector<std::pair<std::string, std::string>>{
           {"densty = 1", "case.toml:9: fluid.densty is not a key; did you mean 'fluid.density'?"},
           {"end = 1", "did you mean 'time.end'?"},
           {"density = 'air'", "must be a finite number"},
           {"density = -1", "fluid.density is -1"},
           {"density = ", "case.toml:9: it is not TOML"},
           {"acceleration = [1, 2, 3]", "must have 2 numbers"},
           {"[boundary.lfet]\ntype = 'wall'", "did you mean 'left'?"},
           {"[boundary]\nfront = 'wall'", "is not a key"},
           {"[boundary]\nleft = 'periodic'", "boundary.right must be too"},
           {"[boundary]\nleft = 'inlet'", "boundary.left.velocity is missing"},
           {"[boundary]\nleft.velocity = [1, 0]", "is an inlet"},
           {"[boundary]\nleft = {type = 'inlet', velocity = [1, 0]}", "no way out"},
           {"[obstacle]\nshape = 'box'", "[[obstacle]]"},
           {"[[obstacle]]\nshape = 'circle'\ncentre = [1, 1]", "did you mean 'center'?"},
           {"[output]\nprobes = [[3, 0]]", "outside the domain"}}) {
    EXPECT_THAT(complaint_of([&, added = added] { case_of(text + added); }), HasSubstr(words));
  }
  EXPECT_THAT(complaint_of([&] { case_of(text, {"grid.cell=[1,1]"}); }),
              HasSubstr("in the settings: grid.cell is not a key"));
  EXPECT_EQ(case_of(text, {"time.end=.5"}).end, 0.5);
  Context context;
  EXPECT_THAT(complaint_of([&] { flow::lbm(context, case_of(text, {"grid.cells=8,8"})); }),
              HasSubstr("square cells"));
  EXPECT_THAT(complaint_of<MemoryError>(
                  [&] { flow::incompressible(context, case_of(text, {"grid.cells=1e6,1e6"})); }),
              HasSubstr("GiB"));
}

}  // namespace
}  // namespace headrace::test
