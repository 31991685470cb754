#pragma once

#include <algorithm>
#include <cmath>

#include "particles/engine/motion.hpp"

namespace headrace::particles {

/// The minimiser of Bitzek et al. (2006): dynamics that turns toward the force and speeds up while it goes
/// downhill, and stops when it does not. It shares the integrator, and so the constraints. Its members are in
/// checkpoints.
struct Fire {
  double speed = 1;  ///< Its step over the stage's.
  double turning = first_turning;
  std::int64_t downhill = 0;
  double last_force = 1;

  HEADRACE_FIELDS(speed, turning, downhill, last_force)

  /// The sums are of integers, so small forces must be magnified.
  Look look() const { return {.magnify = 1e3 / std::pow(std::max(last_force, 1e-12), 2)}; }

  Move next(const Totals& totals, double largest_force, double step, double longest) {
    last_force = largest_force;
    if (!(totals[descent_total] > 0 && totals[descent_total + 1] > 0)) {
      speed = downhill > 0 ? std::max(speed / 2, 0.02) : speed;
      turning = first_turning;
      downhill = 0;
      return {.kick = speed * step, .duration = speed * step, .keep = 0, .longest = longest};
    }
    if (++downhill > 5) {
      speed = std::min(1.1 * speed, 10.0);
      turning *= 0.99;
    }
    const double steering = turning * std::sqrt(totals[descent_total + 2] / totals[descent_total + 1]);
    return {
        .kick = speed * step + steering, .duration = speed * step, .keep = 1 - turning, .longest = longest};
  }

 private:
  static constexpr double first_turning = 0.15;
};

}  // namespace headrace::particles
