#include "flow/shallow/sparse.hpp"

#include "flow/engine/sites.hpp"
// It needs the lanes.
#include "flow/shallow/fluxes-inl.hpp"

HEADRACE_LANES_BEGIN(flow)
namespace {

using kernel::ThisExecutor;

/// The sum of the two axes' Courant numbers. Below a half, no cap binds unless the waves quicken within the
/// step.
constexpr double courant = 0.45;

template <class T>
void plan_step(Executor& executor, const ShallowStage<T>& stage, const StepRule& rule) {
  kernel::for_each(dynamic_cast<ThisExecutor&>(executor), 1, [=] HEADRACE_KERNEL(std::int64_t) {
    Clock<T>& clock = *stage.clock;
    double crossings[2];
    for (int axis = 0; axis < 2; ++axis) {
      crossings[axis] =
          maximum<double>(clock.speeds[axis], rule.least_speeds[axis]) * stage.per_length[axis] + 1e-30;
    }
    const double next =
        minimum(clock.time + minimum(courant / (crossings[0] + crossings[1]), rule.longest), rule.stop);
    clock.runs =
        clock.speeds[0] + clock.speeds[1] < highest_wave_speed && next > clock.time && next <= rule.end ? 1
                                                                                                        : 0;
    if (clock.runs == 0) {
      return;
    }
    const double step = next - clock.time;
    for (int axis = 0; axis < 2; ++axis) {
      clock.caps[axis] = static_cast<T>(crossings[axis] / (crossings[0] + crossings[1]) /
                                        (2 * step * stage.per_length[axis]));
      clock.speeds[axis] = 0;
    }
    clock.rain =
        rule.rain.count > 0 ? static_cast<T>(rule.rain.total(next) - rule.rain.total(clock.time)) : 0;
    clock.rained += clock.rain;
    clock.start = clock.time;
    clock.time = next;
    clock.step = static_cast<T>(step);
    ++clock.steps;
  });
}

/// A free edge lets nothing in. At a stage the wave that leaves keeps its invariant, and the inflow is at
/// most critical.
template <class T>
HEADRACE_LANES_INLINE Water<T> ghost_of(const OpenCell& cell, const Water<T>& own, double time) {
  if (cell.stage.count == 0) {
    return {own.depth, cell.outward * magnitude(own.along), own.across};
  }
  const auto depth = static_cast<T>(maximum(cell.stage.at(time) - cell.bed, 0));
  const T wave = root(T{gravity} * depth);
  const T outward = maximum(cell.outward * own.along + 2 * (root(T{gravity} * own.depth) - wave), -wave);
  return {depth, cell.outward * outward, outward > 0 ? own.across : 0};
}

/// As the stage will find it. The second ghost is like the first, and at a stage has a wall before it.
template <class T, bool Debris>
HEADRACE_LANES_INLINE T outflow_of(const ShallowStage<T>& stage, const OpenCell& cell, const Water<T>& inner,
                                   const Water<T>& own, const Water<T>& ghost) {
  const std::int64_t stride = stage.grid.stride[cell.axis];
  const T below = stage.rise[cell.axis][cell.index - stride];
  const T above = stage.rise[cell.axis][cell.index];
  const T per_length = stage.per_length[cell.axis];
  const T cap = stage.clock->caps[cell.axis];
  if (cell.outward > 0) {
    const T beyond = stage.rise[cell.axis][cell.index + stride];
    return flux_between<T, Debris>(own, slopes_of<T, Debris>(inner, own, ghost, below, above), ghost,
                                   slopes_of<T, Debris>(own, ghost, ghost, above, beyond), above, per_length,
                                   cap)
        .mass;
  }
  const T beyond = stage.rise[cell.axis][cell.index - 2 * stride];
  return -flux_between<T, Debris>(ghost, slopes_of<T, Debris>(ghost, ghost, own, beyond, below), own,
                                  slopes_of<T, Debris>(ghost, own, inner, below, above), below, per_length,
                                  cap)
              .mass;
}

template <class T>
void open_edges(Executor& executor, const ShallowStage<T>& stage, View<const OpenCell> cells,
                double* passed) {
  kernel::for_each(
      dynamic_cast<ThisExecutor&>(executor), cells.size(), [=] HEADRACE_KERNEL(std::int64_t number) {
        const OpenCell cell = cells[number];
        Clock<T>& clock = *stage.clock;
        if (clock.runs == 0 || cell.outward == 0) {
          return;
        }
        const std::array<T*, 3> fields = stage.is_second ? stage.middle : stage.state;
        T* const along = fields[1 + cell.axis];
        T* const across = fields[2 - cell.axis];
        const std::int64_t outer = cell.index + cell.outward * stage.grid.stride[cell.axis];
        const std::int64_t inner = 2 * cell.index - outer;
        const Water<T> own = water_of<T>(fields[0][cell.index], along[cell.index], across[cell.index]);
        Water<T> ghost = ghost_of(cell, own, stage.is_second ? clock.time : clock.start);
        for (const std::int64_t place : {outer, 2 * outer - cell.index}) {
          fields[0][place] = ghost.depth;
          along[place] = ghost.depth * ghost.along;
          across[place] = ghost.depth * ghost.across;
        }
        ghost = water_of<T>(ghost.depth, along[outer], across[outer]);
        raise_to(&clock.speeds[cell.axis], magnitude(ghost.along) + root(T{gravity} * ghost.depth));
        const Water<T> behind = water_of<T>(fields[0][inner], along[inner], across[inner]);
        const T outflow = stage.is_debris ? outflow_of<T, true>(stage, cell, behind, own, ghost)
                                          : outflow_of<T, false>(stage, cell, behind, own, ghost);
        passed[2 * number + (outflow > 0 ? 1 : 0)] +=
            0.5 * clock.step * magnitude(outflow) * stage.per_length[cell.axis];
      });
}

/// The first stage's result and the state that the second begins from get the same, so the step gets it once.
template <class T>
void add_sources(Executor& executor, const ShallowStage<T>& stage, View<const Source> sources) {
  kernel::for_each(
      dynamic_cast<ThisExecutor&>(executor), sources.size(), [=] HEADRACE_KERNEL(std::int64_t first) {
        const Clock<T>& clock = *stage.clock;
        const std::int64_t cell = sources[first].index;
        if (clock.runs == 0 || (first > 0 && sources[first - 1].index == cell)) {
          return;
        }
        const double before = stage.state[0][cell];
        for (std::int64_t number = first; number < sources.size() && sources[number].index == cell;
             ++number) {
          const Source source = sources[number];
          const double added =
              source.share * (source.discharge.total(clock.time) - source.discharge.total(clock.start));
          // With the wall's own push, that is the flux of an inflow at this depth, or at the critical one.
          const double inflow = added / (clock.step * stage.per_length[source.axis]);
          const double depth = maximum(maximum(before, std::cbrt(inflow * inflow / gravity)), 1e-30);
          const double momentum = source.inward * added *
                                  (inflow / depth + (before > dry_depth ? std::sqrt(gravity * before) : 0));
          for (const std::array<T*, 3>& fields : {stage.state, stage.middle}) {
            fields[0][cell] += static_cast<T>(added);
            fields[1 + source.axis][cell] += static_cast<T>(momentum);
          }
        }
      });
}

template <class T>
void read_gauges(Executor& executor, const ShallowStage<T>& stage, View<const std::int64_t> cells,
                 std::int64_t first_step, double* rows) {
  kernel::for_each(dynamic_cast<ThisExecutor&>(executor), cells.size(),
                   [=] HEADRACE_KERNEL(std::int64_t gauge) {
                     double* const row = rows + (stage.clock->steps - first_step) * (1 + 3 * cells.size());
                     if (gauge == 0) {
                       row[0] = stage.clock->time;
                     }
                     for (int field = 0; field < 3; ++field) {
                       row[1 + 3 * gauge + field] = cells[gauge] < 0 ? 0 : stage.state[field][cells[gauge]];
                     }
                   });
}

/// A row has as many parts as there are for each, whose cells alternate.
template <class T>
void sum_energy(Executor& executor, const ShallowStage<T>& stage, View<double> parts) {
  const int sharers = static_cast<int>(parts.size() / stage.grid.cells[1]);
  const auto sum_part = [=] HEADRACE_KERNEL(std::int64_t part) {
    double sum = 0;
    for (auto column = static_cast<int>(part % sharers); column < stage.grid.cells[0]; column += sharers) {
      const std::int64_t cell = part / sharers * stage.grid.stride[1] + column;
      if (const double depth = stage.state[0][cell]; depth > dry_depth) {
        const double along = stage.state[1][cell];
        const double across = stage.state[2][cell];
        const double climb = along * stage.slope[0][cell] + across * stage.slope[1][cell];
        sum += (along * along + across * across + climb * climb) / depth;
      }
    }
    parts[part] = sum;
  };
  kernel::for_each(dynamic_cast<ThisExecutor&>(executor), parts.size(), sum_part, 64);
}

template <class T>
SparseKernels<T> all_sparse_kernels() {
  return {plan_step<T>, open_edges<T>, add_sources<T>, read_gauges<T>, sum_energy<T>};
}

}  // namespace
HEADRACE_LANES_END

namespace headrace::flow {

template <class T>
SparseKernels<T> sparse_kernels(kernel::ThisExecutor& /*executor*/) {
  return HEADRACE_LANES_DISPATCH(all_sparse_kernels)<T>();
}

template SparseKernels<float> sparse_kernels(kernel::ThisExecutor&);
template SparseKernels<double> sparse_kernels(kernel::ThisExecutor&);

}  // namespace headrace::flow
