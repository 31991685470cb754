// Wray's Runge-Kutta method of third order, with a projection after each of its three stages. The pressure is
// kept and corrected, so the projection moves the velocity within an obstacle only by that change.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "flow/case/fluid.hpp"
#include "flow/engine/measures.hpp"
#include "flow/incompressible/bodies.hpp"
#include "flow/incompressible/outlets.hpp"
#include "flow/incompressible/poisson.hpp"
#include "flow/incompressible/sides.hpp"
#include "flow/incompressible/staggered.hpp"

namespace headrace::flow {
namespace {

template <class T>
class Projection final : public Fluid<T> {
 public:
  explicit Projection(const Stage& stage)
      : problem_(stage.problem),
        domain_(stage.domain),
        executor_(&domain_->executor()),
        kernels_(std::get<StaggeredKernels<T>>(
            kernel::dispatch(*executor_, [](auto& device) { return staggered_kernels(device); }))),
        poisson_(*domain_, {spacing(*problem_, 0), spacing(*problem_, 1), spacing(*problem_, 2)},
                 {is_periodic(*problem_, 0), is_periodic(*problem_, 1), is_periodic(*problem_, 2)}),
        sides_(stage),
        bodies_(stage),
        velocity_(*domain_, problem_->dimensions),
        predicted_(*domain_, problem_->dimensions),
        rates_(*domain_, problem_->dimensions),
        scalars_(*domain_, 2),
        most_(*executor_, 1),
        given_speed_(given_speed(*problem_)) {
    measure_outlets();
    constexpr int slow_factor = 64;
    for (int axis = 0; axis < problem_->dimensions; ++axis) {
      if (const int factor = largest_prime_factor(problem_->cells[axis]); factor > slow_factor) {
        stage.folder->warn(
            fmt::format("{} cells along {} make the pressure slow, by their prime factor {}; a product of 2, "
                        "3 and 5 is fastest",
                        problem_->cells[axis], "xyz"[axis], factor));
      }
    }
  }

  void start(FieldSet<T>& centres) override {
    const Grid& grid = domain_->grid();
    for (int axis = 0; axis < problem_->dimensions; ++axis) {
      fill_ghosts(nullptr, centres[axis], nullptr);
      kernels_.average(*executor_, grid, centres[axis], -grid.stride[axis], 1, 0, velocity_[axis]);
    }
    bodies_.hold_back(velocity_[0], 0);
    sides_.open_faces(velocity_[0], velocity_[0], 0, 0);
    project(0, true);
    forces_.assign(3 * problem_->obstacles.size(), 0);
  }

  void carry(Archive& archive) override {
    forces_ = archive.restores() ? forces_ : forces();
    archive.carry(time_, steps_, crossings_, forces_);
    archive.carry_fields(*domain_, velocity_.all());
    archive.carry_fields<T>(*domain_, {scalars_[0]});
  }

  /// The steps to a stop are made equal, so that none is short.
  Reached step(double stop) override {
    if (!std::isfinite(crossings_) || crossings_ * spacing(*problem_, 0) > 10 * highest_speed()) {
      return Reached::stop;
    }
    const double count = std::ceil((stop - time_) / longest_step() - 1e-9);
    const double next = count <= 1 ? stop : time_ + (stop - time_) / count;
    if (next > problem_->end * (1 + 1e-12)) {
      return Reached::end;
    }
    advance_to(next);
    return count <= 1 ? Reached::stop : Reached::nothing;
  }

  void finish() override {
    if (time_ < problem_->end * (1 - 1e-12)) {
      advance_to(problem_->end);
    }
  }

  double time() const override { return time_; }
  std::int64_t steps() const override { return steps_; }

  void observe(FieldSet<T>& fields) override {
    const Grid& grid = domain_->grid();
    for (int axis = 0; axis < problem_->dimensions; ++axis) {
      kernels_.average(*executor_, grid, velocity_[axis], grid.stride[axis], 1, 0, fields[axis]);
    }
    kernels_.average(*executor_, grid, scalars_[0], 0, static_cast<T>(problem_->density),
                     static_cast<T>(-problem_->density * sides_.mean_at_outlets(scalars_[0])),
                     fields[problem_->dimensions]);
  }

  std::vector<double> forces() override {
    if (last_step_ == 0 || problem_->obstacles.empty()) {
      return forces_;
    }
    std::vector<double> found = bodies_.impulses();
    const std::vector<double> dry = bodies_.dry_forces(scalars_[0], sides_.mean_at_outlets(scalars_[0]));
    std::ranges::transform(found, dry, found.begin(),
                           [&](double impulse, double force) { return impulse / last_step_ - force; });
    return found;
  }

  std::optional<double> divergence() override {
    kernels_.take_divergence(*executor_, flow());
    return largest_value<T>(*domain_, {scalars_[1]});
  }

  std::optional<std::string> judge(double speed) override {
    return speed <= highest_speed() && std::isfinite(crossings_) &&
                   crossings_ * spacing(*problem_, 0) <= 10 * highest_speed()
               ? std::nullopt
               : std::optional(
                     "use more cells or a lower time.cfl, or move the outlet further from the eddies");
  }

 private:
  /// No flow that the case drives comes near it.
  double highest_speed() const {
    return 1e3 * (given_speed_ + time_ * std::hypot(problem_->acceleration[0], problem_->acceleration[1],
                                                    problem_->acceleration[2]));
  }

  /// The method is stable up to the square root of 3 along the imaginary axis, and to 2.51 along the real.
  double longest_step() const {
    double diffusion = 0;
    double at_sides = 0;
    double gathering = 0;
    for (int axis = 0; axis < problem_->dimensions; ++axis) {
      const double width = spacing(*problem_, axis);
      diffusion += 4 * problem_->viscosity / (width * width);
      gathering += std::abs(problem_->acceleration[axis]) / width;
      for (const auto& sides : problem_->boundaries) {
        at_sides = std::max(
            {at_sides, std::abs(sides[0].velocity[axis]) / width, std::abs(sides[1].velocity[axis]) / width});
      }
    }
    return problem_->cfl /
           ((std::max(crossings_, at_sides) + std::sqrt(gathering)) / std::numbers::sqrt3 + diffusion / 2.51);
  }

  Staggered<T> flow() {
    const auto per_length = [&](int axis) { return static_cast<T>(1 / spacing(*problem_, axis)); };
    return {domain_->grid(),
            {per_length(0), per_length(1), per_length(2)},
            {velocity_[0], velocity_[1], velocity_[2]},
            scalars_[0],
            scalars_[1]};
  }

  /// After `compute`, if there is any.
  void fill_ghosts(T* velocity, T* scalar, const std::function<void(Planes)>& compute) {
    Halos<T> halos{1, velocity != nullptr ? velocity_.all() : std::vector<T*>()};
    halos.downward = halos.upward;
    if (scalar != nullptr) {
      halos.upward.push_back(scalar);
    }
    domain_->step(halos, [&](Planes planes) {
      if (compute) {
        compute(planes);
      }
      sides_.fill_ghosts(velocity, scalar, planes, time_);
    });
  }

  void find_correction() {
    fill_ghosts(velocity_[0], nullptr, nullptr);
    kernels_.take_divergence(*executor_, flow());
    poisson_.solve(scalars_[1]);
  }

  /// While the fluid is still at rest.
  void measure_outlets() {
    for (std::size_t outlet = 1; outlet < sides_.outlets(); ++outlet) {
      std::vector<double> flows(sides_.outlets());
      flows[0] = -1;
      flows[outlet] = 1;
      sides_.add_outflows(velocity_[0], flows);
      find_correction();
      balance_.add_response(sides_.mean_at_each_outlet(scalars_[1]));
      std::swap(flows[0], flows[outlet]);
      sides_.add_outflows(velocity_[0], flows);
    }
  }

  /// With no step the pressure stays.
  void project(double step, bool is_last) {
    find_correction();
    if (sides_.outlets() > 1) {
      std::vector<double> means = sides_.mean_at_each_outlet(scalars_[1]);
      std::ranges::transform(
          means, sides_.mean_at_each_outlet(scalars_[0]), means.begin(),
          [&](double correction, double pressure) { return correction + step * pressure; });
      sides_.add_outflows(velocity_[0], balance_.flows_for(means));
      find_correction();
    }
    fill_ghosts(nullptr, scalars_[1], nullptr);
    if (is_last) {
      most_.fill_bytes(0);
    }
    fill_ghosts(velocity_[0], scalars_[0], [&](Planes planes) {
      kernels_.correct(*executor_, flow(), planes, static_cast<T>(step > 0 ? 1 / step : 0),
                       is_last ? most_.data() : nullptr);
    });
    if (is_last) {
      crossings_ = domain_->team().largest({most_.download()[0]})[0];
    }
  }

  void advance_to(double next) {
    constexpr std::array of_new{8.0 / 15, 5.0 / 12, 3.0 / 4};
    constexpr std::array of_old{0.0, -17.0 / 60, -5.0 / 12};
    last_step_ = next - time_;
    bodies_.begin_step();
    for (int stage = 0; stage < 3; ++stage) {
      const double step = (of_new[stage] + of_old[stage]) * last_step_;
      const Vector& push = problem_->acceleration;
      kernels_.predict(*executor_, flow(),
                       {{predicted_[0], predicted_[1], predicted_[2]},
                        {rates_[0], rates_[1], rates_[2]},
                        static_cast<T>(of_new[stage] * last_step_),
                        static_cast<T>(of_old[stage] * last_step_),
                        static_cast<T>(problem_->viscosity),
                        {static_cast<T>(push[0]), static_cast<T>(push[1]), static_cast<T>(push[2])}});
      time_ = stage == 2 ? next : time_ + step;
      bodies_.hold_back(predicted_[0], step);
      sides_.open_faces(velocity_[0], predicted_[0], time_, step);
      std::swap(velocity_, predicted_);
      project(step, stage == 2);
    }
    ++steps_;
  }

  const Case* problem_;
  const Domain* domain_;
  Executor* executor_;
  StaggeredKernels<T> kernels_;
  Poisson<T> poisson_;
  Sides<T> sides_;
  OutletBalance balance_;
  Bodies<T> bodies_;
  FieldSet<T> velocity_;
  FieldSet<T> predicted_;
  FieldSet<T> rates_;
  FieldSet<T> scalars_;  ///< The pressure and its correction.
  Buffer<T> most_;
  double given_speed_;
  double time_ = 0;
  std::int64_t steps_ = 0;
  double crossings_ = 0;        ///< The most cells that the fluid crosses in a unit of time.
  double last_step_ = 0;        ///< 0 until this process has taken one,
  std::vector<double> forces_;  ///< and so long these are the latest.
};

}  // namespace

template <class T>
std::unique_ptr<Fluid<T>> make_projection(const Stage& stage) {
  return std::make_unique<Projection<T>>(stage);
}

template std::unique_ptr<Fluid<float>> make_projection(const Stage&);
template std::unique_ptr<Fluid<double>> make_projection(const Stage&);

}  // namespace headrace::flow
