#include "core/core.hpp"

namespace headrace::python {

void bind_core(nanobind::module_& module) {
  bind_devices(module);
  bind_primitives(module);
}

}  // namespace headrace::python
