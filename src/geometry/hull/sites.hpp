// Portable steps on lists of sites.
#pragma once

#include <cstdint>

#include "geometry/hull/filter.hpp"
#include "geometry/hull/plane.hpp"
#include "headrace/core/executor.hpp"
#include "headrace/core/view.hpp"

namespace headrace::geometry {

/// The points of these indices, or without any the first points.
void gather_sites(CpuExecutor& executor, const Cloud& cloud, View<const std::int64_t> indices,
                  View<Site> sites);
void gather_sites(GpuExecutor& executor, const Cloud& cloud, View<const std::int64_t> indices,
                  View<Site> sites);

/// By x, then y, then index.
void sort_in_plane(CpuExecutor& executor, View<Site> sites);
void sort_in_plane(GpuExecutor& executor, View<Site> sites);

HEADRACE_HOST_DEVICE inline bool comes_first_in_plane(const Site& one, const Site& other) {
  if (one.at.x != other.at.x) {
    return one.at.x < other.at.x;
  }
  return one.at.y != other.at.y ? one.at.y < other.at.y : one.index < other.index;
}

}  // namespace headrace::geometry
