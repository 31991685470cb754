#include "headrace/geometry/hull.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>
#include <set>
#include <utility>
#include <vector>

#include "geometry/clouds.hpp"
#include "geometry/predicates.hpp"
#include "geometry/reference.hpp"
#include "headrace/core/buffer.hpp"
#include "support/backends.hpp"

namespace headrace::geometry {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Coordinates = std::vector<double>;

#ifdef NDEBUG
constexpr int effort = 4;
#else
constexpr int effort = 1;
#endif

constexpr std::array<HullOptions, 4> all_options{{{true, HullAlgorithm::quickhull},
                                                  {false, HullAlgorithm::quickhull},
                                                  {true, HullAlgorithm::rounds},
                                                  {false, HullAlgorithm::rounds}}};

Coordinates flatten(const std::vector<Vector3>& points, int dimension = 3) {
  Coordinates coordinates;
  for (const Vector3& point : points) {
    for (int axis = 0; axis < dimension; ++axis) {
      coordinates.push_back(point[axis]);
    }
  }
  return coordinates;
}

auto contents(const Hull& hull) {
  return std::tie(hull.span, hull.vertices, hull.coordinates, hull.triangles, hull.volume, hull.area,
                  hull.perimeter);
}

/// Closed, turned outward, and with every point on or below every triangle.
void expect_surface(const Hull& hull, const std::vector<Vector3>& points) {
  ASSERT_EQ(hull.triangles.size(), 2 * hull.vertices.size() - 4);
  EXPECT_TRUE(std::ranges::is_sorted(hull.triangles));
  std::set<std::pair<int, int>> edges;
  for (const auto& [a, b, c] : hull.triangles) {
    edges.insert({{a, b}, {b, c}, {c, a}});
    int lowest = 0;
    for (const Vector3& point : points) {
      const int sign =
          side(points[hull.vertices.at(a)], points[hull.vertices.at(b)], points[hull.vertices.at(c)], point);
      ASSERT_LE(sign, 0);
      lowest = std::min(lowest, sign);
    }
    ASSERT_EQ(lowest, -1);
  }
  ASSERT_EQ(edges.size(), 3 * hull.triangles.size());
  for (const auto& [from, to] : edges) {
    ASSERT_TRUE(edges.contains({to, from}));
  }
}

struct Case {
  std::vector<Vector3> points;
  int dimension;
  reference::Hull expected;
};

/// Points of tiny grids, as they are or sheared, shifted and scaled so that rounding moves them off their
/// planes.
Case draw_case(int seed) {
  std::mt19937 random(seed);
  const int dimension = seed % 5 == 0 ? 2 : 3;
  const std::array sizes{1 + random() % 4, 2 + random() % 3, dimension == 2 ? 1 : 1 + random() % 4};
  constexpr std::array scales{1.0, 0.1, 0.1, 3e-310, 1e-120, 1e290};
  const double scale = scales.at(random() % scales.size());
  const double shear = std::array{0.0, 1.0, 0.3}.at(random() % 3);
  const double offset = random() % 3 == 0 ? 5.6e6 : 0;
  std::vector<Vector3> points(1 + random() % 20);
  for (Vector3& point : points) {
    const auto draw = [&](int axis) { return static_cast<double>(random() % sizes.at(axis)); };
    const Vector3 cell{draw(0), draw(1), draw(2)};
    point = Vector3{cell.x + shear * cell.y + offset, cell.y - offset, cell.z + shear * (cell.x - cell.y)} *
            Vector3{scale, scale, dimension == 2 ? 0 : scale};
  }
  return {points, dimension, reference::hull(points)};
}

const std::vector<Case>& small_cases() {
  static const std::vector<Case> cases = [] {
    std::vector<Case> drawn(60 * effort);
    std::ranges::generate(drawn, [seed = 0]() mutable { return draw_case(seed++); });
    return drawn;
  }();
  return cases;
}

class HullTest : public test::BackendTest {
 public:
  /// Expects the same of all options, and of one thread of the CPU.
  Hull hull_of(const Coordinates& coordinates, int dimension = 3) {
    const Points points{view_of(coordinates), dimension};
    Context serial({.device = Device::cpu(), .threads = 1});
    Hull expected = hull(serial, points);
    for (const HullOptions& options : all_options) {
      const Hull found = hull(context(), points, options);
      EXPECT_TRUE(contents(found) == contents(expected))
          << options.filter << static_cast<int>(options.algorithm);
      EXPECT_EQ(found.discarded, options.filter ? expected.discarded : 0);
      EXPECT_EQ(found.device, executor().device());
    }
    EXPECT_EQ(find_flaw(context().cpu(), points, expected), std::nullopt);
    return expected;
  }

  static int many() { return emulated() ? 600 : 12000 * effort; }
};
HEADRACE_TEST_ON_ALL_BACKENDS(HullTest);

TEST_P(HullTest, AgreesWithBruteForceOnGridsAndNearThem) {
  std::set<int> spans;
  for (std::size_t seed = 0; seed < small_cases().size() / (emulated() ? 4 : 1); ++seed) {
    SCOPED_TRACE(seed);
    const auto& [points, dimension, expected] = small_cases()[seed];
    Hull found = hull_of(flatten(points, dimension), dimension);
    spans.insert(found.span);
    ASSERT_EQ(found.span, expected.span);
    if (found.span == 3) {
      expect_surface(found, points);
    } else if (found.span == 2) {
      for (std::size_t corner = 2; dimension == 2 && corner < found.vertices.size(); ++corner) {
        ASSERT_EQ(turn(points[found.vertices[0]], points[found.vertices[corner - 1]],
                       points[found.vertices[corner]]),
                  1);
      }
      std::ranges::sort(found.vertices);
    }
    ASSERT_EQ(found.vertices, expected.vertices);
  }
  EXPECT_GE(spans.size(), 2);
}

TEST_P(HullTest, FindsTheCornersOfAShuffledLatticeWithRepeats) {
  const int size = emulated() ? 7 : 20;
  std::vector<Vector3> points;
  for (int index = 0; index < 2 * size * size * size; ++index) {
    const auto step = [&](int stride) { return static_cast<double>(index / stride % size); };
    points.push_back(
        {step(1) + step(size), step(size) - 2 * step(size * size) + 5e6, step(size * size) + step(1) * 3});
  }
  std::ranges::shuffle(points, std::mt19937(1));
  const Hull found = hull_of(flatten(points));
  ASSERT_EQ(found.vertices.size(), 8);
  EXPECT_EQ(found.volume, 5 * std::pow(size - 1, 3));
  expect_surface(found, points);
  for (const std::int64_t vertex : found.vertices) {
    EXPECT_EQ(std::ranges::find(points, points[vertex]) - points.begin(), vertex);
  }
}

TEST_P(HullTest, TakesAllOfASphereOnce) {
  Coordinates twice = random_cloud(Shape::sphere, many() / 4);
  const Coordinates once = twice;
  twice.insert(twice.end(), once.begin(), once.end());
  const Hull found = hull_of(twice);
  EXPECT_EQ(found.coordinates, once);
  EXPECT_EQ(found.vertices.back(), many() / 4 - 1);
  EXPECT_NEAR(found.area, 4 * std::numbers::pi, 800.0 / many());
  EXPECT_NEAR(found.volume, 4 * std::numbers::pi / 3, 800.0 / many());
}

TEST_P(HullTest, EnclosesCubesAndBalls) {
  for (const Shape shape : {Shape::cube, Shape::ball}) {
    const Coordinates coordinates = random_cloud(shape, emulated() ? 3000 : 3 * many());
    const Hull found = hull_of(coordinates);
    std::vector<Vector3> points;
    for (std::size_t index = 0; index < coordinates.size(); index += 3) {
      points.push_back({coordinates[index], coordinates[index + 1], coordinates[index + 2]});
    }
    EXPECT_GT(found.discarded, std::ssize(points) * 2 / 3);
    // The test of each point against each triangle is slow, and all backends are compared with one.
    if (emulated() || (GetParam().threads > 1 && shape == Shape::cube)) {
      expect_surface(found, points);
    }
  }
}

TEST_P(HullTest, TakesCylindersAndCurves) {
  const int sides = many() / 40;
  std::vector<Vector3> cylinder;
  std::vector<Vector3> curve;
  for (int step = 0; step < sides; ++step) {
    const double angle = 2 * std::numbers::pi * step / sides;
    for (const double height : {0.0, 0.5, 1.0}) {
      cylinder.push_back({std::cos(angle), std::sin(angle), height});
    }
    curve.push_back({1.0 * step, std::pow(step, 2), std::pow(step, 3)});
  }
  const Hull prism = hull_of(flatten(cylinder));
  EXPECT_EQ(prism.vertices.size(), 2 * sides);
  EXPECT_NEAR(prism.volume, sides * std::sin(2 * std::numbers::pi / sides) / 2, 1e-14);
  EXPECT_EQ(hull_of(flatten(curve)).vertices.size(), sides);
}

TEST_P(HullTest, GoesRoundPolygons) {
  const Hull square = hull_of({1, 1, 2, 2, 0, 2, 0, 0, 1, 0, 2, 0, 2, 2}, 2);
  EXPECT_THAT(square.vertices, ElementsAre(1, 2, 3, 5));
  EXPECT_EQ(std::tuple(square.area, square.perimeter, square.volume, square.triangles.size()),
            std::tuple(4, 8, 0, 0));

  const Hull circle = hull_of(random_cloud(Shape::sphere, 5000, 2), 2);
  EXPECT_GT(circle.vertices.size(), 4990);
  EXPECT_NEAR(circle.perimeter, 2 * std::numbers::pi, 1e-5);
  EXPECT_GT(hull_of(random_cloud(Shape::cube, many(), 2), 2).discarded, many() * 8 / 10);
}

TEST_P(HullTest, SaysHowFlatACloudIs) {
  const Hull wall = hull_of({0, 0, 0, 3, 4, 0, 3, 4, 1, 0, 0, 1, 1.5, 2, 0.5});
  EXPECT_THAT(wall.vertices, ElementsAre(0, 3, 2, 1));
  EXPECT_THAT(wall.triangles, ElementsAre(Hull::Triangle{0, 1, 2}, Hull::Triangle{0, 2, 3}));
  EXPECT_EQ(std::tuple(wall.span, wall.area, wall.perimeter, wall.volume), std::tuple(2, 5, 12, 0));

  const Hull line = hull_of({1, 2, 2, 3, 6, 6, 0, 0, 0, 3, 6, 6});
  EXPECT_THAT(line.vertices, ElementsAre(1, 2));
  EXPECT_EQ(std::tuple(line.span, line.area, line.perimeter), std::tuple(1, 0, 18));
  EXPECT_EQ(hull_of({1, 2, 3, 1, 2, 3}).span, 0);
}

TEST_P(HullTest, TakesTheWholeRangeOfDoubles) {
  constexpr double huge = std::numeric_limits<double>::max();
  constexpr double tiny = std::numeric_limits<double>::denorm_min();
  const std::vector<Vector3> points{{-huge, -huge, 0}, {huge, -huge, 0}, {0, huge, 0}, {0, 0, huge},
                                    {1, 1, 1},         {0, 0, -tiny},    {1, 1, 0}};
  const Hull found = hull_of(flatten(points));
  EXPECT_THAT(found.vertices, ElementsAre(0, 1, 2, 3, 5));
  expect_surface(found, points);
}

TEST_P(HullTest, TakesPointsThatAreOnTheGpu) {
  const Coordinates coordinates = random_cloud(Shape::ball, 500);
  const Buffer<double> resident(executor(), view_of(coordinates));
  const Points points{resident.view(), 3, on_gpu() ? Memory::gpu : Memory::host};
  const Hull expected = hull_of(coordinates);
  EXPECT_TRUE(contents(hull(context(), points)) == contents(expected));
  const std::vector<std::int64_t> offsets{0, 500};
  EXPECT_TRUE(contents(hulls(context(), points, view_of(offsets)).at(0)) == contents(expected));
}

TEST_P(HullTest, GivesEachOfManyCloudsItsOwnHull) {
  for (const int dimension : {2, 3}) {
    std::vector<Coordinates> clouds{random_cloud(Shape::cube, 50001, dimension)};
    for (const Case& drawn : small_cases()) {
      clouds.push_back(flatten(drawn.points, dimension));
    }
    Coordinates all;
    std::vector<std::int64_t> offsets{0};
    for (const Coordinates& cloud : clouds) {
      all.insert(all.end(), cloud.begin(), cloud.end());
      offsets.push_back(std::ssize(all) / dimension);
    }
    const std::vector<Hull> found = hulls(context(), {view_of(all), dimension}, view_of(offsets));
    ASSERT_EQ(found.size(), clouds.size());
    Context serial({.device = Device::cpu(), .threads = 1});
    for (std::size_t index = 0; index < clouds.size(); ++index) {
      ASSERT_TRUE(contents(found[index]) == contents(hull(serial, {view_of(clouds[index]), dimension})))
          << index;
    }
  }
}

TEST_P(HullTest, NamesWhatIsWrong) {
  const auto refuses = [](const char* words) { return ThrowsMessage<InputError>(HasSubstr(words)); };
  Coordinates coordinates = random_cloud(Shape::cube, 2000);
  const View<const double> all = view_of(coordinates);
  EXPECT_THAT([&] { hull(context(), {}); }, refuses("no points"));
  EXPECT_THAT([&] { hull(context(), {all, 4}); }, refuses("not 4"));
  EXPECT_THAT([&] { hull(context(), {all.subview(0, 7)}); }, refuses("7 coordinates"));
  const auto in_clouds = [&](const std::vector<std::int64_t>& offsets) {
    return [=, this] { hulls(context(), {all}, view_of(offsets)); };
  };
  EXPECT_THAT(in_clouds({0, 1999}), refuses("number of points, 2000"));
  EXPECT_THAT(in_clouds({0, 5, 5, 2000}), refuses("cloud 1 has no points"));
  for (const double bad :
       {std::numeric_limits<double>::quiet_NaN(), -std::numeric_limits<double>::infinity()}) {
    coordinates[3 * 1500 + 2] = coordinates[3 * 1999] = bad;
    EXPECT_THAT([&] { hull(context(), {all}); }, refuses("index 1500 has"));
    EXPECT_THAT(in_clouds({0, 1000, 2000}), refuses("index 500 of cloud 1"));
  }
}

}  // namespace
}  // namespace headrace::geometry
