#pragma once

#include "frame/places.hpp"

namespace headrace::python {

void bind_rasters(nb::module_& module);

}  // namespace headrace::python
