#include "flow/incompressible/staggered.hpp"

#define HEADRACE_LANES_FILE "flow/incompressible/staggered.cpp"
#include "flow/engine/sites.hpp"

HEADRACE_LANES_BEGIN(flow)
namespace {

/// Advection is in the form of a divergence, which keeps the momentum and the kinetic energy. All is read
/// before anything is written, so that the compiler may share the loads.
template <class T, int Dimensions>
void predict_in(Executor& executor, const Staggered<T>& flow, const Prediction<T>& stage) {
  for_cells<T>(executor, flow.grid, flow.grid.planes(), [=] HEADRACE_KERNEL(const Site<T>& site) {
    using V = Lanes<T>;
    V rates[Dimensions];
    V predicted[Dimensions];
    HEADRACE_LANES_UNROLL
    for (int axis = 0; axis < Dimensions; ++axis) {
      const std::int64_t back = axis == 0 ? -1 : -flow.grid.stride[axis];
      const V own = site.read(flow.velocity[axis]);
      V rate = -T{0};
      HEADRACE_LANES_UNROLL
      for (int other = 0; other < Dimensions; ++other) {
        const std::int64_t next = other == 0 ? 1 : flow.grid.stride[other];
        const V above = site.read(flow.velocity[axis], next);
        const V below = site.read(flow.velocity[axis], -next);
        const V leaving = (own + above) * (site.read(flow.velocity[other], next) +
                                           site.read(flow.velocity[other], next + back));
        const V entering =
            (own + below) * (site.read(flow.velocity[other]) + site.read(flow.velocity[other], back));
        const T per_length = flow.per_length[other];
        rate = rate + per_length / 4 * (entering - leaving) +
               stage.viscosity * per_length * per_length * ((above - own) + (below - own));
      }
      const V push = stage.acceleration[axis] -
                     flow.per_length[axis] * (site.read(flow.pressure) - site.read(flow.pressure, back));
      V change = stage.step_of_new * rate + (stage.step_of_new + stage.step_of_old) * push;
      if (stage.step_of_old != 0) {
        change = change + stage.step_of_old * site.read(stage.rates[axis]);
      }
      predicted[axis] = own + change;
      rates[axis] = rate;
    }
    HEADRACE_LANES_UNROLL
    for (int axis = 0; axis < Dimensions; ++axis) {
      site.write(stage.predicted[axis], predicted[axis]);
      site.write(stage.rates[axis], rates[axis]);
    }
  });
}

template <class T, int Dimensions>
void take_divergence_in(Executor& executor, const Staggered<T>& flow) {
  for_cells<T>(executor, flow.grid, flow.grid.planes(), [=] HEADRACE_KERNEL(const Site<T>& site) {
    Lanes<T> sum = -T{0};
    HEADRACE_LANES_UNROLL
    for (int axis = 0; axis < Dimensions; ++axis) {
      sum = sum + flow.per_length[axis] * (site.read(flow.velocity[axis], flow.grid.stride[axis]) -
                                           site.read(flow.velocity[axis]));
    }
    site.write(flow.correction, sum);
  });
}

template <class T, int Dimensions>
void correct_in(Executor& executor, const Staggered<T>& flow, Planes planes, T to_pressure, T* most) {
  for_cells<T>(executor, flow.grid, planes, [=] HEADRACE_KERNEL(const Site<T>& site) {
    const Lanes<T> own = site.read(flow.correction);
    const Lanes<T> pressure = site.read(flow.pressure) + to_pressure * own;
    Lanes<T> velocity[Dimensions];
    Lanes<T> crossed = -T{0};
    HEADRACE_LANES_UNROLL
    for (int axis = 0; axis < Dimensions; ++axis) {
      velocity[axis] = site.read(flow.velocity[axis]) -
                       flow.per_length[axis] * (own - site.read(flow.correction, -flow.grid.stride[axis]));
      crossed = crossed + flow.per_length[axis] * magnitude(velocity[axis]);
    }
    HEADRACE_LANES_UNROLL
    for (int axis = 0; axis < Dimensions; ++axis) {
      site.write(flow.velocity[axis], velocity[axis]);
    }
    site.write(flow.pressure, pressure);
    if (most != nullptr) {
      site.raise(most, crossed);
    }
  });
}

template <class T>
void predict(Executor& executor, const Staggered<T>& flow, const Prediction<T>& stage) {
  (flow.grid.cut == 1 ? predict_in<T, 2> : predict_in<T, 3>)(executor, flow, stage);
}

template <class T>
void take_divergence(Executor& executor, const Staggered<T>& flow) {
  (flow.grid.cut == 1 ? take_divergence_in<T, 2> : take_divergence_in<T, 3>)(executor, flow);
}

template <class T>
void correct(Executor& executor, const Staggered<T>& flow, Planes planes, T to_pressure, T* most) {
  (flow.grid.cut == 1 ? correct_in<T, 2> : correct_in<T, 3>)(executor, flow, planes, to_pressure, most);
}

template <class T>
void average(Executor& executor, const Grid& grid, const T* from, std::int64_t offset, T factor, T added,
             T* to) {
  for_cells<T>(executor, grid, grid.planes(), [=] HEADRACE_KERNEL(const Site<T>& site) {
    site.write(to, factor / 2 * (site.read(from) + site.read(from, offset)) + added);
  });
}

AllStaggeredKernels all_staggered_kernels() {
  return {{predict<float>, take_divergence<float>, correct<float>, average<float>},
          {predict<double>, take_divergence<double>, correct<double>, average<double>}};
}

}  // namespace
HEADRACE_LANES_END

#if HEADRACE_LANES_ONCE
namespace headrace::flow {

HEADRACE_LANES_EXPORT(all_staggered_kernels);

AllStaggeredKernels staggered_kernels(kernel::ThisExecutor& /*executor*/) {
  return HEADRACE_LANES_DISPATCH(all_staggered_kernels)();
}

}  // namespace headrace::flow
#endif
