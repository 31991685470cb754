#pragma once

#include "particles/engine/pass.hpp"

namespace headrace::particles {

/// AMBER's pairs without a cutoff, in vacuum or with generalised Born. The arrays are padded for whole
/// vectors.
template <class T>
struct AllPairsJob {
  static constexpr T radius_offset = static_cast<T>(0.09);

  Pass pass;
  Electrostatics electrostatics;
  Exclusions exclusions;
  int types;
  const T* repulsion;
  const T* dispersion;
  const std::uint32_t* type_of;
  const T* charges;
  const T* radii;         ///< Less the offset.
  const T* scaled_radii;  ///< Those times the screening factors.
  T overlap;

  /// What it works in.
  std::array<T*, 3> places;
  T* born_radii;
  T* slopes;  ///< Of a Born radius with its integral, and then of the energy with that.
};

Kernels<AllPairsJob> all_pairs_kernels(CpuExecutor& cpu);
Kernels<AllPairsJob> all_pairs_kernels(GpuExecutor& gpu);

}  // namespace headrace::particles
