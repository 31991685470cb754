// The lowest surface at or above an elevation model from which every cell drains, over eight neighbours.
#pragma once

#include <cstdint>

#include "headrace/core/context.hpp"
#include "headrace/core/device.hpp"
#include "headrace/core/view.hpp"
#include "headrace/terrain/dem.hpp"

namespace headrace::terrain {

struct FillOptions {
  Holes holes = Holes::ignore;
};

struct FillReport {
  std::int64_t cells = 0;  ///< With data.
  std::int64_t cells_raised = 0;
  double total_raise = 0;
  double largest_raise = 0;
  /// On islands within holes that are no outlets. They keep their heights.
  std::int64_t cells_cut_off = 0;
  Device device = Device::cpu();
};

/// `filled` has the size of the heights, and may be the same memory. Every device gives the same bytes.
/// Throws InputError for an infinite height, or sizes that do not fit together.
template <Height T>
FillReport fill(Context& context, const Dem<T>& dem, View<T> filled, const FillOptions& options = {});

}  // namespace headrace::terrain
