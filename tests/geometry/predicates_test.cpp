#include "geometry/predicates.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <random>

#include "geometry/reference.hpp"

namespace headrace::geometry {
namespace {

TEST(Predicates, AgreeWithIntegersNearAPlaneAtAnyScale) {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> unit(-1, 1);
  std::map<int, int> signs;
  for (int round = 0; round < 6000; ++round) {
    constexpr std::array exponents{0, 0, 0, -1070, -540, -350, 350, 600, 1000};
    const auto scale = [&] { return std::ldexp(1.0, exponents.at(random() % exponents.size())); };
    const Vector3 scales{scale(), scale(), scale()};
    const double offset = round % 3 == 0 ? 1e6 : 0;
    // With few bits the fourth point is exactly in the plane, and else it is off by a rounding.
    const auto draw = [&] { return round % 2 == 0 ? std::round(unit(random) * 8) : unit(random); };
    const auto point = [&] { return Vector3{draw() + offset, draw(), draw() - offset} * scales; };
    const Vector3 a = point();
    const Vector3 b = point();
    const Vector3 c = point();
    const Vector3 in_plane = c - (a - b);
    const Vector3 in_line = b - (a - b);
    ASSERT_EQ(side(a, b, c, in_plane), reference::side(a, b, c, in_plane)) << round;
    ASSERT_EQ(turn(a, b, in_line), reference::turn(a, b, in_line)) << round;
    ASSERT_EQ(turn(a, b, c), reference::turn(a, b, c)) << round;
    const Vector3 anywhere = point();
    ASSERT_EQ(side(a, b, c, anywhere), reference::side(a, b, c, anywhere)) << round;
    ASSERT_EQ(exact_volume(a, b, c, anywhere).sign(), reference::side(a, b, c, anywhere)) << round;
    ++signs[side(a, b, c, in_plane)];
  }
  EXPECT_GT(std::min({signs[-1], signs[0], signs[1]}), 300);
}

TEST(Predicates, SeeTheLeastNumberBesideTheGreatest) {
  constexpr double huge = std::numeric_limits<double>::max();
  constexpr double tiny = std::numeric_limits<double>::denorm_min();
  const Vector3 a{-huge, -huge, -huge};
  const Vector3 b{huge, huge, -huge};
  const Vector3 c{huge, huge, huge};
  EXPECT_EQ(side(a, b, c, {tiny, 0, 1}), 1);
  EXPECT_EQ(side(a, b, c, {tiny, tiny, 1}), 0);
  EXPECT_EQ(side(a, b, c, {0, tiny, 1}), -1);
  EXPECT_EQ(turn(a, b, {0, tiny, 0}), 1);
  EXPECT_EQ(turn(a, b, {0, -tiny, 0}), -1);
}

TEST(Predicates, GiveValuesInWhichNearlyAllCancels) {
  const double step = std::ldexp(1.0, -30);
  const Vector3 a{1e6, 1e6, 1e6};
  const Vector3 b{1e6 + 1, 1e6 + 1, 1e6};
  const Vector3 c{1e6 + 2, 1e6 + 2 + step, 1e6};
  EXPECT_EQ(exact_area(a, b, c).value(), step);
  EXPECT_EQ(exact_area(b, a, c).value(), -step);
  EXPECT_EQ(exact_volume(a, b, c, {0.1, 0.2, 1e6 - 3}).value(), -3 * step);
}

}  // namespace
}  // namespace headrace::geometry
