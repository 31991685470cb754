// A raster's place is a dict in Python: its layout, and how its file held it.
#pragma once

#include <nanobind/nanobind.h>

#include "frame/array.hpp"
#include "headrace/io/raster.hpp"

namespace headrace::python {

nb::dict to_place(const io::RasterLayout& layout, const io::RasterStorage& storage);
/// Its size is that of the array.
io::RasterLayout layout_of(const nb::dict& place, const Array& cells);

/// Calls `step` with a zero of the array's type, which must be float or double.
template <class Step>
auto with_real_type(const Array& array, const Step& step) {
  return array.holds<float>() ? step(float{}) : step(double{});
}

}  // namespace headrace::python
