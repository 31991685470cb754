#include "particles/nbody/swarm.hpp"

#include <algorithm>

#include "headrace/core/integers.hpp"
#include "headrace/kernel/dispatch.hpp"

namespace headrace::particles {
namespace {

/// Of a GPU, for which few targets are split among chunks of the sources.
constexpr int targets_that_fill = 32768;
[[maybe_unused]] constexpr int least_for_mutual = 40000;

double power_of_two_over(double value) {
  return value > 0 ? std::exp2(std::ceil(std::log2(value))) : 1;
}

}  // namespace

template <class T>
Swarm<T>::Swarm(Executor& executor, const Bodies& bodies, const NbodyOptions& options, Pull pull)
    : executor_(&executor),
      kernels_(kernel::dispatch(executor, [](auto& device) { return gravity_kernels(device); })),
      bodies_(executor, bodies.size()),
      sums_(executor, 2 * std::max<std::int64_t>(bodies.size(), executor.on_gpu() ? targets_that_fill : 0)),
      due_(executor, bodies.size()),
      agenda_(executor, 1) {
  Scales& scales = job_.scales;
  double mass = 0;
  for (std::int64_t body = 0; body < bodies.size(); ++body) {
    mass += bodies.masses[body];
    scales.centre += bodies.masses[body] * bodies.positions[body];
    scales.drift += bodies.masses[body] * bodies.velocities[body];
  }
  scales.centre = (1 / mass) * scales.centre;
  scales.drift = (1 / mass) * scales.drift;
  double mean_distance = 0;
  for (const Vector& position : bodies.positions) {
    mean_distance += length(position - scales.centre) / static_cast<double>(bodies.size());
  }
  const double size = power_of_two_over(mean_distance);
  mass = power_of_two_over(mass);
  scales.acceleration = options.gravity * mass / (size * size);
  job_.longest_step = power_of_two_over(std::sqrt(size / scales.acceleration));
  scales.per_length = 1 / size;
  scales.per_speed = job_.longest_step / size;
  scales.jerk = scales.acceleration / job_.longest_step;

  const std::int64_t padded = round_up(bodies.size(), Sources<T>::padding);
  std::vector<T> values(7 * padded);
  std::ranges::transform(bodies.masses, values.begin(),
                         [&](double each) { return static_cast<T>(each / mass); });
  sources_ = {executor, view_of(values)};
  const auto part = [&](int number) { return sources_.data() + number * padded; };
  job_.gravity = {.pull = pull,
                  .bodies = {{part(1), part(2), part(3)}, {part(4), part(5), part(6)}, part(0)},
                  .sources = static_cast<int>(std::ranges::find(bodies.masses, 0) - bodies.masses.begin()),
                  .squared_softening = static_cast<T>(std::pow(options.softening / size, 2)) +
                                       (pull == Pull::potential ? 0 : least_square<T>),
                  .accelerations = sums_.data(),
                  .jerks = sums_.data() + sums_.size() / 2};
  job_.bodies = bodies_.view();
  job_.due = due_.data();
  job_.accuracy = options.accuracy.value_or(0);
}

template <class T>
void Swarm<T>::take(typename StepJob<T>::Phase phase) {
  job_.phase = phase;
  kernel::dispatch(*executor_, [&](auto& device) { particles::take(device, job_); });
}

template <class T>
void Swarm<T>::pull(const int* targets, int count) {
  GravityJob<T>& gravity = job_.gravity;
  gravity.targets = targets;
  gravity.count = count;
  gravity.chunks =
      executor_->on_gpu() ? std::clamp(std::min(targets_that_fill / count, gravity.sources / 256), 1, 64) : 1;
  pairs_ += static_cast<double>(count) * gravity.sources;
#ifdef HEADRACE_WITH_CUDA
  if constexpr (std::is_same_v<T, float>) {
    if (executor_->on_gpu() && gravity.pull == Pull::acceleration &&
        gravity.sources >= std::max(least_for_mutual, count - count / 4)) {
      return pull_mutually(dynamic_cast<GpuExecutor&>(*executor_), gravity);
    }
  }
#endif
  run(kernels_, *executor_, gravity);
}

template <class T>
void Swarm<T>::step_all(double time, Body* results) {
  job_.agenda = nullptr;
  job_.time = time;
  job_.results = results;
  take(StepJob<T>::Phase::predict);
  pull(nullptr, static_cast<int>(bodies_.size()));
  take(StepJob<T>::Phase::correct);
}

template <class T>
std::vector<Body> Swarm<T>::look_ahead(double time) {
  Buffer<Body> copy(*executor_, bodies_.size());
  step_all(time, copy.data());
  return copy.download();
}

template <class T>
Agenda Swarm<T>::schedule() {
  Agenda agenda;
  agenda_.upload({&agenda, 1});
  job_.agenda = agenda_.data();
  take(StepJob<T>::Phase::schedule);
  take(StepJob<T>::Phase::predict);
  executor_->download(&agenda, agenda_.data(), sizeof agenda);
  return agenda;
}

template <class T>
void Swarm<T>::step_due(const Agenda& agenda) {
  job_.results = bodies_.data();
  pull(due_.data(), agenda.due);
  take(StepJob<T>::Phase::correct);
}

template <class T>
std::vector<Vector> Swarm<T>::potentials(double time) {
  job_.time = time;
  take(StepJob<T>::Phase::predict);
  pull(nullptr, static_cast<int>(bodies_.size()));
  const std::vector<Vector> parts = sums_.download();
  const Scales& scales = job_.scales;
  const Vector factors{-scales.acceleration / scales.per_length, scales.acceleration * scales.per_length, 0};
  std::vector<Vector> sums(bodies_.size());
  for (std::int64_t place = 0; place < bodies_.size() * job_.gravity.chunks; ++place) {
    sums[place % bodies_.size()] += factors * parts[place];
  }
  return sums;
}

template class Swarm<float>;
template class Swarm<double>;

}  // namespace headrace::particles
