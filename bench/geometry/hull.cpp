// Hulls of random points that begin and end in the host's memory, beside Qhull's library on one thread.
#include "headrace/geometry/hull.hpp"

#include <fmt/core.h>
#include <libqhull_r/qhull_ra.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <memory>
#include <string>

#include "geometry/clouds.hpp"
#include "harness/benchmark.hpp"
#include "headrace/core/buffer.hpp"
#include "headrace/core/stopwatch.hpp"

namespace headrace::bench {
namespace {

using geometry::Shape;

struct Workload {
  std::string_view name;
  Shape shape;
  std::int64_t points;
};

constexpr std::array<Workload, 3> workloads{{{"cube", Shape::cube, 10'000'000},
                                             {"ball", Shape::ball, 10'000'000},
                                             {"sphere", Shape::sphere, 500'000}}};

struct QhullRun {
  double seconds;
  double volume;
};

/// With its defaults. Measuring and freeing are not timed.
QhullRun run_qhull(std::vector<double>& coordinates) {
  const auto state = std::make_unique<qhT>();
  std::string command = "qhull";
  qh_zero(state.get(), stderr);
  const Stopwatch stopwatch;
  const int status = qh_new_qhull(state.get(), 3, static_cast<int>(coordinates.size() / 3),
                                  coordinates.data(), 0, command.data(), nullptr, stderr);
  const double seconds = stopwatch.seconds();
  check_answer("Qhull's status", status, 0);
  qh_getarea(state.get(), state->facet_list);
  const QhullRun run{seconds, state->totvol};
  qh_freeqhull(state.get(), 0);
  std::array<int, 2> left{};
  qh_memfreeshort(state.get(), &left[0], &left[1]);
  return run;
}

void time_hull(Trial& trial, Context context, const Workload& workload) {
  std::vector<double> coordinates = random_cloud(workload.shape, workload.points);
  const Points points{view_of(coordinates)};
  QhullRun peer{};
  const double qhull =
      1e3 * trial.median([&] { return (peer = run_qhull(coordinates)).seconds; }, {1, false});
  geometry::Hull hull;
  const auto milliseconds = [&](const Points& given, bool filter) {
    const double seconds = trial.time([&] { hull = geometry::hull(context, given, {.filter = filter}); });
    check_answer("the volume", std::abs(hull.volume / peer.volume - 1) < 1e-10);
    return 1e3 * seconds;
  };
  const double unfiltered = milliseconds(points, false);
  trial.report({.name = "hull",
                .value = milliseconds(points, true),
                .unit = "ms",
                .lower_is_better = true,
                .peers = {{"Qhull", qhull}, {"without the filter", unfiltered}}});
  trial.report(
      {"discarded", 100.0 * static_cast<double>(hull.discarded) / static_cast<double>(points.size()), "%"});
  if (hull.device.needs_gpu()) {
    const Buffer<double> copy(context.gpu(), points.coordinates);
    const Points resident{copy.view(), 3, Memory::gpu};
    trial.report({.name = "points on the GPU",
                  .value = milliseconds(resident, true),
                  .unit = "ms",
                  .lower_is_better = true,
                  .peers = {{"without the filter", milliseconds(resident, false)}}});
  }
}

/// Time in proportion to the points, and memory within a limit that is.
void grow_tenfold(Trial& trial) {
  constexpr std::int64_t most_points = 100'000'000;
  constexpr std::int64_t bytes_a_point = 32;
  const Device device = trial.gpu().gpu().device();
  const std::vector<double> coordinates = random_cloud(Shape::cube, most_points);
  for (const std::int64_t count : {most_points / 10, most_points}) {
    Context context({.device = device, .max_memory = bytes_a_point * count});
    const double seconds = trial.time([&] {
      check_answer(
          "the volume",
          std::abs(geometry::hull(context, {view_of(coordinates).subview(0, 3 * count)}).volume - 8) < 0.01);
    });
    trial.report({fmt::format("{}M points within {} bytes each", count / 1'000'000, bytes_a_point),
                  1e3 * seconds, "ms", true});
  }
}

}  // namespace

std::vector<Benchmark> geometry_benchmarks() {
  std::vector<Benchmark> all;
  for (const Workload& workload : workloads) {
    const std::string summary =
        fmt::format("The hull of {} random points of a {}", workload.points, workload.name);
    all.push_back({fmt::format("geometry/hull/gpu/{}", workload.name), summary,
                   [&workload](Trial& trial) { time_hull(trial, trial.gpu(), workload); }});
    all.push_back({fmt::format("geometry/hull/one-thread/{}", workload.name), summary,
                   [&workload](Trial& trial) { time_hull(trial, trial.cpu(1), workload); }});
    all.push_back({fmt::format("geometry/hull/cpu/{}", workload.name), summary,
                   [&workload](Trial& trial) { time_hull(trial, trial.cpu(), workload); }});
  }
  all.push_back({"geometry/hull/gpu/growth", "From 10 to 100 million points in a cube", grow_tenfold});
  return all;
}

}  // namespace headrace::bench
