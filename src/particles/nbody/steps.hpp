// A step of either integrator: predict all bodies, sum the pulls on those that are due, and correct these.
#pragma once

#include <climits>

#include "particles/nbody/gravity.hpp"

namespace headrace::particles {

/// Its members are a part of the checkpoint's format.
struct Body {
  Vector position;
  Vector velocity;
  Vector acceleration;
  Vector jerk;
  double time = 0;
  double step = 0;

  HEADRACE_FIELDS(position, velocity, acceleration, jerk, time, step)
};

/// From the user's units to those of the sources, whose origin moves with the centre of mass.
struct Scales {
  Vector centre;
  Vector drift;
  double per_length;
  double per_speed;
  double acceleration;  ///< These two are the other way.
  double jerk;
};

/// The next of Hermite's steps.
struct Agenda {
  std::int64_t time_bits = INT64_MAX;  ///< Positive doubles are in the order of their bits.
  int due = 0;
  int stuck = INT_MAX;  ///< A body whose step has shrunk to nothing.
};

template <class T>
struct StepJob {
  enum class Phase : std::uint8_t { schedule, predict, correct };

  Phase phase;
  View<Body> bodies;
  Body* results;  ///< The bodies, or a copy.
  GravityJob<T> gravity;
  Scales scales;
  double time;
  Agenda* agenda;  ///< If there is one, it has the time, and only the bodies that are due take part.
  int* due;
  double accuracy;
  double longest_step;
};

void take(CpuExecutor& executor, const StepJob<float>& job);
void take(GpuExecutor& executor, const StepJob<float>& job);
void take(CpuExecutor& executor, const StepJob<double>& job);
void take(GpuExecutor& executor, const StepJob<double>& job);

}  // namespace headrace::particles
