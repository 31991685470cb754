#pragma once

#include "particles/engine/pass.hpp"

namespace headrace::particles {

enum class Pull : std::uint8_t { acceleration, with_jerk, potential };

/// The bodies in units that keep floats in range: lengths near 1, and masses that add up to at most 1. The
/// arrays are padded with bodies of no mass, and those with mass come first.
template <class T>
struct Sources {
  static constexpr int padding = 2048;

  std::array<T*, 3> positions;
  std::array<T*, 3> velocities;
  T* masses;
};

template <class T>
struct GravityJob {
  Pull pull;
  Sources<T> bodies;
  int sources;
  const int* targets;  ///< Without any, they are the first bodies.
  int count;
  int chunks;  ///< Of the sources, each of which has results of its own at `chunk * count + target`.
  T squared_softening;
  Vector* accelerations;  ///< For the potential: the sums of m / r and of m / r^3.
  Vector* jerks;
};

Kernels<GravityJob> gravity_kernels(CpuExecutor& cpu);
Kernels<GravityJob> gravity_kernels(GpuExecutor& gpu);

/// Added to the squared distance, so that a body's pull on itself is 0 and needs no test.
template <class T>
inline constexpr T least_square = std::is_same_v<T, float> ? static_cast<T>(1e-24) : static_cast<T>(1e-100);

/// The accelerations of all bodies, with each pair taken once. The job has one chunk.
void pull_mutually(GpuExecutor& gpu, const GravityJob<float>& job);

}  // namespace headrace::particles
