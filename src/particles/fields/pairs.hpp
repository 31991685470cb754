// Lennard-Jones within a cutoff, alone or as a part of AMBER.
#pragma once

#include "particles/fields/fields.hpp"
#include "particles/fields/pair_kernel.hpp"

namespace headrace::particles {

/// A and B of `A / r^12 - B / r^6`.
struct PairTable {
  std::vector<double> repulsion;
  std::vector<double> dispersion;
};

template <class T>
class Pairs {
 public:
  /// With an `alpha` the sites have charges.
  Pairs(Executor& executor, const PairTable& table, int types, double cutoff, bool shift, double alpha);
  void add_forces(const Pass& pass);

 private:
  Executor* executor_;
  Kernels<PairJob> kernels_;
  Buffer<T> repulsion_;
  Buffer<T> dispersion_;
  Buffer<std::uint8_t> is_inert_;
  PairJob<T> job_;
};

/// What a uniform fluid beyond the cutoff adds.
class Tail {
 public:
  Tail() = default;
  /// LAMMPS takes the mean over N^2 ordered pairs, and OpenMM over the N (N + 1) / 2 that are not.
  Tail(const System& system, const PairTable& table, double cutoff, bool as_openmm);
  void add_to(Totals& totals, const Cell& cell) const;

 private:
  double energy_ = 0;  ///< These two are times the volume.
  double virial_ = 0;
};

}  // namespace headrace::particles
