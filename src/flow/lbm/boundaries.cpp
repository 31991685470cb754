#include "flow/lbm/boundaries.hpp"

#include <numbers>

#include "flow/engine/sites.hpp"

namespace headrace::flow {
namespace {

template <class T, int Dimensions>
void fill_side_in(kernel::ThisExecutor& executor, const Grid& grid, const SideRule<T>& rule) {
  const auto fill = [=] HEADRACE_KERNEL(std::int64_t number) {
    constexpr int directions = directions_in(Dimensions);
    Cell place = rule.layer.cell(number);
    const std::int64_t cell = grid.index(place);
    // Another side's ghost has no population at rest, so an outlet takes the cell that it stands for.
    HEADRACE_LANES_UNROLL
    for (int axis = 0; axis < Dimensions - 1; ++axis) {
      const int beyond = place[axis] < 0 ? -1 : place[axis] >= grid.cells[axis] ? 1 : 0;
      place[axis] -= rule.is_outlet ? beyond * (rule.wraps[axis] ? grid.cells[axis] : 1) : 0;
    }
    const std::int64_t source = grid.index(place);
    T populations[directions];
    T density = 0;
    T outflow = 0;
    HEADRACE_LANES_UNROLL
    for (int direction = 0; direction < directions; ++direction) {
      populations[direction] = rule.from[direction][source];
      density += populations[direction];
      outflow += populations[direction] *
                 (step_along(direction, 0) * rule.outward[0] + step_along(direction, 1) * rule.outward[1] +
                  step_along(direction, 2) * rule.outward[2]);
    }
    T change = 0;
    if (rule.is_outlet) {
      T& mean = rule.to[0][cell];
      mean += rule.pull * (outflow - mean);
      const T at_rest =
          rule.level + rule.rise[0] * place[0] + rule.rise[1] * place[1] + rule.rise[2] * place[2];
      change = at_rest + std::numbers::sqrt3_v<T> * (outflow - mean) - density;
    }
    HEADRACE_LANES_UNROLL
    for (int direction = 1; direction < directions; ++direction) {
      rule.to[direction][cell] =
          populations[direction] + static_cast<T>(weight_of(direction, Dimensions)) * change;
    }
  };
  kernel::for_each(executor, rule.layer.cells(), fill, 1024);
}

}  // namespace

template <class T>
void fill_side(kernel::ThisExecutor& executor, const Grid& grid, const SideRule<T>& rule) {
  (rule.dimensions == 2 ? fill_side_in<T, 2> : fill_side_in<T, 3>)(executor, grid, rule);
}

template <class T>
void bounce(kernel::ThisExecutor& executor, const Populations<T>& populations, const Links<T>& links,
            T ramp) {
  // Where each direction's populations leave from, and return to.
  std::array<T*, most_directions> leaving{};
  std::array<T*, most_directions> returning{};
  std::array<T*, most_directions> behind{};
  for (int direction = 0; direction < directions_in(populations.grid.cut + 1); ++direction) {
    leaving[direction] = populations.outgoing(direction);
    returning[direction] = populations.returning(direction);
    behind[direction] = leaving[direction] - populations.offset(direction);
  }
  const bool is_odd = populations.is_odd;
  const std::int64_t straight = links.resting.size() + links.moving.size();
  kernel::for_each(executor, straight + links.curved.size(), [=] HEADRACE_KERNEL(std::int64_t number) {
    if (number < links.resting.size()) {
      const WallLink link = links.resting[number];
      returning[link.direction][link.cell] = leaving[link.direction][link.cell];
    } else if (number < straight) {
      const MovingLink<T> moving = links.moving[number - links.resting.size()];
      const WallLink link = moving.link;
      returning[link.direction][link.cell] = leaving[link.direction][link.cell] + ramp * moving.push;
    } else {
      const CurvedLink<T> curved = links.curved[number - straight];
      const WallLink link = curved.link;
      const T out = leaving[link.direction][link.cell];
      const T second =
          (curved.from_behind ? behind[link.direction] : leaving[opposite(link.direction)])[link.cell];
      const T back = out + curved.share * (second - out);
      returning[link.direction][link.cell] = back;
      T& exchanged = links.exchanged[number - straight];
      exchanged = (is_odd ? exchanged : 0) + out + back;
    }
  });
}

template void fill_side(kernel::ThisExecutor&, const Grid&, const SideRule<float>&);
template void fill_side(kernel::ThisExecutor&, const Grid&, const SideRule<double>&);
template void bounce(kernel::ThisExecutor&, const Populations<float>&, const Links<float>&, float);
template void bounce(kernel::ThisExecutor&, const Populations<double>&, const Links<double>&, double);

}  // namespace headrace::flow
