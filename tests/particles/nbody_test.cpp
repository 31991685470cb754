#include "headrace/particles/nbody.hpp"

#include <numbers>

#include "headrace/core/buffer.hpp"
#include "particles/nbody/gravity.hpp"
#include "particles/reference.hpp"
#include "support/backends.hpp"

namespace headrace::particles {
namespace {

using NbodyTest = test::BackendTest;
HEADRACE_TEST_ON_ALL_BACKENDS(NbodyTest);

Vector reference_acceleration(const Bodies& bodies, std::int64_t body, double softening) {
  Vector sum;
  for (std::int64_t other = 0; other < bodies.size(); ++other) {
    const Vector to = bodies.positions[other] - bodies.positions[body];
    const double squared = square(to) + softening * softening;
    sum += (other == body ? 0 : bodies.masses[other] / (squared * std::sqrt(squared))) * to;
  }
  return sum;
}

double farthest(const Bodies& one, const Bodies& other) {
  double most = 0;
  for (std::int64_t body = 0; body < one.size(); ++body) {
    most = std::max(most, length(one.positions[body] - other.positions[body]));
  }
  return most;
}

Bodies eight() {
  return read_bodies(test::source_path("examples/particles/eight.csv"));
}

TEST_P(NbodyTest, TakesTheReferencesStepWithTestParticles) {
  for (const int count : {2, 33, 601}) {
    Bodies bodies = plummer(count, 1);
    for (int body = 0; body < count; ++body) {
      bodies.masses[body] *= body % 3;
      bodies.velocities[body] = {};
    }
    std::vector<Vector> expected(count);
    for (int body = 0; body < count; ++body) {
      expected[body] = 1e-9 * 3 * reference_acceleration(bodies, body, 0.05);
    }
    for (const Precision precision : {Precision::full, Precision::mixed}) {
      const NbodyResult result =
          nbody(context(), bodies,
                {.until = 1e-9, .gravity = 3, .softening = 0.05, .step = 1e-9, .precision = precision});
      EXPECT_LT(relative_error(result.bodies.velocities, expected),
                precision == Precision::full ? 1e-13 : 2e-6)
          << count;
    }
  }
}

TEST_P(NbodyTest, StepsABodyWhosePullsCancel) {
  Bodies ring = plummer(7, 1);
  ring.masses.assign(7, 1);
  ring.positions[0] = ring.velocities[0] = {};
  for (int body = 1; body < 7; ++body) {
    const double angle = body * std::numbers::pi / 3;
    ring.positions[body] = {std::cos(angle), std::sin(angle), 0};
    ring.velocities[body] = {-std::sin(angle), std::cos(angle), 0};
  }
  for (const Precision precision : {Precision::full, Precision::mixed}) {
    const NbodyResult result = nbody(context(), ring, {.until = 0.5, .precision = precision});
    EXPECT_NEAR(length(result.bodies.positions[1]), 0.76, 0.01);
    EXPECT_LT(result.energy_error, 1e-5);
    EXPECT_LT(result.steps, 5000);
  }
}

TEST_P(NbodyTest, ConvergesWithEachIntegratorsOrder) {
  const auto run = [&](const NbodyOptions& options) { return nbody(context(), eight(), options).bodies; };
  const Bodies exact = run({.until = 1.1, .accuracy = 0.01});
  EXPECT_NEAR(std::log2(farthest(run({.until = 1.1, .step = 0.04}), exact) /
                        farthest(run({.until = 1.1, .step = 0.02}), exact)),
              2, 0.1);
  EXPECT_NEAR(std::log2(farthest(run({.until = 1.1, .accuracy = 0.2}), exact) /
                        farthest(run({.until = 1.1, .accuracy = 0.05}), exact)) /
                  2,
              4, 0.5);
}

TEST_P(NbodyTest, GivesReboundsOrbits) {
  const std::filesystem::path folder = test::data_path("particles/nbody");
  HEADRACE_NEED_DATA(folder);
  if (emulated()) {
    GTEST_SKIP() << "it takes too many steps";
  }
  const NbodyResult three = nbody(context(), read_bodies(folder / "pythagorean.csv"), {.until = 10});
  EXPECT_NEAR(three.first_energy, -12.816666666666666, 1e-13);
  EXPECT_LT(farthest(three.bodies, read_bodies(folder / "pythagorean_t10.csv")), 1e-7);
  if (GetParam().name == test::backends().front().name) {
    const NbodyResult planets =
        nbody(context(), read_bodies(folder / "solar_system.csv"), {.until = 200 * std::numbers::pi});
    EXPECT_NEAR(planets.first_energy, -1.1228289871160141e-4, 1e-17);
    EXPECT_LT(farthest(planets.bodies, read_bodies(folder / "solar_system_t200pi.csv")), 1e-7);
    EXPECT_LT(planets.energy_error, 1e-11);
  }
}

TEST_P(NbodyTest, KeepsAClustersEnergyInAnyUnits) {
  Bodies bodies = plummer(emulated() ? 20 : 300, 2);
  for (std::int64_t body = 0; body < bodies.size(); ++body) {
    bodies.masses[body] *= 1e33;
    bodies.positions[body] = 1e17 * bodies.positions[body] + Vector{3e20, 0, 0};
    bodies.velocities[body] = 1e3 * bodies.velocities[body];
  }
  const NbodyResult result = nbody(
      context(), bodies, {.until = 2e13, .gravity = 1e-10, .softening = 1e15, .precision = Precision::mixed});
  EXPECT_NEAR(result.energy / 1e39, -0.25, emulated() ? 0.15 : 0.04);
  EXPECT_LT(result.energy_error, 1e-5);
  EXPECT_LT(result.steps, 3000);
}

TEST_P(NbodyTest, ExtendsARunWithTheBytesOfAnUnbrokenOne) {
  for (const std::optional<double> step : {std::optional(0.03), std::optional<double>()}) {
    const test::TemporaryDirectory scratch;
    const auto run = [&](const char* name, double until, bool resumes) {
      return nbody(context(), eight(),
                   {.until = until,
                    .step = step,
                    .accuracy = step ? std::nullopt : std::optional(0.1),
                    .snapshot_every = 0.25,
                    .run = {scratch / name, resumes}});
    };
    run("broken", 0.4, false);
    EXPECT_TRUE(run("broken", 1, true).bodies.positions == run("whole", 1, false).bodies.positions);
    for (const char* const name : {"energy.csv", "bodies_0002.csv", "bodies_0004.csv"}) {
      EXPECT_EQ(test::read_file(scratch / "broken" / name), test::read_file(scratch / "whole" / name));
    }
  }
}

TEST_P(NbodyTest, NamesBodiesThatMeet) {
  Bodies pair{{1, 1}, {{0, 0, 0}, {0, 0, 0}}, {{}, {}}, {"a", "b"}};
  EXPECT_THAT([&] { nbody(context(), pair, {}); },
              throws_with<InputError>("body 1 (a) is at the same place"));
  pair.positions[1].x = 1;
  EXPECT_THAT([&] { nbody(context(), pair, {.accuracy = 0.1}); },
              throws_with<NoResult>("collides with another at t = 0.785"));
  EXPECT_EQ(nbody(context(), {{1}, {{}}, {{2, 0, 0}}}, {.until = 3}).bodies.positions[0].x, 6);
}

#ifdef HEADRACE_WITH_CUDA
using MutualTest = test::BackendTest;
HEADRACE_TEST_ON_GPU_BACKENDS(MutualTest);

TEST_P(MutualTest, TakesEachPairOnce) {
  for (const int count : emulated() ? std::vector{4100} : std::vector{5, 4000, 4100, 16384}) {
    const Bodies bodies = plummer(count, 3);
    const int padded = (count / Sources<float>::padding + 1) * Sources<float>::padding;
    std::vector<float> values(4 * padded);
    for (int place = 0; place < 4 * count; ++place) {
      values[place % 4 * padded + place / 4] = static_cast<float>(
          place % 4 < 3 ? bodies.positions[place / 4][place % 4] : bodies.masses[place / 4]);
    }
    Buffer<float> sources(executor(), view_of(values));
    Buffer<Vector> sums(executor(), count);
    float* const first = sources.data();
    pull_mutually(context().gpu(),
                  {.bodies = {{first, first + padded, first + 2 * padded}, {}, first + 3 * padded},
                   .count = count,
                   .squared_softening = 1e-4F,
                   .accelerations = sums.data()});
    const std::vector<Vector> found = sums.download();
    for (int body = count - 1; body >= 0; body -= 37) {
      EXPECT_LT(relative_error({found[body]}, {reference_acceleration(bodies, body, 0.01)}), 3e-5)
          << body << " of " << count;
    }
  }
}
#endif

}  // namespace
}  // namespace headrace::particles
