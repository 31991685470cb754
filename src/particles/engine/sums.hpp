// Where kernels put forces, energies and faults. All sums are of integers, so that their order does not
// matter: a result is the same for any number of threads and ranks.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>

#include "headrace/kernel/atomic.hpp"
#include "headrace/particles/vector.hpp"

namespace headrace::particles {

/// The gravest comes first.
enum class Fault : std::uint8_t { overlap, crowded, force, speed, constraint };

/// The host queues many steps before it looks at this.
struct Status {
  static constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();
  static constexpr int id_bits = 30;

  /// The first step whose positions need the host. Kernels do nothing from then on.
  std::int64_t halt = never;
  std::int64_t fault_step = never;
  std::int64_t fault = never;  ///< Its kind, an atom, and maybe another.
  double largest_force = 0;    ///< Squared.
  int longest_row = 0;

  HEADRACE_HOST_DEVICE void report(Fault kind, std::int64_t step, int atom, int other = 0) {
    kernel::atomic_min(fault_step, step);
    kernel::atomic_min(fault, ((static_cast<std::int64_t>(kind) << id_bits | atom) << id_bits) | other);
    // The other threads of this step go on, so the same atom is named every time.
    kernel::atomic_min(halt, step + 1);
  }
};

/// What travels with an atom when the atoms are put in order.
struct alignas(16) Traits {
  int id;  ///< Its place in the system.
  int type;
  double inverse_mass;  ///< In units that make a force an acceleration.
};

HEADRACE_HOST_DEVICE inline void add_to(std::int64_t& sum, std::int64_t value,
                                        [[maybe_unused]] bool is_shared) {
#ifndef __CUDA_ARCH__
  if (!is_shared) {
    sum = static_cast<std::int64_t>(static_cast<std::uint64_t>(sum) + static_cast<std::uint64_t>(value));
    return;
  }
#endif
  kernel::atomic_add(sum, value);
}

struct Forces {
  /// It holds forces of up to 2e6, to 1.5e-11.
  static constexpr double finest_scale = 0x1p36;

  std::int64_t* sums;  ///< All x, then all y, then all z.
  std::int64_t stride;
  double scale;
  const Traits* traits;
  Status* status;
  std::int64_t step;
  bool is_shared;  ///< Between threads.

  HEADRACE_HOST_DEVICE bool is_halted() const {
#ifdef __CUDA_ARCH__
    return status->halt <=
           step;  // What this launch writes there is later than its step, so a cached value will do.
#else
    return kernel::atomic_load(status->halt) <= step;
#endif
  }

  template <class T>
  HEADRACE_HOST_DEVICE void add(int atom, T x, T y, T z) const {
    const T factor = static_cast<T>(scale);
    if (!((std::abs(x) + std::abs(y) + std::abs(z)) * factor < T{0x1p57})) {
      status->report(Fault::force, step, traits[atom].id);
      return;
    }
    add_to(sums[atom], static_cast<std::int64_t>(x * factor), is_shared);
    add_to(sums[atom + stride], static_cast<std::int64_t>(y * factor), is_shared);
    add_to(sums[atom + 2 * stride], static_cast<std::int64_t>(z * factor), is_shared);
  }
  HEADRACE_HOST_DEVICE void add(int atom, const Vector& force) const { add(atom, force.x, force.y, force.z); }

  /// In units of `1 / scale`.
  HEADRACE_HOST_DEVICE Vector raw(int atom) const {
    return {static_cast<double>(sums[atom]), static_cast<double>(sums[atom + stride]),
            static_cast<double>(sums[atom + 2 * stride])};
  }
  HEADRACE_HOST_DEVICE void clear(int atom) const {
    sums[atom] = sums[atom + stride] = sums[atom + 2 * stride] = 0;
  }
};

/// The places of the totals. The terms of the energy come first.
enum Total : std::uint8_t {
  tersoff_energy,
  bond_energy,
  angle_energy,
  torsion_energy,
  cmap_energy,
  scaled_lennard_jones_energy,
  scaled_coulomb_energy,
  lennard_jones_energy,
  tail_energy,
  coulomb_energy,
  background_energy,
  born_energy,
  restraint_energy,
  virial_total,
  kinetic_total = virial_total + 6,
  /// Along each axis: twice the kinetic energy of the rigid groups' centres, less the virial within the
  /// groups.
  group_stress_total,
  momentum_total = group_stress_total + 3,
  heat_current_total = momentum_total + 3,
  /// For the minimiser: the power, force squared over mass, and mass times speed squared.
  descent_total = heat_current_total + 3,
  total_count = descent_total + 3
};

using Totals = std::array<double, total_count>;

/// Each total has a coarse word and a fine one in each of several stripes, over which the threads spread.
struct Tally {
  static constexpr int stripes = 64;
  static constexpr int words = 2 * total_count;
  static constexpr double coarse_unit = 16;
  static constexpr int fine_bits = 40;

  std::int64_t* sums;
  int stripe_stride;
  int word_stride;
  int run_bits;  ///< So many bits of an item's number do not change its stripe.
  bool is_shared;

  HEADRACE_HOST_DEVICE void add(int total, std::int64_t item, double value) const {
    std::int64_t* const fine = sums + (item >> run_bits) % stripes * stripe_stride + 2 * total * word_stride;
    if (!(std::abs(value) < coarse_unit)) {
      // An energy too large for this comes with a force that is reported.
      const double coarse = std::abs(value) < 0x1p60 ? std::trunc(value / coarse_unit) : 0;
      add_to(fine[word_stride], static_cast<std::int64_t>(coarse), is_shared);
      value = coarse == 0 ? 0 : value - coarse * coarse_unit;
    }
    add_to(*fine, static_cast<std::int64_t>(value * ((std::int64_t{1} << fine_bits) / coarse_unit)),
           is_shared);
  }

  HEADRACE_HOST_DEVICE void add(int first, std::int64_t item, const Vector& values) const {
    add(first, item, values.x);
    add(first + 1, item, values.y);
    add(first + 2, item, values.z);
  }
};

/// A sum of positions times forces.
struct Virial {
  Vector diagonal;
  Vector shear;  ///< xy, xz and yz.

  HEADRACE_HOST_DEVICE void add(const Vector& position, const Vector& force) {
    diagonal += position * force;
    shear += {position.x * force.y, position.x * force.z, position.y * force.z};
  }
  HEADRACE_HOST_DEVICE void add_to(const Tally& tally, std::int64_t item) const {
    tally.add(virial_total, item, diagonal);
    tally.add(virial_total + 3, item, shear);
  }
};

}  // namespace headrace::particles
