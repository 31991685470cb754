#include "flow/lbm/links.hpp"

#include <algorithm>

#include "headrace/core/integers.hpp"

namespace headrace::flow {
namespace {

Cell moved(Cell cell, int direction) {
  std::ranges::transform(cell, step_of(direction), cell.begin(), std::plus());
  return cell;
}

template <class T>
class Finder {
 public:
  Finder(const Stage& stage, double speed_unit, int direction)
      : stage_(&stage),
        problem_(stage.problem),
        grid_(&stage.domain->grid()),
        speed_unit_(speed_unit),
        direction_(direction) {}

  LinkLists<T> find() {
    const Box box = grid_->box();
    for (std::int64_t row = 0; row < box.rows(); ++row) {
      Cell cell = box.cell(row * box.extent(0));
      // Most rows can have links only at their ends.
      const Cell inner = grid_->global(moved({1 - step_along(direction_, 0), cell[1], cell[2]}, direction_));
      const int stride = stage_->cells->is_near(cell) || is_in_wall(inner) ? 1 : box.extent(0) - 1;
      for (; cell[0] < box.extent(0); cell[0] += stride) {
        if (stage_->cells->at(cell) == 0) {
          add(cell);
        }
      }
    }
    return std::move(found_);
  }

 private:
  /// The side of an axis beyond which a cell of the whole domain is, or -1.
  int side_beyond(const Cell& cell, int axis) const {
    return cell[axis] < 0 ? 0 : cell[axis] >= problem_->cells[axis] ? 1 : -1;
  }

  bool is_in_wall(const Cell& cell, int axis) const {
    return side_beyond(cell, axis) >= 0 && sticks(problem_->boundaries[axis][side_beyond(cell, axis)]);
  }
  bool is_in_wall(const Cell& cell) const {
    return is_in_wall(cell, 0) || is_in_wall(cell, 1) || is_in_wall(cell, 2);
  }

  void add(const Cell& cell) {
    const WallLink link{static_cast<std::uint32_t>(grid_->index(cell)),
                        static_cast<std::uint32_t>(direction_)};
    const Cell target = moved(cell, direction_);
    if (is_in_wall(grid_->global(target))) {
      add_wall(link, cell, target);
    } else if (const int obstacle = stage_->cells->at(target); obstacle != 0) {
      const double way = stage_->solids->crossing(position_of(*problem_, grid_->global(cell)),
                                                  position_of(*problem_, grid_->global(target)));
      const Cell behind = moved(cell, opposite(direction_));
      const bool has_room = !is_in_wall(grid_->global(behind)) && stage_->cells->at(behind) == 0;
      // With no cell behind to draw on, the wall is taken to be half-way.
      const double share = !has_room ? 0 : way >= 0.5 ? 1 - 1 / (2 * way) : 1 - 2 * way;
      found_.curved.push_back({link, static_cast<T>(share), has_room && way < 0.5});
      found_.obstacles.push_back(obstacle - 1);
    }
  }

  /// Where a moving wall ends at another wall, the link through their edge is at rest. Moving, it would push
  /// against that wall, which makes the lid-driven cavity only first order.
  void add_wall(const WallLink& link, const Cell& cell, const Cell& target) {
    const Cell step = step_of(direction_);
    const Vector place = position_of(*problem_, grid_->global(cell),
                                     {(1.0 + step[0]) / 2, (1.0 + step[1]) / 2, (1.0 + step[2]) / 2});
    int walls = 0;
    for (int axis = 0; axis < problem_->dimensions; ++axis) {
      const int side = side_beyond(grid_->global(target), axis);
      walls += side >= 0 && problem_->boundaries[axis][side].type <= Boundary::Type::slip ? 1 : 0;
    }
    double speed = 0;
    int moving = 0;
    for (int axis = 0; axis < problem_->dimensions; ++axis) {
      if (const int side = side_beyond(grid_->global(target), axis);
          side >= 0 && (walls < 2 || problem_->boundaries[axis][side].type == Boundary::Type::inlet)) {
        const Vector velocity = velocity_on(*problem_, axis, side, place);
        speed += step[0] * velocity[0] + step[1] * velocity[1] + step[2] * velocity[2];
        moving += problem_->boundaries[axis][side].velocity != Vector{} ? 1 : 0;
      }
    }
    speed /= std::max(moving, 1);
    if (speed != 0) {
      found_.moving.push_back(
          {link, static_cast<T>(-6 * weight_of(direction_, problem_->dimensions) * speed / speed_unit_)});
    } else if (!is_inner_row(cell, grid_->cells, problem_->dimensions) ||
               walled_columns(*problem_)[step[0] > 0 ? 1 : 0] < 0) {
      found_.resting.push_back(link);
    }
  }

  const Stage* stage_;
  const Case* problem_;
  const Grid* grid_;
  double speed_unit_;
  int direction_;
  LinkLists<T> found_;
};

}  // namespace

std::array<int, 2> walled_columns(const Case& problem) {
  const auto rests = [&](int side) {
    return problem.boundaries[0][side].type == Boundary::Type::wall &&
           problem.boundaries[0][side].velocity == Vector{};
  };
  return {rests(0) ? 0 : -1, rests(1) ? problem.cells[0] - 1 : -1};
}

template <class T>
LinkLists<T> find_links(const Stage& stage, double speed_unit) {
  narrow<std::uint32_t>(stage.domain->grid().size, "the number of one rank's cells");
  std::vector<LinkLists<T>> parts(directions_in(stage.problem->dimensions) - 1);
  stage.domain->team().context().cpu().parallel_for(
      std::ssize(parts), 1, [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t part = begin; part < end; ++part) {
          parts[part] = Finder<T>(stage, speed_unit, static_cast<int>(part) + 1).find();
        }
      });
  LinkLists<T> all;
  for (const LinkLists<T>& part : parts) {
    std::ranges::copy(part.resting, std::back_inserter(all.resting));
    std::ranges::copy(part.moving, std::back_inserter(all.moving));
    std::ranges::copy(part.curved, std::back_inserter(all.curved));
    std::ranges::copy(part.obstacles, std::back_inserter(all.obstacles));
  }
  return all;
}

template LinkLists<float> find_links(const Stage&, double);
template LinkLists<double> find_links(const Stage&, double);

}  // namespace headrace::flow
