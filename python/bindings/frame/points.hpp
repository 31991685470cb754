// Points, and the reference systems that come with them.
#pragma once

#include <nanobind/nanobind.h>

#include "frame/array.hpp"
#include "headrace/core/points.hpp"
#include "headrace/io/crs.hpp"

namespace headrace::python {

/// From a row of doubles for each.
Points points_of(const Array& array);

/// As plain values, which can be pickled.
nb::dict to_dict(const io::Crs& crs);
/// From that, or from None.
io::Crs crs_of(nb::handle given);

void bind_points(nb::module_& native);

}  // namespace headrace::python
