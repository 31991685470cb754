#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "headrace/flow/case.hpp"

namespace headrace::flow {

/// Those that an odd number of triangles share. A closed surface has none.
std::int64_t count_open_edges(const std::vector<double>& triangles);

/// A closed surface. If neighbouring triangles face the same way, a point is inside if the surface winds
/// around it, so bodies may overlap. If not, it is inside if a ray crosses the surface an odd number of
/// times.
class Surface {
 public:
  explicit Surface(const std::vector<double>& triangles);

  bool contains(const Vector& point) const;

 private:
  int bin_along(int axis, double place) const;

  const std::vector<double>* triangles_;
  bool faces_one_way_;
  Vector low_;
  Vector high_;
  int side_;                            ///< Bins along y and along z.
  std::vector<std::vector<int>> bins_;  ///< The triangles whose bounds reach into each.
};

}  // namespace headrace::flow
