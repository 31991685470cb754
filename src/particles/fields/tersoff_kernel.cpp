// A thread, or a lane of a vector, takes an atom: it picks the few neighbours within the cutoff from its row,
// finds the slopes of its own energy, and pushes those neighbours. So each triple is computed once, in one
// pass. On a GPU an atom with up to four bonds stays in registers.
#include "particles/fields/tersoff_kernel.hpp"

#include <numbers>

#define HEADRACE_LANES_FILE "particles/fields/tersoff_kernel.cpp"
#include "particles/engine/lanes.hpp"

HEADRACE_LANES_BEGIN(particles)
namespace {

#include "particles/fields/tersoff-inl.hpp"

/// What comes of one atom's bonds.
template <class T>
class Outcome {
 public:
  HEADRACE_LANES_INLINE void add(const Pass& pass, int neighbour, const std::array<T, 3>& to,
                                 const std::array<T, 3>& slope) {
    T factor = -1;
    if (pass.is_elaborate) {
      const Vector way{to[0], to[1], to[2]};
      const Vector force{-slope[0], -slope[1], -slope[2]};
      if (pass.velocities != nullptr) {
        // The energy that this atom's bonds give the neighbour is carried that far (Fan et al. 2015).
        virial_.diagonal += dot(force, pass.velocities[neighbour]) * way;
        return;
      }
      virial_.add(way, force);
      // The driving force does work at the rate of the heat current along it.
      factor -= static_cast<T>(dot(way, pass.drive));
    }
    pass.forces.add(neighbour, factor * slope[0], factor * slope[1], factor * slope[2]);
    force_ = {force_[0] + slope[0], force_[1] + slope[1], force_[2] + slope[2]};
  }

  HEADRACE_LANES_INLINE void finish(const Pass& pass, int atom, T energy) const {
    if (pass.velocities != nullptr) {
      return pass.tally.add(heat_current_total, atom, virial_.diagonal);
    }
    pass.forces.add(atom, force_[0], force_[1], force_[2]);
    if (pass.measures) {
      pass.tally.add(tersoff_energy, atom, energy);
      virial_.add_to(pass.tally, atom);
    }
  }

 private:
  std::array<T, 3> force_{};
  Virial virial_;
};

template <class T>
HEADRACE_LANES_INLINE T beyond_cutoff(const Rows& rows) {
  return static_cast<T>(rows.unit * 0x1p30);
}

#ifdef HEADRACE_COMPILING_FOR_GPU

constexpr int threads = 128;

template <class T, bool Many>
class Centre {
 public:
  HEADRACE_LANES_INLINE Centre(const TersoffJob<T>& job, int row)
      : job_(&job),
        rows_(&job.pass.rows),
        row_(row),
        own_(rows_->template sites_as<T>()[rows_->own[row]]),
        type_(Many ? job.pass.forces.traits[own_.tag].type : 0) {}

  /// Calls `work` with each entry within the cutoff.
  template <class Work>
  HEADRACE_LANES_INLINE void each_near(const Work& work) const {
    const auto* const fours = reinterpret_cast<const uint4*>(rows_->row(row_));
    const int length = rows_->lengths[row_];
    for (int place = 0; place < length; place += 4) {
      const uint4 four = fours[place / 4];
      const std::array entries{four.x, four.y, four.z, four.w};
      std::array<bool, 4> is_near{};
      HEADRACE_LANES_UNROLL
      for (int part = 0; part < 4; ++part) {
        const Triple<T> to = way_to(entries[part]);
        const T limit = Many ? job_->reaches[type_ * job_->types + (entries[part] & rows_->type_mask())]
                             : job_->first_reach;
        is_near[part] = place + part < length && to.dot(to) < limit;
      }
      HEADRACE_LANES_UNROLL
      for (int part = 0; part < 4; ++part) {
        if (is_near[part]) {
          work(entries[part]);
        }
      }
    }
  }

  template <int Most, bool Fixed>
  HEADRACE_LANES_INLINE void push(const std::array<std::uint32_t, Most>& entries, int count) const {
    Star<T, Many, Most, Fixed> star(*job_, static_cast<T>(type_), count);
    star.each([&](int bond) {
      star.set(bond, bond < count ? way_to(entries[bond]) : Triple<T>{beyond_cutoff<T>(*rows_), 0, 0},
               type_of(entries[bond]));
    });
    const T energy = star.energy();
    Outcome<T> outcome;
    star.each([&](int number) {
      if (number < count) {
        const auto& bond = star.bonds[number];
        const Triple<T> to = bond.direction * bond.length;
        outcome.add(job_->pass, static_cast<int>(site_of(entries[number]).tag), {to.x, to.y, to.z},
                    {bond.slope.x, bond.slope.y, bond.slope.z});
      }
    });
    outcome.finish(job_->pass, atom(), energy);
  }

  HEADRACE_LANES_INLINE int atom() const { return static_cast<int>(own_.tag); }

 private:
  HEADRACE_LANES_INLINE const Site<T>& site_of(std::uint32_t entry) const {
    return rows_->template sites_as<T>()[Many ? entry >> rows_->type_bits : entry];
  }
  HEADRACE_LANES_INLINE T type_of(std::uint32_t entry) const {
    return Many ? static_cast<T>(entry & rows_->type_mask()) : 0;
  }
  HEADRACE_LANES_INLINE Triple<T> way_to(std::uint32_t entry) const {
    const Site<T> site = site_of(entry);
    return reach_one(own_, site, static_cast<T>(rows_->unit)).to;
  }

  const TersoffJob<T>* job_;
  const Rows* rows_;
  int row_;
  Site<T> own_;
  int type_;
};

template <class T, bool Many>
__device__ __attribute__((noinline)) void push_many(const TersoffJob<T>& job, int row) {
  const Centre<T, Many> centre(job, row);
  std::array<std::uint32_t, most_bonds> entries;
  int count = 0;
  centre.each_near([&](std::uint32_t entry) { entries[std::min(count++, most_bonds - 1)] = entry; });
  const Forces& forces = job.pass.forces;
  if (count > most_bonds) {
    return forces.status->report(Fault::crowded, forces.step, forces.traits[centre.atom()].id);
  }
  centre.template push<most_bonds, false>(entries, count);
}

template <class T, bool Many>
__global__ void __launch_bounds__(threads, sizeof(T) == 4 ? 5 : 3)
    tersoff_kernel(const __grid_constant__ TersoffJob<T> job) {
  const auto row = static_cast<int>(blockIdx.x * threads + threadIdx.x);
  if (row >= job.pass.rows.count || job.pass.forces.is_halted()) {
    return;
  }
  const Centre<T, Many> centre(job, row);
  std::array<std::uint32_t, 4> entries{};
  int count = 0;
  centre.each_near([&](std::uint32_t entry) {
    entries = {entry, entries[0], entries[1], entries[2]};
    ++count;
  });
  count <= 4 ? centre.template push<4, true>(entries, count) : push_many<T, Many>(job, row);
}

template <class T>
void add_forces(Executor& executor, const TersoffJob<T>& job) {
  kernel::launch(executor, job.types > 1 ? tersoff_kernel<T, true> : tersoff_kernel<T, false>,
                 {ceil_div(job.pass.rows.count, threads), threads}, job);
}

#else

/// The bonds of a vector of atoms, on their way into lanes and out again.
template <class T, bool Many>
class Batch {
 public:
  static constexpr int width = lane_count<T>;

  explicit Batch(const TersoffJob<T>& job) : job_(&job) {}

  HEADRACE_LANES_INLINE void run(int first_row) {
    const int present = std::min(width, job_->pass.rows.count - first_row);
    most_ = 0;
    for (int lane = 0; lane < present; ++lane) {
      collect(first_row + lane, lane);
    }
    Star<T, Many, most_bonds, false> star(*job_, load(own_types_.data()), most_);
    star.each([&](int bond) { star.set(bond, get(slots_[bond].to), load(slots_[bond].type.data())); });
    Numbers energies;
    store(energies.data(), star.energy());
    star.each([&](int bond) { put(slots_[bond].slope, star.bonds[bond].slope); });
    for (int lane = 0; lane < present; ++lane) {
      Outcome<T> outcome;
      for (const Slot& slot : std::span(slots_).first(counts_[lane])) {
        outcome.add(job_->pass, slot.atoms[lane], {slot.to[0][lane], slot.to[1][lane], slot.to[2][lane]},
                    {slot.slope[0][lane], slot.slope[1][lane], slot.slope[2][lane]});
      }
      outcome.finish(job_->pass, atoms_[lane], energies[lane]);
    }
  }

 private:
  using Numbers = std::array<T, width>;
  using Axes = std::array<Numbers, 3>;

  struct Slot {
    Axes to;
    Numbers type;
    Axes slope;
    std::array<int, width> atoms;
  };

  HEADRACE_LANES_INLINE static Triple<T> get(const Axes& axes) {
    return {load(axes[0].data()), load(axes[1].data()), load(axes[2].data())};
  }
  HEADRACE_LANES_INLINE static void put(Axes& axes, const Triple<T>& lanes) {
    store(axes[0].data(), lanes.x);
    store(axes[1].data(), lanes.y);
    store(axes[2].data(), lanes.z);
  }

  HEADRACE_LANES_INLINE Slot& slot(int number) {
    if (number == most_) {
      Slot& fresh = slots_[most_++];
      put(fresh.to, {beyond_cutoff<T>(job_->pass.rows), T{0}, T{0}});
      fresh.type = {};
    }
    return slots_[number];
  }

  HEADRACE_LANES_INLINE void collect(int row, int lane) {
    const Rows& rows = job_->pass.rows;
    const Forces& forces = job_->pass.forces;
    const Site<T>* const sites = rows.sites_as<T>();
    const Site<T> own = sites[rows.own[row]];
    atoms_[lane] = static_cast<int>(own.tag);
    const int types = job_->types;
    const int type = Many ? forces.traits[atoms_[lane]].type : 0;
    own_types_[lane] = static_cast<T>(type);
    int count = 0;
    for (int place = 0; place < rows.lengths[row]; place += width) {
      const std::uint32_t* const entries = rows.row(row) + place;
      const Triple<T> to = reach(own, sites, entries, rows.type_bits, static_cast<T>(rows.unit)).to;
      const Lanes<T> squared = to.dot(to);
      const Lanes<T> limit =
          Many ? pick(job_->reaches + type * types, entries, rows.type_mask()) : job_->first_reach;
      Axes ways;
      put(ways, to);
      for (std::uint32_t near = bits_of(both(squared<limit, squared> T{0})); near != 0; near &= near - 1) {
        if (count == most_bonds) {
          forces.status->report(Fault::crowded, forces.step, forces.traits[atoms_[lane]].id);
          break;
        }
        const int from = std::countr_zero(near);
        Slot& into = slot(count++);
        for (int axis = 0; axis < 3; ++axis) {
          into.to[axis][lane] = ways[axis][from];
        }
        into.type[lane] = static_cast<T>(entries[from] & rows.type_mask());
        into.atoms[lane] = static_cast<int>(sites[entries[from] >> rows.type_bits].tag);
      }
    }
    counts_[lane] = count;
  }

  const TersoffJob<T>* job_;
  std::array<Slot, most_bonds> slots_;
  int most_ = 0;
  std::array<int, width> atoms_{};
  std::array<int, width> counts_{};
  Numbers own_types_{};
};

template <class T, bool Many>
void add_forces_of(Executor& executor, const TersoffJob<T>& job) {
  for_crews<T, 1>(executor, ceil_div(job.pass.rows.count, lane_count<T>), 128 * lane_count<T>,
                  [=](int batch, const auto& /*crew*/) { Batch<T, Many>(job).run(batch * lane_count<T>); });
}

template <class T>
void add_forces(Executor& executor, const TersoffJob<T>& job) {
  job.types > 1 ? add_forces_of<T, true>(executor, job) : add_forces_of<T, false>(executor, job);
}

#endif

Kernels<TersoffJob> all_kernels() {
  return {add_forces<float>, add_forces<double>};
}

}  // namespace
HEADRACE_LANES_END

#if HEADRACE_LANES_ONCE
namespace headrace::particles {

HEADRACE_LANES_EXPORT(all_kernels);

Kernels<TersoffJob> tersoff_kernels(kernel::ThisExecutor& /*executor*/) {
  return HEADRACE_LANES_DISPATCH(all_kernels)();
}

}  // namespace headrace::particles
#endif
