// A crew goes along an atom's row, and sums the force on that atom alone. Each pair is met twice, but nothing
// is scattered, and the sites of a row lie mostly side by side.
#include "particles/fields/pair_kernel.hpp"

#define HEADRACE_LANES_FILE "particles/fields/pair_kernel.cpp"
#include "particles/engine/lanes.hpp"

HEADRACE_LANES_BEGIN(particles)
namespace {

enum class Types : std::uint8_t { inert, one, many };

template <class T, bool Charged, bool Measures>
class RowSum {
 public:
  HEADRACE_LANES_INLINE RowSum(const PairJob<T>& job, int row)
      : job_(&job),
        row_(row),
        own_(job.pass.rows.template sites_as<T>()[job.pass.rows.own[row]]),
        atom_(Charged ? job.pass.rows.images[job.pass.rows.own[row]].atom : static_cast<int>(own_.tag)),
        type_(job.types > 1 ? job.pass.forces.traits[atom_].type : 0) {}

  template <class Crew>
  HEADRACE_LANES_INLINE void run(const Crew& crew) {
    if constexpr (Charged) {
      job_->is_inert[type_] != 0 ? go<Types::inert>(crew) : go<Types::many>(crew);
    } else {
      job_->types == 1 ? go<Types::one>(crew) : go<Types::many>(crew);
    }
    const Pass& pass = job_->pass;
    const Triple<T> force = force_;
    const std::array sums{crew.sum(force.x), crew.sum(force.y), crew.sum(force.z)};
    if (crew.leads) {
      pass.forces.add(atom_, -sums[0], -sums[1], -sums[2]);
    }
    if constexpr (Measures) {
      const Virial virial{0.5 * sum_of(crew, diagonal_), 0.5 * sum_of(crew, shear_)};
      const double lennard_jones = crew.sum(lennard_jones_);
      const double coulomb = crew.sum(coulomb_);
      if (crew.leads) {
        virial.add_to(pass.tally, row_);
        pass.tally.add(lennard_jones_energy, row_, lennard_jones / 2);
        pass.tally.add(coulomb_energy, row_, coulomb / 2);
      }
    }
  }

 private:
  template <Types types, class Crew>
  HEADRACE_LANES_INLINE void go(const Crew& crew) {
    const Rows& rows = job_->pass.rows;
    const Site<T>* const sites = rows.sites_as<T>();
    const T* const repulsion = job_->repulsion + type_ * job_->types;
    const T* const dispersion = job_->dispersion + type_ * job_->types;
    const auto unit = static_cast<T>(rows.unit);
    const std::uint32_t* const entries = rows.row(row_);
    const int length = rows.lengths[row_];
#ifdef __CUDA_ARCH__
    // The rows do not fit in the cache, and each site must wait for its entry.
    if (constexpr int line = 32; crew.lane * line < length) {
      asm volatile("prefetch.global.L2 [%0];" ::"l"(entries + crew.lane * line));
    }
#pragma unroll 4
#endif
    for (int place = crew.lane; place < length; place += crew.size) {
      const Reach<T> other = reach(own_, sites, entries + place, rows.type_bits, unit);
      if constexpr (types == Types::many) {
        add<true>(other, pick(repulsion, entries + place, rows.type_mask()),
                  pick(dispersion, entries + place, rows.type_mask()));
      } else {
        add<types == Types::one>(other, *repulsion, *dispersion);
      }
    }
  }

  template <bool Disperses>
  HEADRACE_LANES_INLINE void add(const Reach<T>& other, Lanes<T> repulsion, Lanes<T> dispersion) {
    const Lanes<T> squared = other.to.dot(other.to);
    // A vector may reach into the padding, which is the atom itself.
    const Truths<T> counts = lane_count<T> == 1 ? squared < job_->squared_cutoff
                                                : both(squared<job_->squared_cutoff, squared> T{0});
    Lanes<T> push = T{0};  // The force over the distance.
    Lanes<T> per_square;
    if constexpr (Charged) {
      const Screening<T>& screening = job_->screening;
      const Lanes<T> per_length = inverse_root(squared);
      const Lanes<T> place = squared * screening.per_square - T{1};
      const Lanes<T> charges = other.charge * std::bit_cast<T>(own_.tag);
      per_square = per_length * per_length;
      push = charges * (per_square * per_length - polynomial(screening.force, place));
      if constexpr (Measures) {
        coulomb_ =
            coulomb_ + select(counts, charges * (per_length - polynomial(screening.potential, place)), T{0});
      }
    } else {
      per_square = inverse(squared);
    }
    if constexpr (Disperses) {
      const Lanes<T> sixth = per_square * per_square * per_square;
      // The tables have 12 A and 6 B.
      const Lanes<T> part = (repulsion * sixth - dispersion) * (sixth * per_square);
      push = Charged ? push + part : part;
      if constexpr (Measures) {
        const Lanes<T> energy = (repulsion * (T{1} / 12) * (sixth + job_->shift) - dispersion * (T{1} / 6)) *
                                (sixth - job_->shift);
        lennard_jones_ = lennard_jones_ + select(counts, energy, T{0});
      }
    }
    const Triple<T> force = other.to * select(counts, push, T{0});
    force_ = force_ + force;
    if constexpr (Measures) {
      diagonal_ = diagonal_ + Triple<T>{other.to.x * force.x, other.to.y * force.y, other.to.z * force.z};
      shear_ = shear_ + Triple<T>{other.to.x * force.y, other.to.x * force.z, other.to.y * force.z};
    }
  }

  const PairJob<T>* job_;
  int row_;
  Site<T> own_;
  int atom_;
  int type_;
  Triple<T> force_ = Triple<T>::zero();  ///< On the others.
  Triple<T> diagonal_ = Triple<T>::zero();
  Triple<T> shear_ = Triple<T>::zero();
  Lanes<T> lennard_jones_ = T{0};
  Lanes<T> coulomb_ = T{0};
};

template <class T, bool Charged, bool Measures>
struct Summer {
  /// Rows with charges are several hundred long.
  static constexpr int threads = Charged ? 32 : 8;

  PairJob<T> job;

  HEADRACE_LANES_INLINE void operator()(int row, const Crew<T, threads>& crew) const {
    if (!job.pass.forces.is_halted()) {
      RowSum<T, Charged, Measures>(job, row).run(crew);
    }
  }
};

template <class T, bool Charged, bool Measures>
void sum_rows(Executor& executor, const PairJob<T>& job) {
  using Body = Summer<T, Charged, Measures>;
  for_crews<T, Body::threads>(executor, job.pass.rows.count, job.pass.rows.pitch, Body{job});
}

template <class T>
void add_forces(Executor& executor, const PairJob<T>& job) {
  if (job.has_charges) {
    job.pass.measures ? sum_rows<T, true, true>(executor, job) : sum_rows<T, true, false>(executor, job);
  } else {
    job.pass.measures ? sum_rows<T, false, true>(executor, job) : sum_rows<T, false, false>(executor, job);
  }
}

Kernels<PairJob> all_kernels() {
  return {add_forces<float>, add_forces<double>};
}

}  // namespace
HEADRACE_LANES_END

#if HEADRACE_LANES_ONCE
namespace headrace::particles {

HEADRACE_LANES_EXPORT(all_kernels);

Kernels<PairJob> pair_kernels(kernel::ThisExecutor& /*executor*/) {
  return HEADRACE_LANES_DISPATCH(all_kernels)();
}

}  // namespace headrace::particles
#endif
