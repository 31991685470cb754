// A thread takes a group through a whole step. With Langevin's thermostat that is Zhang's LF-middle scheme,
// whose velocities at half steps have the right distribution.
#include "particles/engine/motion.hpp"

#include "core/lanes/each_target.hpp"

HEADRACE_LANES_BEGIN(particles)
namespace {

#include "particles/engine/cluster-inl.hpp"

struct Mover {
  Movers movers;
  Move move;
  Limits limits;

  template <class Members>
  HEADRACE_LANES_INLINE void kick(Members& members) const {
    Members::each([&](int member) {
      Vector& velocity = members.velocities[member];
      velocity = move.keep * (velocity - move.drift) +
                 (move.kick * members.inverse_masses[member]) * members.forces[member];
    });
    const Vector& stretch = move.stretch;
    if (stretch.x != 1 || stretch.y != 1 || stretch.z != 1) {
      const Vector shift = (stretch - Vector{1, 1, 1}) * members.mean(members.positions);
      const Vector boost =
          Vector{1 / stretch.x - 1, 1 / stretch.y - 1, 1 / stretch.z - 1} * members.mean(members.velocities);
      Members::each([&](int member) {
        members.positions[member] += shift;
        members.velocities[member] += boost;
      });
    }
  }

  template <class Members>
  HEADRACE_LANES_INLINE void slow_down(Members& members) const {
    double most = 0;
    Members::each([&](int member) { most = std::max(most, square(members.velocities[member])); });
    const double factor = std::min(1.0, move.longest / (move.duration * std::sqrt(most)));
    Members::each([&](int member) { members.velocities[member] = factor * members.velocities[member]; });
  }

  template <class Members>
  HEADRACE_LANES_INLINE typename Members::Vectors ways_of(Members& members, const Group& group) const {
    const bool has_friction = move.friction_keeps < 1;
    if (has_friction || move.longest > 0) {
      members.confine(members.velocities);
    }
    if (move.longest > 0) {
      slow_down(members);
    }
    typename Members::Vectors ways = members.velocities;
    if (has_friction) {
      Members::each([&](int member) {
        Random random = move.random.branch(movers.forces.traits[group.atoms[member]].id);
        members.velocities[member] =
            move.friction_keeps * ways[member] +
            std::sqrt(static_cast<float>(move.noise_energy * members.inverse_masses[member])) *
                random.normals();
      });
      members.confine(members.velocities);
    }
    Members::each([&](int member) {
      ways[member] = (move.duration / 2) * (ways[member] + members.velocities[member]);
    });
    return ways;
  }

  HEADRACE_LANES_INLINE void put(int atom, const Vector& position, const Vector& reference) const {
    movers.positions[atom] = position;
    movers.forces.clear(atom);
    if (square(position - limits.stretch * reference) > limits.leeway) {
      kernel::atomic_min(movers.forces.status->halt, movers.forces.step + 1);
    }
  }

  HEADRACE_LANES_INLINE void fail(Fault fault, int atom) const {
    Status& status = *movers.forces.status;
    status.report(fault, movers.forces.step, movers.forces.traits[atom].id);
  }

  template <int Count, int Constraints>
  HEADRACE_LANES_INLINE void take(const Group& group) const {
    using Members = Cluster<Count, Constraints>;
    Members members(movers, group);
    // Loaded now, as after a store each would be waited for.
    typename Members::Vectors references;
    Members::each([&](int member) { references[member] = movers.reference[group.atoms[member]]; });
    kick(members);
    const typename Members::Vectors free_ways = ways_of(members, group);
    typename Members::Vectors ways = free_ways;
    if (!members.hold(ways, group)) {
      return fail(Fault::constraint, group.atoms[0]);
    }
    const double per_time = Constraints > 0 && move.duration > 0 ? 1 / move.duration : 0;
    Vector site;
    Members::each([&](int member) {
      const int atom = group.atoms[member];
      if (!(square(ways[member]) < limits.longest)) {
        return fail(Fault::speed, atom);
      }
      const Vector position = members.positions[member] + ways[member];
      put(atom, position, references[member]);
      movers.velocities[atom] =
          Constraints > 0 ? members.velocities[member] + per_time * (ways[member] - free_ways[member])
                          : members.velocities[member];
      site += Members::share_of(group, member) * position;
    });
    if (Count == 3 && group.site >= 0) {
      put(group.site, site, movers.reference[group.site]);
    }
  }
};

struct Observer {
  Movers movers;
  Look look;
  Tally tally;

  template <class Members>
  HEADRACE_LANES_INLINE void tally_motion(const Members& members, int item) const {
    const Vector centre = members.mean(members.positions);
    const Vector velocity = members.mean(members.velocities);
    const Vector momentum = members.mass() * velocity;
    Vector stress = momentum * velocity;
    double kinetic = 0;
    Members::each([&](int member) {
      kinetic += square(members.velocities[member]) / (2 * members.inverse_masses[member]);
      stress -= (members.positions[member] - centre) * members.forces[member];
    });
    tally.add(kinetic_total, item, kinetic);
    tally.add(group_stress_total, item, stress);
    tally.add(momentum_total, item, momentum);
  }

  template <class Members>
  HEADRACE_LANES_INLINE void tally_descent(const Members& members, int item) const {
    typename Members::Vectors accelerations;
    Members::each(
        [&](int member) { accelerations[member] = members.inverse_masses[member] * members.forces[member]; });
    members.confine(accelerations);
    Vector sums;
    double largest = 0;
    Members::each([&](int member) {
      const Vector force = (1 / members.inverse_masses[member]) * accelerations[member];
      const Vector& velocity = members.velocities[member];
      sums += {dot(force, velocity), dot(force, accelerations[member]),
               square(velocity) / members.inverse_masses[member]};
      largest = std::max(largest, square(force));
    });
    tally.add(descent_total, item, look.magnify * sums);
    kernel::atomic_max(movers.forces.status->largest_force, largest);
  }

  template <int Count, int Constraints>
  HEADRACE_LANES_INLINE void take(const Group& group) const {
    using Members = Cluster<Count, Constraints>;
    Members members(movers, group);
    Members::each([&](int member) {
      members.velocities[member] += (look.kick * members.inverse_masses[member]) * members.forces[member];
    });
    members.confine(members.velocities);
    Members::each([&](int member) {
      if (look.velocities != nullptr) {
        look.velocities[group.atoms[member]] = members.velocities[member];
      }
      if (look.forces != nullptr) {
        look.forces[group.atoms[member]] = members.forces[member];
      }
    });
    if (look.tallies) {
      tally_motion(members, group.atoms[0]);
    }
    if (look.magnify > 0) {
      tally_descent(members, group.atoms[0]);
    }
  }
};

template <class Work>
HEADRACE_LANES_INLINE void take_group(const Work& work, const Group& group) {
  switch (group.count) {
    case 1:
      return work.template take<1, 0>(group);
    case 2:
      return work.template take<2, 1>(group);
    case 3:
      return group.constraints == 3   ? work.template take<3, 3>(group)
             : group.constraints == 2 ? work.template take<3, 2>(group)
                                      : work.template take<3, 0>(group);
    case 4:
      return work.template take<4, 3>(group);
    default:
      return work.template take<5, 4>(group);
  }
}

#ifdef HEADRACE_COMPILING_FOR_GPU
constexpr int group_threads = 32;

/// Groups are few and slow, so small blocks spread them over all multiprocessors.
template <class Work>
__global__ void __launch_bounds__(group_threads) groups_kernel(const __grid_constant__ Work work) {
  const std::int64_t number = std::int64_t{blockIdx.x} * group_threads + threadIdx.x;
  if (number < work.movers.groups.size() && !work.movers.forces.is_halted()) {
    const Group group = work.movers.groups[number];
    take_group(work, group);
  }
}
#endif

template <class Work>
void for_groups(kernel::ThisExecutor& executor, const Work& work) {
  const View<const Group> groups = work.movers.groups;
  if (groups.empty()) {
    kernel::for_each(
        executor, work.movers.atoms,
        [=] HEADRACE_KERNEL(std::int64_t atom) {
          if (!work.movers.forces.is_halted()) {
            work.template take<1, 0>({.atoms = {static_cast<int>(atom)}});
          }
        },
        1024);
    return;
  }
#ifdef HEADRACE_COMPILING_FOR_GPU
  kernel::launch(executor, groups_kernel<Work>, {ceil_div(groups.size(), group_threads), group_threads},
                 work);
#else
  if (!work.movers.forces.is_halted()) {
    kernel::for_each(
        executor, groups.size(), [=](std::int64_t number) { take_group(work, groups[number]); }, 128);
  }
#endif
}

}  // namespace
HEADRACE_LANES_END

namespace headrace::particles {

void move_atoms(kernel::ThisExecutor& executor, const Movers& movers, const Move& move,
                const Limits& limits) {
  HEADRACE_LANES_TARGET::for_groups(executor, HEADRACE_LANES_TARGET::Mover{movers, move, limits});
}

void look_at(kernel::ThisExecutor& executor, const Movers& movers, const Look& look, const Tally& tally) {
  HEADRACE_LANES_TARGET::for_groups(executor, HEADRACE_LANES_TARGET::Observer{movers, look, tally});
}

}  // namespace headrace::particles
