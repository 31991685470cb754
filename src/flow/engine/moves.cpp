#include "flow/engine/moves.hpp"

#include <algorithm>

#include "headrace/kernel/portable.hpp"

namespace headrace::flow {
namespace {

using kernel::ThisExecutor;

/// A GPU's thread takes one cell, and a CPU's many of a row.
#ifdef HEADRACE_COMPILING_FOR_GPU
constexpr int piece = 1;
#else
constexpr int piece = 1024;
#endif

template <class T, bool Packs>
void copy_box(Executor& executor, const Grid& grid, const Box& box, const T* from, T* to) {
  const int pieces = ceil_div(box.extent(0), piece);
  const Box pieced{{0, box.begin[1], box.begin[2]}, {pieces, box.end[1], box.end[2]}};
  const auto copy = [=] HEADRACE_KERNEL(std::int64_t number) {
    Cell cell = pieced.cell(number);
    const int first = cell[0] * piece;
    cell[0] = box.begin[0] + first;
    const std::int64_t dense = number / pieces * box.extent(0) + first;
    const T* const source = from + (Packs ? grid.index(cell) : dense);
    T* const target = to + (Packs ? dense : grid.index(cell));
    const int count = std::min(+piece, box.extent(0) - first);
    for (int place = 0; place < count; ++place) {
      target[place] = source[place];
    }
  };
  kernel::for_each(dynamic_cast<ThisExecutor&>(executor), pieced.cells(), copy, 64);
}

template <class T>
void pick(Executor& executor, View<const std::int64_t> indices, const T* field, T* values) {
  kernel::for_each(dynamic_cast<ThisExecutor&>(executor), indices.size(),
                   [=] HEADRACE_KERNEL(std::int64_t number) { values[number] = field[indices[number]]; });
}

template <class T>
void place(Executor& executor, View<const std::int64_t> indices, const T* values, T* field) {
  kernel::for_each(dynamic_cast<ThisExecutor&>(executor), indices.size(),
                   [=] HEADRACE_KERNEL(std::int64_t number) {
                     field[indices[number]] = values != nullptr ? values[number] : 0;
                   });
}

}  // namespace

template <class T>
Moves<T> moves(ThisExecutor& /*executor*/) {
  return {copy_box<T, true>, copy_box<T, false>, pick<T>, place<T>};
}

template Moves<float> moves(ThisExecutor&);
template Moves<double> moves(ThisExecutor&);

}  // namespace headrace::flow
