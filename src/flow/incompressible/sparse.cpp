#include "flow/incompressible/sparse.hpp"

#include <cmath>

#include "headrace/kernel/portable.hpp"

namespace headrace::flow {

template <class T>
void set_ghosts(kernel::ThisExecutor& executor, const Grid& grid, const Box& layer,
                const GhostRules<T>& rules) {
  kernel::for_each(executor, layer.cells(), [=] HEADRACE_KERNEL(std::int64_t number) {
    const std::int64_t cell = grid.index(layer.cell(number));
    for (const GhostRule<T>& rule : rules) {
      if (rule.to != nullptr) {
        rule.to[cell] = rule.factor == 0 ? 0 : rule.factor * rule.from[cell] + rule.added;
      }
    }
  });
}

template <class T>
void hold(kernel::ThisExecutor& executor, View<const HeldFace<T>> faces, T step, T* velocity, T* taken) {
  kernel::for_each(executor, faces.size(), [=] HEADRACE_KERNEL(std::int64_t number) {
    const HeldFace<T> face = faces[number];
    const T before = velocity[face.index];
    const T after = std::isinf(face.damping) ? 0 : before / (1 + step * face.damping);
    velocity[face.index] = after;
    taken[number] += before - after - step * face.acceleration;
  });
}

template void set_ghosts(kernel::ThisExecutor&, const Grid&, const Box&, const GhostRules<float>&);
template void set_ghosts(kernel::ThisExecutor&, const Grid&, const Box&, const GhostRules<double>&);
template void hold(kernel::ThisExecutor&, View<const HeldFace<float>>, float, float*, float*);
template void hold(kernel::ThisExecutor&, View<const HeldFace<double>>, double, double*, double*);

}  // namespace headrace::flow
