// A convex hull as it is grown, and the methods that grow one.
//
// Each takes, of the points outside a facet, the one that seems farthest. That need not be extreme in the
// end, so a surface may have vertices within its faces and edges. But of equal points each takes the first.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "geometry/hull/plane.hpp"
#include "headrace/core/context.hpp"
#include "headrace/core/executor.hpp"
#include "headrace/core/view.hpp"

namespace headrace::geometry {

/// Closed and convex, with no triangle of zero area and no vertex unused.
struct Surface {
  std::vector<Site> vertices;
  std::vector<Triangle> triangles;
};

/// As many affinely independent sites as there are.
struct Simplex {
  int span = 0;
  /// The first `span + 1`. Two are the ends of all sites, and the fourth is below the first three.
  std::array<Site, 4> corners{};

  /// For a span of 3.
  Surface surface() const;
};

/// Of at least one site. Equal sites must be in the order of their indices.
Simplex find_simplex(const Frame& frame, View<const Site> sites);

/// For a span of 2, the two axes on whose plane the shadow is not a line. The third is z if it can be, else
/// y.
std::array<int, 2> shadow_axes(const Simplex& simplex);

/// Barber, Dobkin and Huhdanpaa's method, on one thread. `start` is the hull of some points of the same
/// cloud.
Surface quickhull(const Frame& frame, const Surface& start, View<const Site> sites,
                  const Cancellation& cancellation);

/// The same, after the threads have each thinned out a part of the sites, if that pays.
Surface quickhull_in_parts(CpuExecutor& cpu, const Frame& frame, const Surface& start,
                           View<const Site> sites);

/// Many vertices a round. The sites are in the executor's memory. Nothing if the rounds make too little
/// headway.
std::optional<Surface> grow_in_rounds(Context& context, Executor& executor, const Frame& frame,
                                      const Surface& start, View<const Site> sites);

}  // namespace headrace::geometry
