#include "terrain/grid/index.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "headrace/core/error.hpp"
#include "headrace/core/sort.hpp"
#include "terrain/summarize.hpp"

namespace headrace::terrain {
namespace {

/// Among even points, a strip is then twice as tall as their spacing.
std::int64_t strip_size_for(const Extent& extent) {
  const double shape = (extent.x.greatest - extent.x.least) / (extent.y.greatest - extent.y.least);
  const double trusted = std::isnan(shape) ? 1 : std::clamp(shape, 1.0 / 64, 64.0);
  return std::llround(2 * std::sqrt(static_cast<double>(extent.x.count) * trusted)) + 8;
}

}  // namespace

Extent extent_of(kernel::ThisExecutor& device, View<const double> coordinates) {
  const std::int64_t bad = find_first(device, coordinates.size(), [=] HEADRACE_KERNEL(std::int64_t index) {
    return !std::isfinite(coordinates[index]);
  });
  if (bad >= 0) {
    throw InputError("the point at index " + std::to_string(bad / 3) +
                     " has a coordinate that is NaN or infinite");
  }
  const std::int64_t points = coordinates.size() / 3;
  return {
      summarize(device, points, [=] HEADRACE_KERNEL(std::int64_t point) { return coordinates[3 * point]; }),
      summarize(device, points,
                [=] HEADRACE_KERNEL(std::int64_t point) { return coordinates[3 * point + 1]; })};
}

IndexArrays build_index(kernel::ThisExecutor& device, View<const double> coordinates, const Extent& extent) {
  const std::int64_t points = coordinates.size() / 3;
  const std::int64_t strip_size = strip_size_for(extent);
  IndexArrays index{{device, points}, {device, points}, {device, ceil_div(points, strip_size)}, strip_size};
  Buffer<std::int32_t> order_list(device, points);
  Buffer<std::int64_t> offset_list(device, index.strips.size() + 1);
  const View<std::int32_t> order = order_list.view();
  const View<std::int64_t> offsets = offset_list.view();
  const View<Spot> spots = index.spots.view();
  const View<Strip> strips = index.strips.view();
  // The values' memory holds the keys first.
  const View<double> values = index.values.view();

  for_indices(device, points, [=] HEADRACE_KERNEL(std::int64_t point) {
    values[point] = coordinates[3 * point + 1];
    order[point] = static_cast<std::int32_t>(point);
  });
  sort_pairs(device, values, order, values, order);
  for_indices(device, strips.size(), [=] HEADRACE_KERNEL(std::int64_t strip) {
    const std::int64_t end = strip + 1 < strips.size() ? (strip + 1) * strip_size : points;
    strips[strip] = {values[strip * strip_size], values[end - 1]};
    offsets[strip + 1] = end;
    if (strip == 0) {
      offsets[0] = 0;
    }
  });

  for_indices(device, points, [=] HEADRACE_KERNEL(std::int64_t point) {
    values[point] = coordinates[3 * std::int64_t{order[point]}];
  });
  sort_pairs(device, values, order, values, order, {.segments = offsets});
  for_indices(device, points, [=] HEADRACE_KERNEL(std::int64_t point) {
    const View<const double> given = coordinates.subview(3 * std::int64_t{order[point]}, 3);
    spots[point] = {given[0], given[1]};
    values[point] = given[2];
  });
  return index;
}

Summary summarize_cells(kernel::ThisExecutor& device, View<const double> cells) {
  return summarize(device, cells.size(), [=] HEADRACE_KERNEL(std::int64_t cell) { return cells[cell]; });
}

}  // namespace headrace::terrain
