// Many clouds. A thread takes a small one whole, and without the filter's passes.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "geometry/hull/filter.hpp"
#include "geometry/hull/finish.hpp"
#include "geometry/hull/job.hpp"
#include "geometry/hull/polygon.hpp"
#include "geometry/hull/sites.hpp"
#include "geometry/hull/surface.hpp"
#include "headrace/core/error.hpp"
#include "headrace/geometry/hull.hpp"
#include "headrace/kernel/portable.hpp"

namespace headrace::geometry {
namespace {

constexpr std::int64_t largest_small_cloud = 50000;

void check_offsets(View<const std::int64_t> offsets, std::int64_t points) {
  if (offsets.empty() || offsets[0] != 0 || offsets[offsets.size() - 1] != points) {
    throw InputError(fmt::format("the clouds' offsets must go from 0 to the number of points, {}", points));
  }
  for (std::int64_t cloud = 0; cloud + 1 < offsets.size(); ++cloud) {
    if (offsets[cloud + 1] <= offsets[cloud]) {
      throw InputError(fmt::format("cloud {} has no points: its offsets are {} and {}", cloud, offsets[cloud],
                                   offsets[cloud + 1]));
    }
  }
}

std::vector<Site> polygon_of(std::vector<Site> sites, const Cancellation& cancellation) {
  std::ranges::sort(sites, comes_first_in_plane);
  return polygon_around(view_of(sites), cancellation);
}

Hull unmeasured_hull(CpuExecutor& cpu, const Cloud& cloud, const Bounds& bounds) {
  std::vector<Site> sites(cloud.size);
  gather_sites(cpu, cloud, {}, view_of(sites));
  if (cloud.dimension == 2) {
    return finish_flat(polygon_of(std::move(sites), cpu.cancellation()), 2);
  }
  const Frame frame = frame_around(bounds);
  const Simplex simplex = find_simplex(frame, view_of(sites));
  if (simplex.span == 3) {
    return finish_solid(cpu, quickhull(frame, simplex.surface(), view_of(sites), cpu.cancellation()));
  }
  if (simplex.span < 2) {
    return finish_flat({simplex.corners.begin(), simplex.corners.begin() + simplex.span + 1}, 3);
  }
  const auto [first_axis, second_axis] = shadow_axes(simplex);
  for (Site& site : sites) {
    site.at = {site.at[first_axis], site.at[second_axis], 0};
  }
  std::vector<Site> corners = polygon_of(std::move(sites), cpu.cancellation());
  for (Site& corner : corners) {
    corner.at = cloud[corner.index];
  }
  return finish_flat(std::move(corners), 3);
}

}  // namespace

std::vector<Hull> hulls(Context& context, const Points& points, View<const std::int64_t> offsets,
                        const HullOptions& options) {
  validate(points);
  check_offsets(offsets, points.size());
  CpuExecutor& cpu = context.cpu();
  choose(context, points.memory, {});
  HostArray on_host(context, points.coordinates, points.memory);
  const View<const double> coordinates = on_host.fetched();
  const auto cloud_at = [&](std::int64_t index) {
    return Cloud{coordinates.data() + offsets[index] * points.dimension, offsets[index + 1] - offsets[index],
                 points.dimension};
  };

  const Cloud all{coordinates.data(), points.size(), points.dimension};
  if (const std::int64_t bad = all.size > 0 ? survey(cpu, all).first_not_finite : 0; bad < all.size) {
    const std::int64_t cloud = std::ranges::upper_bound(offsets, bad) - offsets.begin() - 1;
    throw InputError(fmt::format("the point at index {} of cloud {} has a coordinate that is NaN or infinite",
                                 bad - offsets[cloud], cloud));
  }

  std::vector<Hull> results(offsets.size() - 1);
  const auto take_if_small = [&](std::int64_t index) {
    if (const Cloud cloud = cloud_at(index); cloud.size <= largest_small_cloud) {
      results[index] = unmeasured_hull(cpu, cloud, survey(cpu, cloud).bounds);
      measure(cpu, results[index]);
    }
  };
  kernel::for_each(cpu, std::ssize(results), take_if_small, 1);
  for (std::int64_t index = 0; index < std::ssize(results); ++index) {
    if (const Cloud cloud = cloud_at(index); cloud.size > largest_small_cloud) {
      results[index] =
          hull(context, {{cloud.coordinates, cloud.size * cloud.dimension}, cloud.dimension}, options);
    }
  }
  return results;
}

}  // namespace headrace::geometry
