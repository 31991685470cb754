// From what was grown to the one form of a Hull, with its measures.
#pragma once

#include <vector>

#include "geometry/hull/surface.hpp"
#include "headrace/core/executor.hpp"
#include "headrace/geometry/hull.hpp"

namespace headrace::geometry {

Hull finish_solid(CpuExecutor& cpu, const Surface& surface);

/// For the corners of a polygon in their order, the ends of a segment, or a point.
Hull finish_flat(std::vector<Site> corners, int dimension);

/// Sets the volume, the area and the perimeter.
void measure(CpuExecutor& cpu, Hull& hull);

}  // namespace headrace::geometry
