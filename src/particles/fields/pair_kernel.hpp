#pragma once

#include "particles/engine/pass.hpp"

namespace headrace::particles {

/// erf(alpha r) / r, and minus its slope over r. They are smooth in r^2, and these polynomials give them up
/// to the cutoff. Their variable goes from -1 at 0 to 1 there.
template <class T>
struct Screening {
  static constexpr std::size_t terms = std::is_same_v<T, float> ? 14 : 24;

  std::array<T, terms> potential;
  std::array<T, terms> force;
  T per_square;
};

/// Lennard-Jones over the rows, and with charges the part of Ewald's sum that is in real space.
template <class T>
struct PairJob {
  Pass pass;
  int types;
  const T* repulsion;
  const T* dispersion;
  const std::uint8_t* is_inert;  ///< Whether all of a type's are 0, as for the hydrogen of water.
  T squared_cutoff;
  T shift;  ///< The cutoff to the power of -6, or 0.
  bool has_charges;
  Screening<T> screening;
};

Kernels<PairJob> pair_kernels(CpuExecutor& cpu);
Kernels<PairJob> pair_kernels(GpuExecutor& gpu);

}  // namespace headrace::particles
