#pragma once

#include <vector>

#include "geometry/hull/plane.hpp"
#include "headrace/core/cancellation.hpp"
#include "headrace/core/view.hpp"

namespace headrace::geometry {

/// The extreme ones of at least one site in the plane, counterclockwise, by Andrew's monotone chain. The
/// sites are in the order of `comes_first_in_plane`.
std::vector<Site> polygon_around(View<const Site> sorted, const Cancellation& cancellation);

}  // namespace headrace::geometry
