// Hermite's scheme with block steps is that of Makino and Aarseth (1992).
#include "particles/nbody/steps.hpp"

#include <bit>

#include "headrace/kernel/portable.hpp"

namespace headrace::particles {
namespace {

template <class T>
HEADRACE_KERNEL inline double time_of(const StepJob<T>& job) {
  return job.agenda != nullptr ? std::bit_cast<double>(job.agenda->time_bits) : job.time;
}

/// The leapfrog's jerk is 0.
HEADRACE_KERNEL inline Vector position_after(const Body& body, double step) {
  return body.position + step * (body.velocity + (step / 2) * (body.acceleration + (step / 3) * body.jerk));
}

HEADRACE_KERNEL inline double power_of_two_within(double value) {
  return std::bit_cast<double>(std::bit_cast<std::int64_t>(value) >> 52 << 52);
}

template <class T>
HEADRACE_KERNEL inline void predict(const StepJob<T>& job, int number) {
  const Body& body = job.bodies[number];
  const Scales& scales = job.scales;
  const double time = time_of(job);
  const double step = time - body.time;
  const Vector position =
      scales.per_length * (position_after(body, step) - scales.centre - time * scales.drift);
  const Vector velocity =
      scales.per_speed * (body.velocity + step * (body.acceleration + (step / 2) * body.jerk) - scales.drift);
  const auto put = [number](const std::array<T*, 3>& axes, const Vector& value) {
    axes[0][number] = static_cast<T>(value.x);
    axes[1][number] = static_cast<T>(value.y);
    axes[2][number] = static_cast<T>(value.z);
  };
  put(job.gravity.bodies.positions, position);
  put(job.gravity.bodies.velocities, velocity);
  if (job.agenda != nullptr && body.time + body.step == time) {
    job.due[kernel::atomic_add(job.agenda->due, 1)] = number;
  }
}

template <class T>
HEADRACE_KERNEL inline Vector sum_of_chunks(const GravityJob<T>& gravity, const Vector* values,
                                            std::int64_t target) {
  Vector sum;
  for (int chunk = 0; chunk < gravity.chunks; ++chunk) {
    sum += values[target + std::int64_t{chunk} * gravity.count];
  }
  return sum;
}

/// Aarseth's criterion. A step is a power of two that divides the body's time, and at most doubles.
template <class T>
HEADRACE_KERNEL inline double next_step(const StepJob<T>& job, const Body& before, const Body& after) {
  const double step = before.step;
  const Vector change = before.acceleration - after.acceleration;
  // The derivatives are times powers of the step.
  const double first = step * length(after.jerk);
  const double second = length(6 * change + step * (2 * before.jerk + 4 * after.jerk));
  const double third = length(12 * change + (6 * step) * (before.jerk + after.jerk));
  // Where the pulls cancel, as in the middle of a ring, all that is left is rounding.
  const double size =
      length(after.acceleration) + job.scales.acceleration * (std::is_same_v<T, float> ? 0x1p-16 : 0x1p-32);
  // Over a step that is much too short the higher ones are only rounding, and would shorten it further.
  const double floor = size / first / (std::is_same_v<T, float> ? 16 : 1024);
  const double wanted =
      job.accuracy *
      std::max(std::sqrt((size * second + first * first) / (first * third + second * second)), floor);
  if (wanted < 1) {
    return step * power_of_two_within(wanted);
  }
  const double doubled = after.time / (2 * step);
  return !(wanted < 2) && 2 * step <= job.longest_step && doubled == std::floor(doubled) ? 2 * step : step;
}

template <class T>
HEADRACE_KERNEL inline void correct(const StepJob<T>& job, std::int64_t target) {
  const GravityJob<T>& gravity = job.gravity;
  const int number = gravity.targets != nullptr ? gravity.targets[target] : static_cast<int>(target);
  const Body before = job.bodies[number];
  Body after = before;
  after.time = time_of(job);
  const double step = after.time - before.time;
  after.acceleration = job.scales.acceleration * sum_of_chunks(gravity, gravity.accelerations, target);
  after.velocity += (step / 2) * (before.acceleration + after.acceleration);
  if (gravity.pull == Pull::with_jerk) {
    after.jerk = job.scales.jerk * sum_of_chunks(gravity, gravity.jerks, target);
    after.velocity += (step * step / 12) * (before.jerk - after.jerk);
    after.position += (step / 2) * (before.velocity + after.velocity) +
                      (step * step / 12) * (before.acceleration - after.acceleration);
  } else {
    after.position = position_after(before, step);
  }
  if (job.agenda != nullptr) {
    after.step = next_step(job, before, after);
  }
  job.results[number] = after;
}

template <class T>
HEADRACE_KERNEL inline void schedule(const StepJob<T>& job, int number) {
  const Body& body = job.bodies[number];
  if (!(body.step > 0x1p-50 * body.time && square(body.acceleration) < HUGE_VAL)) {
    kernel::atomic_min(job.agenda->stuck, number);
  }
  if (const auto bits = std::bit_cast<std::int64_t>(body.time + body.step);
      bits < kernel::atomic_load(job.agenda->time_bits)) {
    kernel::atomic_min(job.agenda->time_bits, bits);
  }
}

template <class T>
void take_phase(kernel::ThisExecutor& executor, const StepJob<T>& job) {
  using Phase = typename StepJob<T>::Phase;
  if (job.phase == Phase::schedule) {
    kernel::for_each(executor, job.bodies.size(),
                     [=] HEADRACE_KERNEL(std::int64_t body) { schedule(job, static_cast<int>(body)); });
  } else if (job.phase == Phase::predict) {
    kernel::for_each(executor, job.bodies.size(),
                     [=] HEADRACE_KERNEL(std::int64_t body) { predict(job, static_cast<int>(body)); });
  } else {
    kernel::for_each(
        executor, job.gravity.count, [=] HEADRACE_KERNEL(std::int64_t target) { correct(job, target); },
        1024);
  }
}

}  // namespace

void take(kernel::ThisExecutor& executor, const StepJob<float>& job) {
  take_phase(executor, job);
}

void take(kernel::ThisExecutor& executor, const StepJob<double>& job) {
  take_phase(executor, job);
}

}  // namespace headrace::particles
