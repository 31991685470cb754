// A crew takes an atom, and goes along all the others. Generalised Born takes three such passes: the Born
// radii, the pairs with the energy's slope by each radius, and the forces through the radii.
#include "particles/fields/all_pairs.hpp"

#define HEADRACE_LANES_FILE "particles/fields/all_pairs.cpp"
#include "particles/engine/lanes.hpp"

HEADRACE_LANES_BEGIN(particles)
namespace {

constexpr int threads = 32;

/// The solvent's dielectric constant is 78.5. For HCT, OpenMM has an older value of Coulomb's constant.
HEADRACE_LANES_INLINE double screened_share(Electrostatics model) {
  return (1 - 1 / 78.5) * (model == Electrostatics::hct ? 138.935485 / 138.93545764438198 : 1);
}

/// Calls `work(first, to, is_other)` for each vector of atoms.
template <class T, class Work>
HEADRACE_LANES_INLINE void each_other(const AllPairsJob<T>& job, int atom, const Crew<T, threads>& crew,
                                      const Work& work) {
  const Triple<T> own{job.places[0][atom], job.places[1][atom], job.places[2][atom]};
  for (int first = crew.lane; first < job.pass.atoms; first += crew.size) {
    const Lanes<T> number = counting_from<T>(first);
    const Truths<T> is_other =
        both(number<static_cast<T>(job.pass.atoms), magnitude(number - static_cast<T>(atom))> T{0});
    work(first,
         Triple<T>{load(job.places[0] + first), load(job.places[1] + first), load(job.places[2] + first)} -
             own,
         is_other);
  }
}

/// The shells around an atom that another's sphere cuts (Hawkins, Cramer and Truhlar 1996).
template <class T>
struct Shells {
  Truths<T> exist;
  Lanes<T> per_inner;
  Lanes<T> per_outer;
  Lanes<T> spread;  ///< The difference of their squares.
  Lanes<T> log_ratio;

  HEADRACE_LANES_INLINE Shells(Lanes<T> distance, Lanes<T> radius, Lanes<T> other)
      : exist(distance + other > radius),
        per_inner(inverse(maximum(radius, magnitude(distance - other)))),
        per_outer(inverse(distance + other)),
        spread(per_inner * per_inner - per_outer * per_outer),
        log_ratio(logarithm(per_outer * maximum(radius, magnitude(distance - other)))) {}

  /// Of the integral with the distance, negated.
  HEADRACE_LANES_INLINE Lanes<T> fall(Lanes<T> other, Lanes<T> per_square) const {
    return select(exist,
                  T{0.125} * (T{1} + other * other * per_square) * spread + T{0.25} * log_ratio * per_square,
                  T{0});
  }
};

template <class T>
struct RadiusPass {
  AllPairsJob<T> job;

  HEADRACE_LANES_INLINE void operator()(int atom, const Crew<T, threads>& crew) const {
    const T radius = job.radii[atom];
    Lanes<T> sum = T{0};
    each_other(job, atom, crew, [&](int first, const Triple<T>& to, Truths<T> is_other) {
      const Lanes<T> squared = select(is_other, to.dot(to), T{1});
      const Lanes<T> per_length = inverse_root(squared);
      const Lanes<T> distance = squared * per_length;
      const Lanes<T> other = load(job.scaled_radii + first);
      const Shells<T> shells(distance, radius, other);
      const Lanes<T> engulfed =
          select(other - distance > radius, T{2} * (1 / radius - shells.per_inner), T{0});
      const Lanes<T> part = shells.per_inner - shells.per_outer -
                            T{0.25} * (distance - other * other * per_length) * shells.spread +
                            T{0.5} * shells.log_ratio * per_length + engulfed;
      sum = sum + select(both(is_other, shells.exist), part, T{0});
    });
    const double integral = crew.sum(sum) / 2;
    if (!crew.leads) {
      return;
    }
    double descreened = integral;
    double rate = 1;
    if (job.electrostatics == Electrostatics::obc2) {
      const double psi = integral * radius;
      const double bounded = std::tanh(psi * (1 + psi * (-0.8 + 4.85 * psi)));
      descreened = bounded / (radius + job.radius_offset);
      rate =
          (1 - bounded * bounded) * (1 + psi * (-1.6 + 14.55 * psi)) * radius / (radius + job.radius_offset);
    }
    // As in AMBER, a radius that would be negative is 30 angstroms.
    const double per_born = 1.0 / radius - descreened;
    job.born_radii[atom] = static_cast<T>(per_born > 0 ? 1 / per_born : 30);
    job.slopes[atom] = static_cast<T>(per_born > 0 ? rate / (per_born * per_born) : 0);
  }
};

template <class T>
HEADRACE_LANES_INLINE void add_force(const AllPairsJob<T>& job, int atom, const Vector& force) {
  job.pass.forces.add(atom, force);
  if (job.pass.measures) {
    Virial virial;
    virial.add({job.places[0][atom], job.places[1][atom], job.places[2][atom]}, force);
    virial.add_to(job.pass.tally, atom);
  }
}

template <class T>
struct PairPass {
  AllPairsJob<T> job;

  HEADRACE_LANES_INLINE Truths<T> without_exclusions(int atom, int first, Truths<T> counts, int& next) const {
    const Exclusions& exclusions = job.exclusions;
    for (; next < exclusions.starts[atom + 1] && exclusions.others[next] < first + lane_count<T>; ++next) {
      counts = both(counts, magnitude(counting_from<T>(first - exclusions.others[next])) > T{0});
    }
    return counts;
  }

  HEADRACE_LANES_INLINE void report_overlap(int atom, int first) const {
    for (int other = first; other < std::min(first + lane_count<T>, job.pass.atoms); ++other) {
      if (other != atom && length(job.pass.positions[other] - job.pass.positions[atom]) < 2 * job.overlap) {
        job.pass.forces.status->report(Fault::overlap, job.pass.forces.step, atom, other);
      }
    }
  }

  HEADRACE_LANES_INLINE void operator()(int atom, const Crew<T, threads>& crew) const {
    if (job.pass.forces.is_halted()) {
      return;
    }
    const bool has_solvent = job.electrostatics != Electrostatics::vacuum;
    const T charge = job.charges[atom];
    const T born = job.born_radii[atom];
    const auto screening = static_cast<T>(-screened_share(job.electrostatics));
    const std::uint32_t table_row = job.type_of[atom] * job.types;
    int next = job.exclusions.starts[atom];
    Triple<T> force = Triple<T>::zero();
    Triple<T> energies = force;  // Lennard-Jones, Coulomb and Born.
    Lanes<T> by_born = T{0};
    each_other(job, atom, crew, [&](int first, const Triple<T>& to, Truths<T> is_other) {
      const Truths<T> counts = without_exclusions(atom, first, is_other, next);
      const Lanes<T> squared = to.dot(to);
      if (any(both(counts, squared < job.overlap * job.overlap))) {
        report_overlap(atom, first);
      }
      const Lanes<T> per_length = select(counts, inverse_root(squared), T{0});
      const Lanes<T> per_square = per_length * per_length;
      const Lanes<T> sixth = per_square * per_square * per_square;
      const Lanes<T> repulsion = pick(job.repulsion + table_row, job.type_of + first, ~0U) * sixth * sixth;
      const Lanes<T> dispersion = pick(job.dispersion + table_row, job.type_of + first, ~0U) * sixth;
      const Lanes<T> charges = load(job.charges + first) * charge;
      Lanes<T> push = (repulsion - dispersion + charges * per_length) * per_square;
      energies.x = energies.x + repulsion * (T{1} / 12) - dispersion * (T{1} / 6);
      energies.y = energies.y + charges * per_length;
      if (has_solvent) {
        // The atom itself is among these, and the padding has no charge.
        const Lanes<T> other_born = load(job.born_radii + first);
        const Lanes<T> product = other_born * born;
        const Lanes<T> ratio = T{0.25} * squared * inverse(product);
        const Lanes<T> decay = exponential(maximum(-ratio, T{-80}));
        const Lanes<T> per_effective = inverse_root(squared + product * decay);
        const Lanes<T> energy = screening * charges * per_effective;
        const Lanes<T> steepness = energy * per_effective * per_effective;
        push = push + steepness * (T{1} - T{0.25} * decay);
        by_born = by_born - T{0.5} * steepness * decay * (T{1} + ratio) * other_born;
        energies.z = energies.z + energy;
      }
      force.add(to, push);
    });
    const Vector sum = sum_of(crew, force);
    const Vector energy = 0.5 * sum_of(crew, energies);
    const T slope = crew.sum(by_born);
    if (crew.leads) {
      job.slopes[atom] *= slope;
      add_force(job, atom, -sum);
    }
    if (crew.leads && job.pass.measures) {
      job.pass.tally.add(lennard_jones_energy, atom, energy.x);
      job.pass.tally.add(coulomb_energy, atom, energy.y);
      job.pass.tally.add(born_energy, atom, energy.z);
    }
  }
};

template <class T>
struct ChainPass {
  AllPairsJob<T> job;

  HEADRACE_LANES_INLINE void operator()(int atom, const Crew<T, threads>& crew) const {
    if (job.pass.forces.is_halted()) {
      return;
    }
    const T radius = job.radii[atom];
    const T scaled = job.scaled_radii[atom];
    const T slope = job.slopes[atom];
    Triple<T> force = Triple<T>::zero();
    each_other(job, atom, crew, [&](int first, const Triple<T>& to, Truths<T> is_other) {
      const Lanes<T> squared = select(is_other, to.dot(to), T{1});
      const Lanes<T> per_length = inverse_root(squared);
      const Lanes<T> distance = squared * per_length;
      const Lanes<T> other = load(job.scaled_radii + first);
      const Lanes<T> own_part =
          Shells<T>(distance, radius, other).fall(other, per_length * per_length) * slope;
      const Lanes<T> other_part =
          Shells<T>(distance, load(job.radii + first), scaled).fall(scaled, per_length * per_length) *
          load(job.slopes + first);
      force.add(to, select(is_other, (own_part + other_part) * per_length, T{0}));
    });
    const Vector sum = sum_of(crew, force);
    if (crew.leads) {
      add_force(job, atom, -sum);
    }
  }
};

template <class T>
void add_forces(Executor& executor, const AllPairsJob<T>& job) {
  const int atoms = job.pass.atoms;
  // From the first atom, so that a molecule that wanders off loses no digits.
  kernel::for_each(dynamic_cast<kernel::ThisExecutor&>(executor), atoms,
                   [=] HEADRACE_KERNEL(std::int64_t atom) {
                     const Vector place = job.pass.positions[atom] - job.pass.positions[0];
                     job.places[0][atom] = static_cast<T>(place.x);
                     job.places[1][atom] = static_cast<T>(place.y);
                     job.places[2][atom] = static_cast<T>(place.z);
                   });
  const bool has_solvent = job.electrostatics != Electrostatics::vacuum;
  if (has_solvent) {
    for_crews<T, threads>(executor, atoms, atoms, RadiusPass<T>{job});
  }
  for_crews<T, threads>(executor, atoms, atoms, PairPass<T>{job});
  if (has_solvent) {
    for_crews<T, threads>(executor, atoms, atoms, ChainPass<T>{job});
  }
}

Kernels<AllPairsJob> all_kernels() {
  return {add_forces<float>, add_forces<double>};
}

}  // namespace
HEADRACE_LANES_END

#if HEADRACE_LANES_ONCE
namespace headrace::particles {

HEADRACE_LANES_EXPORT(all_kernels);

Kernels<AllPairsJob> all_pairs_kernels(kernel::ThisExecutor& /*executor*/) {
  return HEADRACE_LANES_DISPATCH(all_kernels)();
}

}  // namespace headrace::particles
#endif
