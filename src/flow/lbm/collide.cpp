// Every cell is collided alike, within obstacles too, so the kernel moves only the populations: each once in
// and once out, a thread or a lane for each cell. The equilibrium is He and Luo's incompressible one, and the
// force Guo's.
#include "flow/lbm/collide.hpp"

#define HEADRACE_LANES_FILE "flow/lbm/collide.cpp"
#include "flow/engine/sites.hpp"

HEADRACE_LANES_BEGIN(flow)
namespace {

template <class T, int Dimensions>
using Slots = std::array<T*, directions_in(Dimensions)>;

template <class T, int Dimensions>
struct Node {
  static constexpr int directions = directions_in(Dimensions);
  using V = Lanes<T>;

  V populations[directions];
  V density;  ///< Less 1.
  V velocity[Dimensions];

  /// A sum that begins with minus zero costs the compiler no addition.
  template <class Values>
  static HEADRACE_LANES_INLINE V along(int direction, const Values& vector) {
    V sum = -T{0};
    HEADRACE_LANES_UNROLL
    for (int axis = 0; axis < Dimensions; ++axis) {
      sum = step_along(direction, axis) == 0  ? sum
            : step_along(direction, axis) > 0 ? sum + vector[axis]
                                              : sum - vector[axis];
    }
    return sum;
  }

  template <class Values>
  HEADRACE_LANES_INLINE V velocity_times(const Values& vector) const {
    V sum = velocity[0] * vector[0] + velocity[1] * vector[1];
    if constexpr (Dimensions == 3) {
      sum = sum + velocity[2] * vector[2];
    }
    return sum;
  }

  HEADRACE_LANES_INLINE void take_moments(const std::array<T, 3>& force) {
    density = populations[0];
    HEADRACE_LANES_UNROLL
    for (int axis = 0; axis < Dimensions; ++axis) {
      velocity[axis] = force[axis] / 2;
    }
    HEADRACE_LANES_UNROLL
    for (int direction = 1; direction < directions; direction += 2) {
      density = density + (populations[direction] + populations[direction + 1]);
      const V flux = populations[direction] - populations[direction + 1];
      HEADRACE_LANES_UNROLL
      for (int axis = 0; axis < Dimensions; ++axis) {
        const int step = step_along(direction, axis);
        velocity[axis] = step == 0  ? velocity[axis]
                         : step > 0 ? velocity[axis] + flux
                                    : velocity[axis] - flux;
      }
    }
  }

  /// The norm of the stress that is not the equilibrium's.
  HEADRACE_LANES_INLINE V stress() const {
    V squares = -T{0};
    HEADRACE_LANES_UNROLL
    for (int entry = 0; entry < Dimensions * Dimensions; ++entry) {
      const int one = entry / Dimensions;
      const int other = entry % Dimensions;
      V sum = -velocity[one] * velocity[other];
      sum = one == other ? sum - density * (T{1} / 3) : sum;
      HEADRACE_LANES_UNROLL
      for (int direction = 1; direction < directions; direction += 2) {
        const int sign = step_along(direction, one) * step_along(direction, other);
        const V pair = populations[direction] + populations[direction + 1];
        sum = sign == 0 ? sum : sign > 0 ? sum + pair : sum - pair;
      }
      squares = one > other ? squares : squares + (one == other ? sum : sum + sum) * sum;
    }
    return root(squares);
  }

  /// A pair's sum and its difference relax at their own rates.
  template <bool Forced>
  HEADRACE_LANES_INLINE void relax(V even_rate, V odd_rate, const std::array<T, 3>& force) {
    const V at_rest = density - T{1.5} * velocity_times(velocity);
    const V work = T{3} * velocity_times(force);
    const V even_share = T{1} - T{0.5} * even_rate;
    const V odd_share = T{1} - T{0.5} * odd_rate;
    constexpr T own_weight = weight_of(0, Dimensions);
    populations[0] = populations[0] + even_rate * (own_weight * at_rest - populations[0]);
    if constexpr (Forced) {
      populations[0] = populations[0] - own_weight * even_share * work;
    }
    HEADRACE_LANES_UNROLL
    for (int direction = 1; direction < directions; direction += 2) {
      const T weight = weight_of(direction, Dimensions);
      const V speed = along(direction, velocity);
      const V forth = populations[direction];
      const V back = populations[direction + 1];
      V even = even_rate * (weight * (at_rest + T{4.5} * speed * speed) - T{0.5} * (forth + back));
      V odd = odd_rate * (3 * weight * speed - T{0.5} * (forth - back));
      if constexpr (Forced) {
        const V push = along(direction, force);
        even = even + weight * even_share * (T{9} * speed * push - work);
        odd = odd + 3 * weight * odd_share * push;
      }
      populations[direction] = forth + (even + odd);
      populations[direction + 1] = back + (even - odd);
    }
  }
};

template <class T, int Dimensions>
Slots<T, Dimensions> slots_of(const Populations<T>& populations, T* (Populations<T>::*which)(int) const) {
  Slots<T, Dimensions> slots{};
  for (int direction = 0; direction < directions_in(Dimensions); ++direction) {
    slots[direction] = (populations.*which)(direction);
  }
  return slots;
}

/// `Full` has a force and Smagorinsky's viscosity.
template <class T, int Dimensions, bool Full>
struct Collide {
  Slots<T, Dimensions> incoming;
  Slots<T, Dimensions> own;
  // These are the same again, so that no address is kept in a register from its load to its store.
  Slots<T, Dimensions> outgoing;
  Slots<T, Dimensions> bounced;
  Cell cells;
  Collision<T> rule;

  HEADRACE_LANES_INLINE void operator()(const Site<T>& site) const {
    const bool is_inner = is_inner_row(site.cell, cells, Dimensions);
    // The column whose neighbour against each step along x is a wall.
    const int walled[3] = {is_inner ? rule.walled_columns[1] : -1, -1,
                           is_inner ? rule.walled_columns[0] : -1};
    Node<T, Dimensions> node;
    HEADRACE_LANES_UNROLL
    for (int direction = 0; direction < node.directions; ++direction) {
      const int step = step_along(direction, 0);
      node.populations[direction] =
          site.read_but_for(walled[1 + step], (step == 0 ? incoming : own)[direction], incoming[direction]);
    }
    node.take_moments(Full ? rule.force : std::array<T, 3>{-T{0}, -T{0}, -T{0}});
    Lanes<T> even_rate = rule.even_rate;
    Lanes<T> odd_rate = rule.odd_rate;
    if (Full && rule.smagorinsky > 0) {
      const T time = 1 / rule.even_rate;
      even_rate = T{2} * inverse(time + root(time * time + rule.smagorinsky * node.stress()));
      odd_rate = rule.has_one_rate ? even_rate : odd_rate;
    }
    node.template relax<Full>(even_rate, odd_rate, rule.force);
    HEADRACE_LANES_UNROLL
    for (int direction = 0; direction < node.directions; ++direction) {
      const int step = step_along(direction, 0);
      site.write_but_for(walled[1 - step], step == 0 ? outgoing[direction] : bounced[opposite(direction)],
                         outgoing[direction], node.populations[direction]);
    }
  }
};

template <class T, int Dimensions>
void collide_in(Executor& executor, const Populations<T>& populations, const Collision<T>& rule,
                Planes planes) {
  const auto incoming = slots_of<T, Dimensions>(populations, &Populations<T>::incoming);
  const auto outgoing = slots_of<T, Dimensions>(populations, &Populations<T>::outgoing);
  const auto own = slots_of<T, Dimensions>(populations, &Populations<T>::own);
  const Grid& grid = populations.grid;
  if (rule.smagorinsky > 0 || rule.force != std::array<T, 3>{}) {
    for_cells<T>(executor, grid, planes,
                 Collide<T, Dimensions, true>{incoming, own, outgoing, own, grid.cells, rule},
                 populations.is_odd);
  } else {
    for_cells<T>(executor, grid, planes,
                 Collide<T, Dimensions, false>{incoming, own, outgoing, own, grid.cells, rule},
                 populations.is_odd);
  }
}

template <class T, int Dimensions>
void observe_in(Executor& executor, const Populations<T>& populations, const std::array<T, 3>& force,
                const std::array<T*, 4>& fields, T speed, T pressure) {
  const auto incoming = slots_of<T, Dimensions>(populations, &Populations<T>::incoming);
  for_cells<T>(executor, populations.grid, populations.grid.planes(),
               [=] HEADRACE_KERNEL(const Site<T>& site) {
                 Node<T, Dimensions> node;
                 HEADRACE_LANES_UNROLL
                 for (int direction = 0; direction < node.directions; ++direction) {
                   node.populations[direction] = site.read(incoming[direction]);
                 }
                 node.take_moments(force);
                 for (int axis = 0; axis < Dimensions; ++axis) {
                   site.write(fields[axis], speed * node.velocity[axis]);
                 }
                 site.write(fields[Dimensions], pressure * node.density);
               });
}

/// One direction at a time, since it is done once.
template <class T>
void equilibrate(Executor& executor, const Populations<T>& populations, const Collision<T>& rule,
                 const std::array<T*, 4>& fields, T speed, T pressure) {
  for (int direction = 0; direction < directions_in(rule.dimensions); ++direction) {
    T* const slot = populations.incoming(direction);
    const T weight = weight_of(direction, rule.dimensions);
    const Cell step = step_of(direction);
    for_cells<T>(executor, populations.grid, populations.grid.planes(),
                 [=] HEADRACE_KERNEL(const Site<T>& site) {
                   Lanes<T> along = T{0};
                   Lanes<T> square = T{0};
                   for (int axis = 0; axis < rule.dimensions; ++axis) {
                     const Lanes<T> velocity = site.read(fields[axis]) / speed - rule.force[axis] / 2;
                     along = along + static_cast<T>(step[axis]) * velocity;
                     square = square + velocity * velocity;
                   }
                   site.write(slot, weight * (site.read(fields[rule.dimensions]) / pressure +
                                              along * (T{3} + T{4.5} * along) - T{1.5} * square));
                 });
  }
}

template <class T>
void collide(Executor& executor, const Populations<T>& populations, const Collision<T>& rule, Planes planes) {
  (rule.dimensions == 2 ? collide_in<T, 2> : collide_in<T, 3>)(executor, populations, rule, planes);
}

template <class T>
void observe(Executor& executor, const Populations<T>& populations, const Collision<T>& rule,
             const std::array<T*, 4>& fields, T speed, T pressure) {
  (rule.dimensions == 2 ? observe_in<T, 2> : observe_in<T, 3>)(executor, populations, rule.force, fields,
                                                               speed, pressure);
}

AllCollisionKernels all_collision_kernels() {
  return {{collide<float>, observe<float>, equilibrate<float>},
          {collide<double>, observe<double>, equilibrate<double>}};
}

}  // namespace
HEADRACE_LANES_END

#if HEADRACE_LANES_ONCE
namespace headrace::flow {

HEADRACE_LANES_EXPORT(all_collision_kernels);

AllCollisionKernels collision_kernels(kernel::ThisExecutor& /*executor*/) {
  return HEADRACE_LANES_DISPATCH(all_collision_kernels)();
}

}  // namespace headrace::flow
#endif
