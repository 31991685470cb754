#pragma once

#include <nanobind/nanobind.h>

namespace headrace::python {

void bind_devices(nanobind::module_& module);
void bind_primitives(nanobind::module_& module);

}  // namespace headrace::python
