// Where a case's obstacles are.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "flow/case/setting.hpp"
#include "flow/case/surface.hpp"

namespace headrace::flow {

/// For one point in each cell of a box: the number of its obstacle, from 1, or 0.
struct SolidMap {
  Box box{};
  std::vector<std::uint8_t> obstacles{};  ///< Empty if the case has none.
  std::vector<std::uint8_t> rows{};       ///< Whether a row has any.

  std::int64_t row_of(const Cell& cell) const {
    return std::int64_t{cell[2] - box.begin[2]} * box.extent(1) + (cell[1] - box.begin[1]);
  }
  int at(const Cell& cell) const {
    return obstacles.empty() ? 0 : obstacles[row_of(cell) * box.extent(0) + (cell[0] - box.begin[0])];
  }
  /// Whether the cell's row or one beside it has any.
  bool is_near(const Cell& cell) const;
};

class Solids {
 public:
  explicit Solids(const Case& problem);

  /// From 1, or 0. A point beyond a periodic side is taken from the other, and one beyond any other from its
  /// mirror image.
  int obstacle_at(Vector point) const;
  /// The share of the way from a point in the fluid to one in a solid at which the surface is.
  double crossing(const Vector& fluid, const Vector& solid) const;
  /// For this rank's cells and their ghosts.
  SolidMap map(CpuExecutor& cpu, const Grid& grid, const Vector& within = cell_centre) const;

 private:
  bool contains(std::size_t number, const Vector& point) const;

  const Case* problem_;
  std::vector<std::optional<Surface>> surfaces_;
};

}  // namespace headrace::flow
