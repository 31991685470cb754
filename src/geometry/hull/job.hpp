// What the driver of one cloud shares with that of many.
#pragma once

#include "headrace/geometry/hull.hpp"

namespace headrace::geometry {

/// Throws InputError unless the coordinates make whole points in 2 or 3 dimensions.
void validate(const Points& points);

}  // namespace headrace::geometry
