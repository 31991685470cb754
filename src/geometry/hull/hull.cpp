#include "headrace/geometry/hull.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "geometry/hull/filter.hpp"
#include "geometry/hull/finish.hpp"
#include "geometry/hull/job.hpp"
#include "geometry/hull/polygon.hpp"
#include "geometry/hull/sites.hpp"
#include "geometry/hull/surface.hpp"
#include "headrace/core/buffer.hpp"
#include "headrace/core/compact.hpp"
#include "headrace/core/error.hpp"
#include "headrace/kernel/dispatch.hpp"

namespace headrace::geometry {
namespace {

/// One cloud on its executor.
class HullJob {
 public:
  HullJob(Context& context, Executor& executor, const Cloud& cloud, const HullOptions& options)
      : context_(&context), executor_(&executor), cloud_(cloud), options_(options), frame_(survey_cloud()) {}

  Hull run() {
    Hull hull = cloud_.dimension == 2 ? finish_flat(polygon(), 2) : in_space();
    measure(context_->cpu(), hull);
    hull.discarded = discarded_;
    hull.device = executor_->device();
    return hull;
  }

 private:
  template <class Step>
  auto on_device(const Step& step) const {
    return kernel::dispatch(*executor_, step);
  }

  Frame survey_cloud() const {
    const Survey found = on_device([&](auto& device) { return survey(device, cloud_); });
    if (found.first_not_finite < cloud_.size) {
      throw InputError(fmt::format("the point at index {} has a coordinate that is NaN or infinite",
                                   found.first_not_finite));
    }
    return frame_around(found.bounds);
  }

  std::vector<Site> polygon() {
    std::vector<Site> corners = extreme_sites();
    std::ranges::sort(corners, comes_first_in_plane);
    corners = polygon_around(view_of(corners), cancellation());
    FilterPlanes planes;
    for (std::size_t corner = 0; corners.size() > 2 && corner < corners.size(); ++corner) {
      planes.planes[planes.count++] =
          upright_plane(frame_, corners[corner].at, corners[(corner + 1) % corners.size()].at);
    }
    Buffer<Site> sites = survivors(planes);
    on_device([&](auto& device) { sort_in_plane(device, sites.view()); });
    return on_host(sites, [&](View<const Site> sorted) { return polygon_around(sorted, cancellation()); });
  }

  Hull in_space() {
    const std::vector<Site> extremes = extreme_sites();
    Simplex simplex = find_simplex(frame_, view_of(extremes));
    if (simplex.span == 3 && options_.filter) {
      const Surface inner = quickhull(frame_, simplex.surface(), view_of(extremes), cancellation());
      FilterPlanes planes;
      for (const Triangle& triangle : inner.triangles) {
        planes.planes[planes.count++] = make_facet(frame_, inner.vertices.data(), triangle).plane;
      }
      return solid(inner, survivors(planes));
    }
    const Buffer<Site> sites = survivors({});
    if (simplex.span < 3) {
      simplex = on_host(sites, [&](View<const Site> all) { return find_simplex(frame_, all); });
    }
    if (simplex.span == 3) {
      return solid(simplex.surface(), sites);
    }
    return on_host(sites, [&](View<const Site> all) { return flat(simplex, all); });
  }

  Hull solid(const Surface& start, const Buffer<Site>& sites) {
    std::optional<Surface> surface;
    if (options_.algorithm == HullAlgorithm::rounds ||
        (options_.algorithm == HullAlgorithm::automatic && executor_->on_gpu())) {
      surface = grow_in_rounds(*context_, *executor_, frame_, start, sites.view());
    }
    if (!surface) {
      surface = on_host(sites, [&](View<const Site> all) {
        return quickhull_in_parts(context_->cpu(), frame_, start, all);
      });
    }
    return finish_solid(context_->cpu(), *surface);
  }

  /// A flat cloud has the corners of its shadow.
  Hull flat(const Simplex& simplex, View<const Site> sites) {
    if (simplex.span < 2) {
      return finish_flat({simplex.corners.begin(), simplex.corners.begin() + simplex.span + 1}, 3);
    }
    const auto [first_axis, second_axis] = shadow_axes(simplex);
    std::vector<double> coordinates;
    coordinates.reserve(2 * sites.size());
    for (const Site& site : sites) {
      coordinates.insert(coordinates.end(), {site.at[first_axis], site.at[second_axis]});
    }
    const InputArray<double> shadow(*context_, *executor_, view_of(coordinates), Memory::host);
    HullJob in_plane(*context_, *executor_, {shadow.view().data(), sites.size(), 2}, options_);
    std::vector<Site> corners = in_plane.polygon();
    discarded_ = in_plane.discarded_;
    for (Site& corner : corners) {
      corner = sites[corner.index];
    }
    return finish_flat(std::move(corners), 3);
  }

  /// In the order of their indices.
  std::vector<Site> extreme_sites() const {
    Extremes extremes = on_device([&](auto& device) { return find_extremes(device, cloud_, frame_); });
    std::ranges::sort(extremes);
    const Buffer<std::int64_t> indices(*executor_, view_of(extremes));
    return gather(indices.view(), indices.size()).download();
  }

  /// All points, if there are no planes or they have overflowed.
  Buffer<Site> survivors(const FilterPlanes& planes) {
    context_->checkpoint("filter", 0);
    const auto is_finite = [](const Plane& plane) { return std::isfinite(plane.doubt); };
    if (!options_.filter || planes.count == 0 ||
        !std::all_of(planes.planes, planes.planes + planes.count, is_finite)) {
      return gather({}, cloud_.size);
    }
    Buffer<std::uint8_t> flags(*executor_, cloud_.size);
    on_device([&](auto& device) { flag_survivors(device, cloud_, frame_, planes, flags.view()); });
    const Buffer<std::int64_t> indices = compact_indices(*executor_, flags.view());
    discarded_ = cloud_.size - indices.size();
    return gather(indices.view(), indices.size());
  }

  Buffer<Site> gather(View<const std::int64_t> indices, std::int64_t count) const {
    Buffer<Site> sites(*executor_, count);
    on_device([&](auto& device) { gather_sites(device, cloud_, indices, sites.view()); });
    return sites;
  }

  template <class Step>
  std::invoke_result_t<Step, View<const Site>> on_host(const Buffer<Site>& sites, const Step& step) const {
    if (!executor_->on_gpu()) {
      return step(sites.view());
    }
    Buffer<Site> copy(context_->cpu(), sites.size());
    download_bytes(*context_, *executor_, bytes_of(copy.view()), bytes_of(sites.view()));
    return step(copy.view());
  }

  const Cancellation& cancellation() const { return context_->options().cancellation; }

  Context* context_;
  Executor* executor_;
  Cloud cloud_;
  HullOptions options_;
  Frame frame_;
  std::int64_t discarded_ = 0;
};

/// For points in a ball. A hollow cloud takes thirty times as long on the CPU, which cannot be known
/// beforehand.
Cost cost_of(std::int64_t points) {
  const auto count = static_cast<double>(points);
  return {.cpu_thread_seconds = 5e-8 * count, .gpu_seconds = 0.01 + 1e-9 * count};
}

}  // namespace

void validate(const Points& points) {
  if (points.dimension != 2 && points.dimension != 3) {
    throw InputError(fmt::format("points must have 2 or 3 dimensions, not {}", points.dimension));
  }
  if (points.coordinates.size() % points.dimension != 0) {
    throw InputError(fmt::format("{} coordinates are not those of whole points in {} dimensions",
                                 points.coordinates.size(), points.dimension));
  }
}

Hull hull(Context& context, const Points& points, const HullOptions& options) {
  validate(points);
  if (points.size() == 0) {
    throw InputError("there are no points");
  }
  if (points.size() > std::numeric_limits<std::int32_t>::max()) {
    throw InputError(fmt::format("a hull takes fewer than 2^31 points, and there are {}", points.size()));
  }
  Executor& executor = choose(context, points.memory, cost_of(points.size()));
  const InputArray<double> coordinates(context, executor, points.coordinates, points.memory);
  return HullJob(context, executor, {coordinates.view().data(), points.size(), points.dimension}, options)
      .run();
}

}  // namespace headrace::geometry
