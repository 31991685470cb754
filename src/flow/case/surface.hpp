#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "headrace/flow/case.hpp"

namespace headrace::flow {

/// Those that an odd number of triangles share. A closed surface has none.
std::int64_t count_open_edges(const std::vector<double>& triangles);

/// A closed surface. A point is inside if a ray along x crosses it an odd number of times, so the way in
/// which the triangles face does not matter.
class Surface {
 public:
  explicit Surface(const std::vector<double>& triangles);

  bool contains(const Vector& point) const;

 private:
  int bin_along(int axis, double place) const;

  const std::vector<double>* triangles_;
  Vector low_;
  Vector high_;
  int side_;                            ///< Bins along y and along z.
  std::vector<std::vector<int>> bins_;  ///< The triangles whose bounds reach into each.
};

}  // namespace headrace::flow
