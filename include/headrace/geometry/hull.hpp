// The exact convex hull of points in the plane or in space.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "headrace/core/context.hpp"
#include "headrace/core/device.hpp"
#include "headrace/core/points.hpp"
#include "headrace/core/view.hpp"

namespace headrace::geometry {

/// How a hull in space is grown. All give the same result.
enum class HullAlgorithm : std::uint8_t {
  automatic,  ///< `rounds` on a GPU, and `quickhull` on the CPU.
  quickhull,  ///< One vertex after another, on the CPU.
  rounds,     ///< Many vertices at a time, on either device.
};

struct HullOptions {
  /// First discards the points that are surely inside the hull of a few extreme ones.
  bool filter = true;
  HullAlgorithm algorithm = HullAlgorithm::automatic;
};

/// It depends on the points alone: not on the device, the threads or the options.
struct Hull {
  /// Indices into `vertices`.
  using Triangle = std::array<std::int32_t, 3>;

  int dimension = 3;  ///< Of the points.
  /// Of the hull: 0 for a point, 1 for a segment, 2 for a polygon and 3 for a solid.
  int span = 0;

  /// The indices of the extreme points, and of equal points the first. Those of a polygon go round it from
  /// the lowest: counterclockwise in the plane, and in space as seen from above (from +y if it is upright, or
  /// else from +x). Others are in rising order.
  std::vector<std::int64_t> vertices;
  /// `dimension` for each vertex.
  std::vector<double> coordinates;
  /// In space only, and counterclockwise from outside. A polygon has those of one side. Each begins with its
  /// lowest vertex, they are in rising order, and a face of more corners is a fan from its lowest.
  std::vector<Triangle> triangles;

  double volume = 0;     ///< Of a solid.
  double area = 0;       ///< Of a solid's surface, or of a polygon.
  double perimeter = 0;  ///< Of a polygon, or twice the length of a segment.

  std::int64_t discarded = 0;  ///< By the filter.
  Device device = Device::cpu();
};

/// Throws InputError if there is no point or 2^31 of them, or if a coordinate is NaN or infinite.
Hull hull(Context& context, const Points& points, const HullOptions& options = {});

/// The hulls of many clouds, side by side on the CPU's threads. Cloud i has the points from `offsets[i]` to
/// `offsets[i + 1]`, and its vertices count from its own first point. The offsets are on the host. Only large
/// clouds are filtered, and only they go to the device that the context chooses.
std::vector<Hull> hulls(Context& context, const Points& points, View<const std::int64_t> offsets,
                        const HullOptions& options = {});

/// For each triangle, the one beyond each of its edges, or -1. Edge i goes from corner i to the next.
std::vector<Hull::Triangle> neighbours_of(CpuExecutor& cpu, const Hull& hull);

/// Verifies in exact arithmetic that this is the hull of points on the host: closed, turned outward, around
/// every point, and with extreme points alone. It shares only the predicates with `hull`. Returns what is
/// wrong, or nothing.
std::optional<std::string> find_flaw(CpuExecutor& cpu, const Points& points, const Hull& hull);

}  // namespace headrace::geometry
