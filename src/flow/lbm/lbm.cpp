#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "flow/case/fluid.hpp"
#include "flow/lbm/collide.hpp"
#include "flow/lbm/links.hpp"
#include "headrace/kernel/dispatch.hpp"

namespace headrace::flow {
namespace {

using Type = Boundary::Type;

constexpr double sound_speed = std::numbers::inv_sqrt3;
constexpr double highest_mach = 0.3;

/// The longest that keeps the given speed at `lbm.speed`, the relaxation time at most 1 and a force's
/// pressure small, and of which an even number make the interval.
double step_for(const Stage& stage) {
  const Case& problem = *stage.problem;
  const double cell = spacing(problem, 0);
  const double push = std::hypot(problem.acceleration[0], problem.acceleration[1], problem.acceleration[2]);
  const double longest =
      std::min({problem.lbm.speed * cell / given_speed(problem), cell * cell / (6 * problem.viscosity),
                problem.lbm.speed * cell / std::sqrt(push * std::ranges::max(problem.size))});
  return stage.interval / (2 * std::ceil(stage.interval / (2 * longest) - 1e-9));
}

bool has_inflow(const Case& problem) {
  for (int axis = 0; axis < problem.dimensions; ++axis) {
    if (problem.boundaries[axis][0].velocity[axis] != 0 || problem.boundaries[axis][1].velocity[axis] != 0) {
      return true;
    }
  }
  return false;
}

int mirrored(int direction, int axis) {
  Cell step = step_of(direction);
  step[axis] = -step[axis];
  int image = 0;
  while (step_of(image) != step) {
    ++image;
  }
  return image;
}

template <class T>
class Lbm final : public Fluid<T> {
 public:
  explicit Lbm(const Stage& stage)
      : stage_(&stage),
        problem_(stage.problem),
        domain_(stage.domain),
        executor_(&domain_->executor()),
        step_(step_for(stage)),
        speed_unit_(spacing(*problem_, 0) / step_),
        relaxation_time_(0.5 + 3 * problem_->viscosity / (speed_unit_ * spacing(*problem_, 0))),
        kernels_(std::get<CollisionKernels<T>>(
            kernel::dispatch(*executor_, [](auto& device) { return collision_kernels(device); }))),
        collision_(collision()),
        slots_(*domain_, directions_in(problem_->dimensions)),
        lists_(find_links<T>(stage, speed_unit_)),
        resting_(*executor_, view_of(std::as_const(lists_.resting))),
        moving_(*executor_, view_of(std::as_const(lists_.moving))),
        curved_(*executor_, view_of(std::as_const(lists_.curved))),
        exchanged_(*executor_, curved_.size()) {
    exchanged_.fill_bytes(0);
    warn_of_settings();
  }

  /// A field that lacked its pressure would ring with sound, so one step of the projection method finds that.
  void start(FieldSet<T>& fields) override {
    if (!problem_->initial_field.empty()) {
      const std::unique_ptr<Fluid<T>> projection = make_projection<T>(*stage_);
      projection->start(fields);
      projection->step(step_);
      FieldSet<T> found(*domain_, fields.count());
      projection->observe(found);
      executor_->copy(fields[problem_->dimensions], found[problem_->dimensions],
                      (domain_->grid().size - domain_->grid().origin) * sizeof(T));
    }
    kernels_.equilibrate(*executor_, populations(false), collision_,
                         {fields[0], fields[1], fields[2], fields[3]}, speed_unit_, pressure_unit());
  }

  void carry(Archive& archive) override {
    std::vector<double> latest = forces();
    archive.carry(steps_, latest);
    archive.carry_fields(*domain_, slots_.all());
    restored_forces_ = archive.restores() ? std::optional(latest) : restored_forces_;
  }

  /// It is a pair of the lattice's.
  Reached step(double stop) override {
    if (steps_ >= 2 * std::floor(problem_->end / (2 * step_) + 1e-6)) {
      return Reached::end;
    }
    restored_forces_.reset();
    stream_and_collide(false);
    stream_and_collide(true);
    return steps_ == std::llround(stop / step_) ? Reached::stop : Reached::nothing;
  }

  double time() const override {
    return static_cast<double>(steps_) / std::round(stage_->interval / step_) * stage_->interval;
  }
  std::int64_t steps() const override { return steps_; }

  void observe(FieldSet<T>& fields) override {
    kernels_.observe(*executor_, populations(false), collision_, {fields[0], fields[1], fields[2], fields[3]},
                     speed_unit_, pressure_unit());
  }

  std::vector<double> forces() override {
    if (restored_forces_ || problem_->obstacles.empty()) {
      return restored_forces_.value_or(std::vector<double>());
    }
    const double unit = problem_->density * speed_unit_ * speed_unit_ *
                        std::pow(spacing(*problem_, 0), problem_->dimensions - 1);
    const std::vector<T> exchanged = exchanged_.download();
    std::vector<double> sums(3 * problem_->obstacles.size());
    for (std::size_t link = 0; link < exchanged.size(); ++link) {
      for (int axis = 0; axis < 3; ++axis) {
        sums[3 * lists_.obstacles[link] + axis] +=
            unit / 2 * exchanged[link] * step_along(lists_.curved[link].link.direction, axis);
      }
    }
    return domain_->team().sum(sums);
  }

  std::optional<std::string> judge(double speed) override {
    const double mach = speed / speed_unit_ / sound_speed;
    if (!(mach < 1.5)) {
      return fmt::format(
          "the relaxation time is {:.4g}; use more cells or lbm.smagorinsky=0.17, or at a high Mach number a "
          "lower lbm.speed",
          relaxation_time_);
    }
    if (mach > highest_mach && !std::exchange(has_warned_, true)) {
      stage_->folder->warn(
          fmt::format("at t = {:g} the Mach number is {:.2f}, and the fluid is no longer incompressible: "
                      "lower lbm.speed, "
                      "or give the greatest speed as reference.speed",
                      time(), mach));
    }
    return std::nullopt;
  }

  void describe(CaseResult& result) const override {
    result.relaxation_time = relaxation_time_;
    result.mach = result.max_speed / speed_unit_ / sound_speed;
  }

 private:
  /// With the product of the two times, less a half each, at 3/16 a straight wall is half-way for any
  /// viscosity. A far longer odd time than the bound leaves noise undamped. A long one steadies a closed
  /// flow, but bends the profile behind an inlet, where it then blows up.
  Collision<T> collision() const {
    const double longest_odd_time =
        has_inflow(*problem_) ? std::clamp(0.5 + 5 / cell_reynolds(), 0.75, 1000.0) : 1000;
    const bool has_one_rate = problem_->lbm.collision == LbmSettings::Collision::bgk ||
                              (has_inflow(*problem_) && problem_->lbm.smagorinsky > 0);
    const double odd_time = has_one_rate
                                ? relaxation_time_
                                : std::min(0.5 + 3.0 / 16 / (relaxation_time_ - 0.5), longest_odd_time);
    Collision<T> rule{
        .dimensions = problem_->dimensions,
        .even_rate = static_cast<T>(1 / relaxation_time_),
        .odd_rate = static_cast<T>(1 / odd_time),
        .force = {},
        .smagorinsky = static_cast<T>(18 * std::numbers::sqrt2 * std::pow(problem_->lbm.smagorinsky, 2)),
        .has_one_rate = has_one_rate,
        .walled_columns = walled_columns(*problem_)};
    for (int axis = 0; axis < problem_->dimensions; ++axis) {
      rule.force[axis] = static_cast<T>(problem_->acceleration[axis] * step_ / speed_unit_);
    }
    return rule;
  }

  void warn_of_settings() {
    constexpr double highest_cell_reynolds = 20;
    const double speed = given_speed(*problem_);
    const double reynolds = cell_reynolds();
    if (reynolds > highest_cell_reynolds && problem_->lbm.smagorinsky == 0) {
      stage_->folder->warn(fmt::format(
          "the relaxation time, {:.5g}, is too near 0.5 for a cell's Reynolds number of {:.3g}, and the "
          "run may blow up: use more cells, or lbm.smagorinsky=0.17",
          relaxation_time_, reynolds));
    }
    if (const double mach = speed / speed_unit_ / sound_speed; mach > highest_mach) {
      has_warned_ = true;
      stage_->folder->warn(fmt::format(
          "the Mach number is {:.2f}, and above {} the fluid is not incompressible: lower lbm.speed", mach,
          highest_mach));
    }
  }

  double cell_reynolds() const {
    return given_speed(*problem_) * spacing(*problem_, 0) / problem_->viscosity;
  }
  double pressure_unit() const { return problem_->density * speed_unit_ * speed_unit_ / 3; }
  Populations<T> populations(bool is_odd) { return {slots_[0], domain_->grid(), is_odd}; }

  void fill_ghosts(const Populations<T>& now, int axis, int side, Planes planes) {
    const Grid& grid = domain_->grid();
    const Type type = problem_->boundaries[axis][side].type;
    // A periodic side's ghosts take from the other side's cells.
    const Box layer = grid.layer(axis, type == Type::periodic ? 1 - side : side, planes);
    if (sticks(problem_->boundaries[axis][side]) ||
        (axis == grid.cut && (type == Type::periodic || !grid.reaches(axis, side) ||
                              layer.begin[axis] < planes.begin || layer.begin[axis] >= planes.end))) {
      return;
    }
    // A wave crosses the domain some times before the mean has followed it (Rudy and Strikwerda, 1980).
    SideRule<T> rule{.layer = layer,
                     .dimensions = problem_->dimensions,
                     .from = {},
                     .to = {},
                     .is_outlet = type == Type::outlet,
                     .outward = {},
                     .wraps = {is_periodic(*problem_, 0), is_periodic(*problem_, 1), false},
                     .pull = static_cast<T>(steps_ == 0 ? 1 : 0.5 * sound_speed / problem_->cells[axis]),
                     .level = 0,
                     .rise = {}};
    for (int other = 0; other < problem_->dimensions; ++other) {
      rule.rise[other] = other == axis || is_periodic(*problem_, other) ? 0 : 3 * collision_.force[other];
      rule.level +=
          rule.rise[other] * static_cast<T>(grid.global({})[other] - 0.5 * (problem_->cells[other] - 1));
    }
    rule.outward[axis] = 2 * side - 1;
    const std::int64_t away =
        (2 * side - 1) * grid.stride[axis] * (type == Type::periodic ? grid.cells[axis] : 1);
    for (int direction = 0; direction < slots_.count(); ++direction) {
      rule.from[direction] = now.outgoing(type == Type::slip ? mirrored(direction, axis) : direction);
      rule.to[direction] = now.outgoing(direction) + away;
    }
    kernel::dispatch(*executor_, [&](auto& device) { fill_side(device, grid, rule); });
  }

  void stream_and_collide(bool is_odd) {
    const Populations<T> now = populations(is_odd);
    Halos<T> crossing;
    for (int direction = 1; direction < slots_.count(); ++direction) {
      if (const int step = step_along(direction, now.grid.cut); step != 0) {
        (step > 0 ? crossing.upward : crossing.downward).push_back(now.outgoing(direction));
      }
    }
    domain_->step(crossing, [&](Planes planes) {
      kernels_.collide(*executor_, now, collision_, planes);
      for (int side = 0; side < 2 * problem_->dimensions; ++side) {
        fill_ghosts(now, side / 2, side % 2, planes);
      }
    });
    const Links<T> links{resting_.view(), moving_.view(), curved_.view(), exchanged_.data()};
    const auto ramp = static_cast<T>(ramp_at(*problem_, time() + step_ / 2));
    kernel::dispatch(*executor_, [&](auto& device) { bounce(device, now, links, ramp); });
    ++steps_;
  }

  const Stage* stage_;
  const Case* problem_;
  const Domain* domain_;
  Executor* executor_;
  double step_;
  double speed_unit_;
  double relaxation_time_;
  CollisionKernels<T> kernels_;
  Collision<T> collision_;
  FieldSet<T> slots_;
  LinkLists<T> lists_;
  Buffer<WallLink> resting_;
  Buffer<MovingLink<T>> moving_;
  Buffer<CurvedLink<T>> curved_;
  Buffer<T> exchanged_;
  std::optional<std::vector<double>> restored_forces_;  ///< Until the next step.
  std::int64_t steps_ = 0;
  bool has_warned_ = false;
};

}  // namespace

template <class T>
std::unique_ptr<Fluid<T>> make_lbm(const Stage& stage) {
  return std::make_unique<Lbm<T>>(stage);
}

template std::unique_ptr<Fluid<float>> make_lbm(const Stage&);
template std::unique_ptr<Fluid<double>> make_lbm(const Stage&);

}  // namespace headrace::flow
