// A crew takes a few targets and a chunk of the sources, with a source in each lane. So a few targets, as in
// most of Hermite's steps, still fill the device.
#include "particles/nbody/gravity.hpp"

#define HEADRACE_LANES_FILE "particles/nbody/gravity.cpp"
#include "particles/engine/lanes.hpp"

HEADRACE_LANES_BEGIN(particles)
namespace {

constexpr int threads = 32;

template <class T, Pull pull>
struct Puller {
#ifdef HEADRACE_COMPILING_FOR_GPU
  static constexpr int together = pull == Pull::with_jerk ? 2 : 4;
#else
  static constexpr int together = pull == Pull::with_jerk ? 1 : 2;
#endif

  struct Target {
    int body;
    Triple<T> position;
    Triple<T> velocity;
    Triple<T> acceleration;
    Triple<T> jerk;
  };

  GravityJob<T> job;

  HEADRACE_LANES_INLINE static Triple<T> one_of(const std::array<T*, 3>& axes, int body) {
    return {axes[0][body], axes[1][body], axes[2][body]};
  }
  HEADRACE_LANES_INLINE static Triple<T> some_of(const std::array<T*, 3>& axes, int first) {
    return {load(axes[0] + first), load(axes[1] + first), load(axes[2] + first)};
  }

  HEADRACE_LANES_INLINE void add(Target& target, int first, const Triple<T>& position, Lanes<T> mass) const {
    const Triple<T> to = position - target.position;
    const Lanes<T> per_length =
        inverse_root(to.z * to.z + (to.y * to.y + (to.x * to.x + job.squared_softening)));
    const Lanes<T> per_square = per_length * per_length;
    if constexpr (pull == Pull::potential) {
      const Truths<T> counts = both(magnitude(counting_from<T>(first - target.body)) > T{0}, mass > T{0});
      const Lanes<T> depth = select(counts, mass * per_length, T{0});
      target.acceleration =
          target.acceleration + Triple<T>{depth, select(counts, depth * per_square, T{0}), T{0}};
      return;
    }
    const Lanes<T> strength = mass * per_length * per_square;
    target.acceleration.add(to, strength);
    if constexpr (pull == Pull::with_jerk) {
      Triple<T> relative = some_of(job.bodies.velocities, first) - target.velocity;
      relative.add(to, T{-3} * to.dot(relative) * per_square);
      target.jerk.add(relative, strength);
    }
  }

  HEADRACE_LANES_INLINE void operator()(int item, const Crew<T, threads>& crew) const {
    const int chunk = item % job.chunks;
    const int first_target = item / job.chunks * together;
    std::array<Target, together> targets;
    HEADRACE_LANES_UNROLL
    for (int member = 0; member < together; ++member) {
      const int number = std::min(first_target + member, job.count - 1);
      const int body = job.targets != nullptr ? job.targets[number] : number;
      targets[member] = {body, one_of(job.bodies.positions, body),
                         pull == Pull::with_jerk ? one_of(job.bodies.velocities, body) : Triple<T>::zero(),
                         Triple<T>::zero(), Triple<T>::zero()};
    }
    const int each = round_up(ceil_div(job.sources, job.chunks), threads);
    const int end = std::min((chunk + 1) * each, job.sources);
#ifdef __CUDA_ARCH__
#pragma unroll 4
#endif
    for (int first = chunk * each + crew.lane; first < end; first += crew.size) {
      const Triple<T> position = some_of(job.bodies.positions, first);
      const Lanes<T> mass = load(job.bodies.masses + first);
      HEADRACE_LANES_UNROLL
      for (int member = 0; member < together; ++member) {
        add(targets[member], first, position, mass);
      }
    }
    HEADRACE_LANES_UNROLL
    for (int member = 0; member < together; ++member) {
      const Vector acceleration = sum_of(crew, targets[member].acceleration);
      const Vector jerk = pull == Pull::with_jerk ? sum_of(crew, targets[member].jerk) : Vector();
      if (crew.leads && first_target + member < job.count) {
        const std::int64_t place = std::int64_t{chunk} * job.count + first_target + member;
        job.accelerations[place] = acceleration;
        if constexpr (pull == Pull::with_jerk) {
          job.jerks[place] = jerk;
        }
      }
    }
  }

  void run(Executor& executor) const {
    for_crews<T, threads>(executor, ceil_div(job.count, together) * job.chunks, job.sources / job.chunks,
                          *this);
  }
};

template <class T>
void sum_pulls(Executor& executor, const GravityJob<T>& job) {
  if (job.pull == Pull::acceleration) {
    Puller<T, Pull::acceleration>{job}.run(executor);
  } else if (job.pull == Pull::with_jerk) {
    Puller<T, Pull::with_jerk>{job}.run(executor);
  } else if constexpr (std::is_same_v<T, double>) {
    Puller<T, Pull::potential>{job}.run(executor);
  }
}

Kernels<GravityJob> all_kernels() {
  return {sum_pulls<float>, sum_pulls<double>};
}

}  // namespace
HEADRACE_LANES_END

#if HEADRACE_LANES_ONCE
namespace headrace::particles {

HEADRACE_LANES_EXPORT(all_kernels);

Kernels<GravityJob> gravity_kernels(kernel::ThisExecutor& /*executor*/) {
  return HEADRACE_LANES_DISPATCH(all_kernels)();
}

}  // namespace headrace::particles
#endif
