// What follows from a case for either solver.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "flow/engine/domain.hpp"
#include "headrace/flow/case.hpp"

namespace headrace::flow {

/// The low and the high side of x, of y and of z.
inline constexpr std::array<const char*, 6> side_names{"left", "right", "bottom", "top", "back", "front"};
inline constexpr Vector cell_centre{0.5, 0.5, 0.5};

/// Throws InputError, naming the key, for a case that cannot be run.
void check(const Case& problem);
void check_within(const Case& problem, const Vector& point, std::string_view what);

Shape shape_of(const Case& problem);
inline double spacing(const Case& problem, int axis) {
  return problem.size[axis] / problem.cells[axis];
}
inline bool is_periodic(const Case& problem, int axis) {
  return problem.boundaries[axis][0].type == Boundary::Type::periodic;
}
/// Whether the fluid there has the boundary's velocity.
inline bool sticks(const Boundary& boundary) {
  return boundary.type == Boundary::Type::wall || boundary.type == Boundary::Type::inlet;
}
bool has_outlet(const Case& problem);
double cell_volume(const Case& problem);
/// The layer at the low (0) or the high (1) side of an axis.
Box cells_beside(const Cell& cells, int axis, int side);

/// Of a place within a cell of the whole domain, in shares of its sides.
Vector position_of(const Case& problem, const Cell& cell, const Vector& within = cell_centre);
std::string text_of(const Case& problem, const Vector& point);

/// At a point of a side, once the ramp is over.
Vector velocity_on(const Case& problem, int axis, int side, const Vector& point);
double ramp_at(const Case& problem, double time);

/// The greatest that the case gives: of its boundaries, its start, or its reference. It may be 0.
double given_speed(const Case& problem);
/// Between rows of the history.
double record_interval(const Case& problem);

}  // namespace headrace::flow
