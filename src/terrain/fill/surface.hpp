// From an elevation model to a surface, its filling, and back.
#pragma once

#include <cstdint>

#include "headrace/core/context.hpp"
#include "headrace/terrain/dem.hpp"
#include "headrace/terrain/fill.hpp"
#include "terrain/lattice.hpp"

namespace headrace::terrain {

/// A file of portable kernels instantiates it for one kind of executor.
template <class DeviceExecutor, class T>
struct SurfaceSteps {
  /// Copies the heights, and marks where water leaves. Returns the number of cells with data.
  static std::int64_t load(Context& context, DeviceExecutor& device, const Dem<T>& dem, Holes holes,
                           Surface<T> surface);
  static void fill(DeviceExecutor& device, Surface<T> surface);
  /// The same, and leaves NaN in all cells without data.
  static FillReport fill_and_measure(DeviceExecutor& device, Surface<T> surface, bool has_holes);
};

}  // namespace headrace::terrain
