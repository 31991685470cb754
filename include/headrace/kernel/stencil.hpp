// A stencil from a functor. Like all of headrace/kernel, this is not a stable interface.
//
//     struct Heat {
//       static constexpr int fields = 1;
//       static constexpr std::array radius{1, 1};  // For each axis.
//
//       template <class Around>
//       HEADRACE_HOST_DEVICE void operator()(const Around& u, float* next) const {
//         next[0] = 0.25F * (u(0, -1, 0) + u(0, 1, 0) + u(0, 0, -1) + u(0, 0, 1));
//       }
//     };
//
// `u(field, i, j, k)` is a neighbour, at offsets that are constants within the radius. `u.index(axis)` is the
// cell's place, and `u.step()` counts from 0. Every field's next value must be set.
#pragma once

#include <array>
#include <cassert>
#include <string>

#include "headrace/flow/stencil.hpp"
#include "headrace/kernel/portable.hpp"
#include "headrace/kernel/stencil_pass.hpp"

#ifdef HEADRACE_COMPILING_FOR_GPU
#include "headrace/kernel/stencil_march.cuh"
#endif

namespace headrace::flow {

template <class Rule>
struct RuleShape {
  static constexpr int dimensions = Rule::radius.size();
  static constexpr int columns = Rule::radius[dimensions - 1];
  static constexpr int rows = dimensions == 3 ? Rule::radius[dimensions / 2] : 0;
  static constexpr int planes = dimensions > 1 ? Rule::radius[0] : 0;
  static constexpr int lines = Rule::fields * (2 * planes + 1) * (2 * rows + 1);
};

/// What a rule sees on the CPU.
template <class T, class Rule>
struct AroundInRow {
  using Shape = RuleShape<Rule>;

  const T* const* lines;
  const StencilRow<T>* row;
  int cell;

  HEADRACE_HOST_DEVICE T operator()(int field, int i, int j = 0, int k = 0) const {
    const int column = Shape::dimensions == 1 ? i : Shape::dimensions == 2 ? j : k;
    const int down = Shape::dimensions == 3 ? j : 0;
    const int plane = Shape::dimensions > 1 ? i : 0;
    assert(column * column <= Shape::columns * Shape::columns && down * down <= Shape::rows * Shape::rows &&
           plane * plane <= Shape::planes * Shape::planes);
    return lines[(field * (2 * Shape::planes + 1) + Shape::planes + plane) * (2 * Shape::rows + 1) +
                 Shape::rows + down][cell + column];
  }
  HEADRACE_HOST_DEVICE int index(int axis) const {
    return row->place[pass_axis(Shape::dimensions, axis)] + (axis == Shape::dimensions - 1 ? cell : 0);
  }
  HEADRACE_HOST_DEVICE long long step() const { return row->step; }
};

/// Results pass through an array of the stack, so that the compiler knows that it may use vectors.
template <class T, class Rule>
void apply_to_row(const Rule& rule, const StencilRow<T>& row) {
  for (int first = 0; first < row.count; first += stencil_overrun) {
    T results[Rule::fields][stencil_overrun];
    for (int cell = 0; cell < stencil_overrun; ++cell) {
      T next[Rule::fields];
      rule(AroundInRow<T, Rule>{row.around, &row, first + cell}, next);
      for (int field = 0; field < Rule::fields; ++field) {
        results[field][cell] = next[field];
      }
    }
    for (int field = 0; field < Rule::fields; ++field) {
      std::copy_n(results[field], stencil_overrun, row.next[field] + first);
    }
  }
}

#ifdef HEADRACE_COMPILING_FOR_GPU

template <class T, class Rule>
__global__ void __launch_bounds__(RuleShape<Rule>::rows > 0 ? 512 : 128)
    stencil_kernel(const __grid_constant__ Rule rule, const __grid_constant__ StencilPass<T> pass,
                   MarchTiles tiles) {
  using Shape = RuleShape<Rule>;
  march<T, Shape::dimensions, Rule::fields, Shape::columns, Shape::rows, Shape::planes>(
      rule, pass, tiles, kernel::shared_memory<T>());
}

template <class T, class Rule>
void launch_stencil(GpuExecutor& gpu, const Rule& rule, const StencilPass<T>& pass) {
  using Shape = RuleShape<Rule>;
  const MarchShape shape = march_shape(sizeof(T), Rule::fields, Shape::columns, Shape::rows, Shape::planes);
  const MarchTiles tiles = march_tiles(shape, pass, gpu.multiprocessors());
  kernel::launch(
      gpu, stencil_kernel<T, Rule>,
      {march_blocks(shape, pass, tiles), 32 * shape.warps(), static_cast<std::size_t>(shape.shared_bytes())},
      rule, pass, tiles);
}

inline namespace for_both_devices {
#else
inline namespace for_the_cpu {
#endif

/// In a file that nvcc compiles it serves both devices, and otherwise the CPU.
template <class T, class Rule>
Stencil<T> make_stencil(const Rule& rule) {
  Stencil<T> made{.changes = std::vector<bool>(Rule::fields, true),
                  .radius = {Rule::radius.begin(), Rule::radius.end()}};
  for (int field = 0; field < Rule::fields; ++field) {
    made.fields.push_back("field" + std::to_string(field));
  }
  made.on_cpu = [rule](const StencilRow<T>& row) { apply_to_row(rule, row); };
#ifdef HEADRACE_COMPILING_FOR_GPU
  made.on_gpu = [rule](GpuExecutor& gpu, const StencilPass<T>& pass) { launch_stencil(gpu, rule, pass); };
#endif
  return made;
}

}  // inline namespace
}  // namespace headrace::flow
