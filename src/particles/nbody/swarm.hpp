#pragma once

#include <vector>

#include "headrace/core/buffer.hpp"
#include "headrace/particles/nbody.hpp"
#include "particles/nbody/steps.hpp"

namespace headrace::particles {

/// Bodies on a device, with those that have mass first.
template <class T>
class Swarm {
 public:
  Swarm(Executor& executor, const Bodies& bodies, const NbodyOptions& options, Pull pull);

  /// Of the whole, as a power of two.
  double time_scale() const { return job_.longest_step; }
  double pairs() const { return pairs_; }

  void load(const std::vector<Body>& bodies) { bodies_.upload(view_of(bodies)); }
  std::vector<Body> save() const { return bodies_.download(); }

  void wait() const { executor_->synchronize(); }

  /// Takes all bodies to a time.
  void step_all(double time) { step_all(time, bodies_.data()); }
  /// The same for a copy.
  std::vector<Body> look_ahead(double time);
  /// Finds the next of Hermite's steps, which `step_due` then takes.
  Agenda schedule();
  void step_due(const Agenda& agenda);

  /// For each body the potential, and the sum of G m / r^3. It is for double precision.
  std::vector<Vector> potentials(double time);

 private:
  void take(typename StepJob<T>::Phase phase);
  void pull(const int* targets, int count);
  void step_all(double time, Body* results);

  Executor* executor_;
  Kernels<GravityJob> kernels_;
  Buffer<Body> bodies_;
  Buffer<T> sources_;
  Buffer<Vector> sums_;
  Buffer<int> due_;
  Buffer<Agenda> agenda_;
  StepJob<T> job_{};
  double pairs_ = 0;
};

}  // namespace headrace::particles
